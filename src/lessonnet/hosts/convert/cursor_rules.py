"""A lesson as a Cursor rule, and back.

A rule's header is not YAML: its values are bare, and its globs are joined by commas.
"""

import re

from lessonnet.errors import FormatError
from lessonnet.hosts.convert.common import WRITER_KEY, description_of, private_lesson
from lessonnet.protocol.lesson import Lesson

_HEADER = re.compile(r"(?s)\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)")
_KEY_AND_VALUE = re.compile(r"(?m)^(\w+):(.*(?:\n[ \t-].*)*)")
_WRITER_COMMENT = re.compile(rf"(?m)^<!-- {WRITER_KEY}: .* -->\n?")


def to_cursor_rule(lesson: Lesson, agent: str) -> str:
    cursor = lesson.document.header.data.get("cursor")
    if not isinstance(cursor, dict):
        cursor = {}
    globs = " ".join(str(cursor.get("globs") or "").split())
    always_apply = "true" if cursor.get("always_apply") == "true" else "false"
    return (
        "---\n"
        f"description: {description_of(lesson)}\n"
        f"globs: {globs}\n"
        f"alwaysApply: {always_apply}\n"
        "---\n"
        f"{lesson.document.body.strip()}\n\n"
        f"<!-- {WRITER_KEY}: {agent} -->\n"
    )


def from_cursor_rule(text: str, title: str) -> Lesson:
    values, body = _split(text)
    frontmatter: dict[str, object] = {}
    if description := _description(values.get("description", "")):
        frontmatter["description"] = description
    # Not a top-level `globs`, beside which gptme ignores `match` and `status`.
    frontmatter["cursor"] = {
        "globs": _globs(values.get("globs", "")),
        "always_apply": values.get("alwaysapply", "").lower() == "true",
    }
    return private_lesson(frontmatter, _WRITER_COMMENT.sub("", body), title)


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


def _globs(value: str) -> str:
    """Join by commas globs that may be bare, in brackets, or a YAML list."""
    text = re.sub(r"(?m)^\s*- ", ",", value)
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    globs = (glob.strip(" \n\t'\"") for glob in text.split(","))
    return ",".join(glob for glob in globs if glob)
