"""A lesson as a Cursor rule, and back.

A rule's header is not YAML: its values are bare, and its globs are joined by commas.
"""

import json
import re
from contextlib import suppress
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.hosts.convert.carried import carried_keys, frontmatter_from, without_scope
from lessonnet.hosts.convert.common import (
    WRITER_KEY,
    body_of,
    description_of,
    private_lesson,
    split_globs,
)
from lessonnet.matching.globs import expand_braces
from lessonnet.protocol.lesson import Lesson

_HEADER = re.compile(r"(?s)\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)")
_KEY_AND_VALUE = re.compile(r"(?m)^(\w+):(.*(?:\n[ \t-].*)*)")
_WRITER_COMMENT = re.compile(rf"(?m)^<!-- {WRITER_KEY}: .* -->\n?")
_CARRIED_KEY = "lessonnet-keys"
_CARRIED_COMMENT = re.compile(rf"(?m)^<!-- {_CARRIED_KEY}: (\{{.*}}) -->\n?")


def to_cursor_rule(lesson: Lesson, agent: str) -> str:
    cursor = lesson.document.header.data.get("cursor")
    if not isinstance(cursor, dict):
        cursor = {}
    globs = ",".join(_cursor_globs(lesson)) or str(cursor.get("globs") or "")
    # Cursor ignores the globs of a rule that always applies.
    always = (lesson.always or cursor.get("always_apply") == "true") and not lesson.paths
    carried = ""
    if keys := carried_keys(lesson):
        as_json = json.dumps(keys, ensure_ascii=False).replace(">", r"\u003e")  # or `-->` ends it
        carried = f"<!-- {_CARRIED_KEY}: {as_json} -->\n"
    return (
        "---\n"
        f"description: {description_of(lesson)}\n"
        f"globs: {' '.join(globs.split())}\n"
        f"alwaysApply: {'true' if always else 'false'}\n"
        "---\n"
        f"{body_of(lesson)}\n\n"
        f"{carried}<!-- {WRITER_KEY}: {agent} -->\n"
    )


def keeps_to_paths(lesson: Lesson) -> bool:
    """Tell whether Cursor's globs, which have no `!`, can say all that a lesson's `paths` do."""
    return not any(glob.strip().startswith("!") for glob in lesson.paths)


def from_cursor_rule(text: str, title: str) -> Lesson:
    values, body = _split(text)
    keys = _carried_in(body)
    frontmatter = frontmatter_from(keys)
    if description := without_scope(_description(values.get("description", "")), keys):
        frontmatter["description"] = description
    globs = _globs(values.get("globs", ""))
    always = values.get("alwaysapply", "").lower() == "true"
    if globs and not always:
        frontmatter.setdefault("paths", globs)
    else:
        # Not a top-level `globs`, beside which gptme ignores `match` and `status`.
        frontmatter["cursor"] = {"globs": ",".join(globs), "always_apply": always}
    if always:
        frontmatter["always"] = True
    body = _CARRIED_COMMENT.sub("", _WRITER_COMMENT.sub("", body))
    return private_lesson(frontmatter, without_scope(body, keys), title)


def _cursor_globs(lesson: Lesson) -> list[str]:
    """Spell `paths` as Cursor does: with no braces, and with `/**` after a folder."""
    globs = []
    for written in lesson.paths:
        for expanded in expand_braces(written.strip()):
            glob = expanded.removeprefix("./").lstrip("/")
            if glob.startswith("!"):
                continue
            if glob.endswith("/"):
                globs.append(f"{glob}**")
            elif re.search(r"[.*][^/]*$", glob):
                globs.append(glob)
            else:  # a plain name may be a file or a folder
                globs += [glob, f"{glob}/**"]
    return globs


def _carried_in(body: str) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if comment := _CARRIED_COMMENT.search(body):
        with suppress(ValueError, RecursionError):
            keys = json.loads(comment[1])
    return keys


def _split(text: str) -> tuple[dict[str, str], str]:
    """Return the header's values by their lower-case keys, and the body."""
    header = _HEADER.match(text)
    if header is None:
        if text.lstrip().startswith("---"):
            raise FormatError("the frontmatter is never closed; end it with ---", 1)
        return {}, text
    pairs = _KEY_AND_VALUE.findall(header[1] or "")
    return {key.lower(): value.strip() for key, value in pairs}, text[header.end() :]


def _description(value: str) -> str:
    """Read a description that may be bare, quoted, or a YAML block."""
    text = " ".join(value.lstrip(">|-").split())
    if text.startswith(("'", '"')) and text.endswith(text[0]):
        return text[1:-1]
    return text


def _globs(value: str) -> list[str]:
    """Read globs that may be bare, in brackets, or a YAML list."""
    text = re.sub(r"(?m)^\s*- ", ",", value)
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return split_globs(text)
