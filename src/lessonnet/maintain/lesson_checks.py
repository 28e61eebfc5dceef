"""The checks on one lesson's file."""

import codecs
from collections.abc import Iterator, Mapping
from datetime import timedelta

from lessonnet.errors import FormatError
from lessonnet.git.trees import Tree, read_files
from lessonnet.maintain.findings import Finding, finding_from_error, new_finding
from lessonnet.protocol.document import MAX_FILE_BYTES, TOO_LARGE
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import read_published
from lessonnet.trust.hidden import find_hidden
from lessonnet.trust.screen import screen
from lessonnet.trust.secrets import find_secrets
from lessonnet.trust.weaknesses import weaknesses
from lessonnet.workspace.clock import now

_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")
_MAX_SECRETS_REPORTED = 10
_ALLOWED_CLOCK_SKEW = timedelta(days=1)


def read_instructions(tree: Tree) -> dict[str, str]:
    """Return the lower-case text of the files that an agent reads in every session, by name.

    A keyword that occurs in one of them would fire all the time.
    """
    contents = read_files(tree, _INSTRUCTION_FILES, MAX_FILE_BYTES)
    return {name: data.decode(errors="replace").lower() for name, data in contents.items()}


def check_lesson_file(
    path: str, data: bytes, instructions: Mapping[str, str]
) -> tuple[Lesson | None, list[Finding]]:
    """Parse a lesson, and run the checks that apply wherever it is kept.

    The lesson is None if the file cannot be parsed. Secrets are looked for even then.
    """
    findings = list(check_secrets(path, data))
    try:
        text = lesson_text(data)
        lesson = parse_lesson(text)
    except FormatError as error:
        rule = "size" if error.cause == TOO_LARGE else "lesson-format"
        findings.append(finding_from_error(rule, path, error))
        return None, findings

    # The screens count lines in `lesson.text`, which always opens with a fence. The file need not.
    line_shift = text.count("\n") - lesson.text.count("\n")
    findings.extend(_check_hidden_characters(path, lesson, line_shift))
    findings.extend(_check_screen(path, lesson, line_shift))
    if lesson.active:
        findings.extend(_check_weaknesses(path, lesson, instructions))
    if data.startswith(codecs.BOM_UTF8):
        message = "gptme finds no frontmatter after a byte-order mark"
        findings.append(new_finding("gptme-bom", path, message))
    return lesson, findings


def check_secrets(path: str, data: bytes) -> Iterator[Finding]:
    """Report what looks like a secret, in any file's content or in its path."""
    text = data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    for secret in find_secrets(text)[:_MAX_SECRETS_REPORTED]:
        yield new_finding("secret", path, f"holds what looks like {secret.kind}", line=secret.line)
    for secret in find_secrets(path):
        yield new_finding("secret", path, f"its path holds what looks like {secret.kind}")


def check_network_block(path: str, lesson: Lesson, ref: Ref) -> Iterator[Finding]:
    """Check that a published lesson's `network` block is valid, and agrees with the file's path."""

    def finding_at(key: str, rule: str, message: str) -> Finding:
        line = lesson.document.header.line_of("network", key)
        return new_finding(rule, path, message, line=line)

    try:
        metadata = read_published(lesson).metadata
    except FormatError as error:
        yield finding_from_error("lesson-schema", path, error)
        return

    if metadata.agent_origin != ref.agent:
        message = f"`agent_origin` is not {ref.agent}, whose directory this is"
        yield finding_at("agent_origin", "origin", message)
    if metadata.lesson_id not in (ref.lesson_id, _id_as_spelled(path, ref)):
        message = f"`lesson_id` must be {ref.lesson_id}, as its path says"
        yield finding_at("lesson_id", "lesson-id", message)
    if metadata.updated < metadata.created:
        yield finding_at("updated", "date-order", "`updated` is before `created`")
    elif metadata.updated > now() + _ALLOWED_CLOCK_SKEW:
        yield finding_at("updated", "future-date", "`updated` is in the future")


def _id_as_spelled(path: str, ref: Ref) -> str:
    """Return the `lesson_id` that the path gives before its names are normalised."""
    depth = len(ref.split("/"))
    parts = path.removesuffix(".md").split("/")
    return "-".join(parts[-depth:])


def _check_hidden_characters(path: str, lesson: Lesson, line_shift: int) -> Iterator[Finding]:
    for hidden in find_hidden(lesson):
        if hidden.column:
            where = f"in column {hidden.column}"
            line = hidden.line + line_shift
        else:
            where = "in an escape"
            line = hidden.line
        message = f"holds the invisible character {hidden.name} {where}"
        yield new_finding("hidden-character", path, message, line=line)


def _check_screen(path: str, lesson: Lesson, line_shift: int) -> Iterator[Finding]:
    for flag in screen(lesson):
        in_body = flag.line > lesson.document.head.count("\n")
        line = flag.line + line_shift if in_body else flag.line
        yield new_finding("screen", path, f"it {flag.what}", line=line)


def _check_weaknesses(
    path: str, lesson: Lesson, instructions: Mapping[str, str]
) -> Iterator[Finding]:
    _, _, file_name = path.rpartition("/")
    for weakness in weaknesses(lesson, file_name, instructions):
        yield new_finding(weakness.rule, path, weakness.message, line=weakness.line)
