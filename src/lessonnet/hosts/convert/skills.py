"""A lesson as an Agent Skill, and back. Its triggers travel as JSON under `metadata`."""

import json
from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.hosts.convert.common import WRITER_KEY, description_of, private_lesson
from lessonnet.matching.triggers.registry import TRIGGER_KINDS, written_triggers
from lessonnet.protocol.header import Value
from lessonnet.protocol.lesson import Lesson, parse_lesson


def to_skill(lesson: Lesson, agent: str, name: str) -> str:
    metadata = {WRITER_KEY: agent}
    for kind, triggers in written_triggers(lesson).items():
        metadata[kind.name] = json.dumps(triggers, ensure_ascii=False)
    lines = [
        "---",
        f"name: {_quoted(name)}",
        f"description: {_quoted(description_of(lesson) or name)}",
        "metadata:",
        *(f"  {key}: {_quoted(value)}" for key, value in metadata.items()),
        "---",
        lesson.document.body.strip(),
    ]
    return "\n".join(lines) + "\n"


def from_skill(text: str) -> Lesson:
    skill = parse_lesson(text)
    header = skill.document.header.data
    if not skill.description:
        raise FormatError("it has no `description`, which a skill must have")
    title = str(header.get("name") or "").replace("-", " ")
    triggers = _triggers_in(header.get("metadata"))
    if not triggers:  # a name of one word would fire too often
        triggers = {"keywords": [title] if " " in title else []}
    frontmatter: dict[str, object] = {"match": triggers, "description": skill.description}
    if "license" in header:
        frontmatter["license"] = header["license"]
    return private_lesson(frontmatter, skill.document.body, title)


def _triggers_in(metadata: Value) -> dict[str, list[str]]:
    if not isinstance(metadata, dict):
        return {}
    triggers = {}
    for kind in TRIGGER_KINDS:
        with suppress(ValueError, RecursionError):
            value = json.loads(str(metadata.get(kind.name)))
            if isinstance(value, list):
                triggers[kind.name] = [str(item) for item in value]
    return triggers


def _quoted(text: str) -> str:
    """Quote a value, and escape `---`, at which some readers end the frontmatter."""
    return json.dumps(text, ensure_ascii=False).replace("---", r"-\u002d\u002d")
