"""The checks on one lesson's file."""

import codecs
from collections.abc import Iterator, Mapping
from datetime import timedelta

from lessonnet.errors import FormatError
from lessonnet.git.trees import Tree, read_files
from lessonnet.maintain.findings import Finding, finding, from_error
from lessonnet.protocol.document import MAX_FILE_BYTES, TOO_LARGE
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import read_published
from lessonnet.trust.hidden import find_hidden
from lessonnet.trust.screen import screen
from lessonnet.trust.secrets import find_secrets
from lessonnet.trust.weaknesses import weaknesses
from lessonnet.workspace.clock import now

STANDING_FILES = ("AGENTS.md", "CLAUDE.md")
MAX_SECRETS_NAMED = 10
_CLOCK_SLACK = timedelta(days=1)


def standing_texts(tree: Tree) -> dict[str, str]:
    found = read_files(tree, STANDING_FILES, MAX_FILE_BYTES)
    return {name: data.decode(errors="replace").lower() for name, data in found.items()}


def check_text(
    path: str, data: bytes, standing: Mapping[str, str]
) -> tuple[Lesson | None, list[Finding]]:
    """What holds for a lesson anywhere. A secret is looked for even if the rest is broken."""
    found = list(check_secrets(path, data))
    try:
        lesson = parse_lesson(text := lesson_text(data))
    except FormatError as error:
        rule = "size" if error.cause == TOO_LARGE else "lesson-format"
        return None, [*found, from_error(rule, path, error)]
    # Lines are counted in the lesson's own text, which always opens with a fence.
    shift = text.count("\n") - lesson.text.count("\n")
    for hidden in find_hidden(lesson):
        place = f"in column {hidden.column}" if hidden.column else "in an escape"
        line = hidden.line + (shift if hidden.column else 0)
        message = f"holds the invisible character {hidden.name} {place}"
        found.append(finding("hidden-character", path, message, line))
    for flag in screen(lesson):
        in_body = flag.line > lesson.document.head.count("\n")
        found.append(finding("screen", path, f"it {flag.what}", flag.line + shift * in_body))
    for weakness in weaknesses(lesson, path.rpartition("/")[2], standing) if lesson.active else ():
        found.append(finding(weakness.rule, path, weakness.message, weakness.line))
    if data.startswith(codecs.BOM_UTF8):
        found.append(
            finding("gptme-bom", path, "gptme finds no frontmatter after a byte-order mark")
        )
    return lesson, found


def check_secrets(path: str, data: bytes) -> Iterator[Finding]:
    text = data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    for secret in find_secrets(text)[:MAX_SECRETS_NAMED]:
        yield finding("secret", path, f"holds what looks like {secret.kind}", secret.line)
    for secret in find_secrets(path):
        yield finding("secret", path, f"its path holds what looks like {secret.kind}")


def check_block(path: str, lesson: Lesson, ref: Ref) -> Iterator[Finding]:
    """A published lesson's `network` block, against its place."""

    def at(rule: str, key: str, message: str) -> Finding:
        return finding(rule, path, message, lesson.document.header.line_of("network", key))

    try:
        metadata = read_published(lesson).metadata
    except FormatError as error:
        yield from_error("lesson-schema", path, error)
        return
    if metadata.agent_origin != ref.agent:
        yield at(
            "origin", "agent_origin", f"`agent_origin` is not {ref.agent}, whose directory this is"
        )
    as_typed = path.removesuffix(".md").split("/")[-len(ref.split("/")) :]
    if metadata.lesson_id not in (ref.lesson_id, "-".join(as_typed)):
        yield at("lesson-id", "lesson_id", f"`lesson_id` must be {ref.lesson_id}, as its path says")
    if metadata.updated < metadata.created:
        yield at("date-order", "updated", "`updated` is before `created`")
    elif metadata.updated > now() + _CLOCK_SLACK:
        yield at("future-date", "updated", "`updated` is in the future")
