"""A lesson as an Agent Skill or a Cursor rule, and back."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.workspace.drafts import compose

MARK = "lessonnet-agent"
"""An agent replaces or removes only the files that name it under this."""
MAX_SKILL_NAME, MAX_SKILL_DESCRIPTION = 64, 1024

_CURSOR_HEADER = re.compile(r"(?s)\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)")
_CURSOR_MARK = re.compile(rf"(?m)^<!-- {MARK}: .* -->\n?")


def short_name(ref: str, unique: bool) -> str:
    """Lower-case ASCII letters, digits and single hyphens, as a skill's name must be."""
    slug = ref.rpartition("/")[2]
    name = "-".join(re.findall("[a-z0-9]+", slug))
    if unique and name == slug and len(name) <= MAX_SKILL_NAME:
        return name
    digest = hashlib.sha256(ref.encode()).hexdigest()[:8]
    return f"{name[: MAX_SKILL_NAME - 9].strip('-') or 'lesson'}-{digest}"


def to_skill(lesson: Lesson, agent: str, name: str) -> str:
    triggers = {"keywords": lesson.keywords, "patterns": lesson.patterns, "tools": lesson.tools}
    metadata = {MARK: agent} | {
        key: json.dumps(value, ensure_ascii=False) for key, value in triggers.items() if value
    }
    lines = [f"name: {_quoted(name)}", f"description: {_quoted(_description(lesson) or name)}"]
    lines += ["metadata:", *(f"  {key}: {_quoted(value)}" for key, value in metadata.items())]
    return "\n".join(["---", *lines, "---", lesson.document.body.strip(), ""])


def to_cursor(lesson: Lesson, agent: str) -> str:
    """Cursor's header is not YAML: its values are bare, and its globs are joined by commas."""
    kept = lesson.document.header.data.get("cursor")
    kept = kept if isinstance(kept, dict) else {}
    globs = " ".join(str(kept.get("globs") or "").split())
    always = "true" if kept.get("always_apply") == "true" else "false"
    header = f"description: {_description(lesson)}\nglobs: {globs}\nalwaysApply: {always}"
    return f"---\n{header}\n---\n{lesson.document.body.strip()}\n\n<!-- {MARK}: {agent} -->\n"


def from_skill(text: str) -> Lesson:
    skill = parse_lesson(text)
    data = skill.document.header.data
    if not skill.description:
        raise FormatError("it has no `description`, which a skill must have")
    metadata = data.get("metadata")
    triggers = {}
    for key in ("keywords", "patterns", "tools"):
        with suppress(ValueError, RecursionError):
            value = json.loads(str(metadata.get(key))) if isinstance(metadata, dict) else None
            if isinstance(value, list):
                triggers[key] = [str(item) for item in value]
    name = str(data.get("name") or "").replace("-", " ")
    front = {
        "match": triggers or {"keywords": [name] * (" " in name)},
        "description": skill.description,
    }
    licence = {"license": data["license"]} if "license" in data else {}
    return _imported({**front, **licence}, skill.document.body, name)


def from_cursor(text: str, name: str) -> Lesson:
    header = _CURSOR_HEADER.match(text)
    if not header and text.lstrip().startswith("---"):
        raise FormatError("the frontmatter is never closed; end it with ---", 1)
    pairs = re.findall(r"(?m)^(\w+):(.*(?:\n[ \t-].*)*)", header[1] or "") if header else ()
    values = {key.lower(): value.strip() for key, value in pairs}
    description = " ".join(values.get("description", "").lstrip(">|-").split())
    if description[:1] in ("'", '"') and description[-1] == description[0]:
        description = description[1:-1]
    listed = re.sub(r"(?m)^\s*- ", ",", values.get("globs", ""))
    listed = listed[1:-1] if listed[:1] + listed[-1:] == "[]" else listed
    globs = ",".join(filter(None, (glob.strip(" \n\t'\"") for glob in listed.split(","))))
    cursor = {"globs": globs, "always_apply": values.get("alwaysapply", "").lower() == "true"}
    # Not a top-level `globs`, beside which gptme ignores `match` and `status`.
    front = ({"description": description} if description else {}) | {"cursor": cursor}
    return _imported(front, _CURSOR_MARK.sub("", text[header.end() if header else 0 :]), name)


def _imported(front: Mapping[str, object], body: str, name: str) -> Lesson:
    """It may be somebody else's work, so it is not shared until the operator says so."""
    if not body.strip() and not front.get("description"):
        raise FormatError("the file is empty")
    title = "" if re.match(r"\s*# ", body) else f"# {name}\n\n"
    return compose({**front, "share": False}, title + body.strip("\n"))


def _description(lesson: Lesson) -> str:
    when = lesson.section("context") if not lesson.description else ""
    return f"{lesson.description or lesson.rule or lesson.title} {when}"[
        :MAX_SKILL_DESCRIPTION
    ].strip()


def _quoted(text: str) -> str:
    """Some readers end the frontmatter at `---`, even in a value."""
    return json.dumps(text, ensure_ascii=False).replace("---", r"-\u002d\u002d")
