"""A lesson as an Agent Skill, and back. Its triggers and scopes travel as JSON under `metadata`."""

import json
from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.hosts.convert.carried import carried_keys, frontmatter_from, without_scope
from lessonnet.hosts.convert.common import (
    WRITER_KEY,
    body_of,
    description_of,
    private_lesson,
    split_globs,
)
from lessonnet.protocol.header import Value
from lessonnet.protocol.lesson import Lesson, parse_lesson


def to_skill(lesson: Lesson, agent: str, name: str) -> str:
    metadata = {WRITER_KEY: agent}
    for key, value in carried_keys(lesson).items():
        metadata[key] = json.dumps(value, ensure_ascii=False)
    lines = [
        "---",
        f"name: {_quoted(name)}",
        f"description: {_quoted(description_of(lesson) or name)}",
        "metadata:",
        *(f"  {key}: {_quoted(value)}" for key, value in metadata.items()),
        "---",
        body_of(lesson),
    ]
    return "\n".join(lines) + "\n"


def from_skill(text: str) -> Lesson:
    skill = parse_lesson(text)
    header = skill.document.header.data
    if not skill.description:
        raise FormatError("it has no `description`, which a skill must have")
    title = str(header.get("name") or "").replace("-", " ")
    keys = _keys_in(header.get("metadata"))
    frontmatter = frontmatter_from(keys)
    if not frontmatter.keys() & {"match", "paths", "always"}:
        # A name of one word would fire too often.
        frontmatter = {"match": {"keywords": [title] if " " in title else []}, **frontmatter}
    if skill.paths:  # Claude Code's own key
        frontmatter["paths"] = split_globs(",".join(skill.paths))
    frontmatter["description"] = without_scope(skill.description, keys)
    if "license" in header:
        frontmatter["license"] = header["license"]
    return private_lesson(frontmatter, without_scope(skill.document.body, keys), title)


def _keys_in(metadata: Value) -> dict[str, object]:
    """Return the values under `metadata` that are JSON."""
    if not isinstance(metadata, dict):
        return {}
    keys = {}
    for key, value in metadata.items():
        with suppress(ValueError, RecursionError):
            keys[key] = json.loads(str(value))
    return keys


def _quoted(text: str) -> str:
    """Quote a value, and escape `---`, at which some readers end the frontmatter."""
    return json.dumps(text, ensure_ascii=False).replace("---", r"-\u002d\u002d")
