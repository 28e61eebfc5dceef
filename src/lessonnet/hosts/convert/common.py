"""What Agent Skills and Cursor rules have in common."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.hosts.convert.carried import carried_keys, with_scope
from lessonnet.protocol.lesson import Lesson
from lessonnet.workspace.drafts import compose
from lessonnet.workspace.lesson_files import read_lesson_text

WRITER_KEY = "lessonnet-agent"
"""Names the agent that wrote a file. An agent replaces or removes only its own."""
MAX_NAME_CHARACTERS = 64
MAX_DESCRIPTION_CHARACTERS = 1024


def file_name(ref: str, *, slug_is_unique: bool) -> str:
    """Return a name of lower-case ASCII letters, digits and single hyphens, as a skill needs.

    It is the lesson's slug if that will do, and otherwise ends in a hash of the ref.
    """
    _, _, slug = ref.rpartition("/")
    name = "-".join(re.findall("[a-z0-9]+", slug))
    if slug_is_unique and name == slug and len(name) <= MAX_NAME_CHARACTERS:
        return name
    suffix = "-" + hashlib.sha256(ref.encode()).hexdigest()[:8]
    stem = name[: MAX_NAME_CHARACTERS - len(suffix)].strip("-") or "lesson"
    return stem + suffix


def description_of(lesson: Lesson) -> str:
    """Return the text by which a host's model decides whether to load a lesson."""
    description = lesson.description
    if not description:
        description = f"{lesson.rule or lesson.title} {lesson.section('context')}"
    description = with_scope(description, carried_keys(lesson), " ")
    return description[:MAX_DESCRIPTION_CHARACTERS].strip()


def body_of(lesson: Lesson) -> str:
    return with_scope(lesson.document.body.strip(), carried_keys(lesson), "\n\n")


def split_globs(text: str) -> list[str]:
    """Split globs that are joined by commas. A comma inside braces belongs to its glob."""
    globs = (glob.strip(" \n\t'\"") for glob in re.findall(r"(?:\{[^{}]*}|[^,])+", text))
    return [glob for glob in globs if glob]


def writer_of(file: Path) -> str | None:
    """Return the agent that wrote a skill or a rule, or None if lessonnet did not write it."""
    try:
        found = re.search(rf'(?m)^(?:  |<!-- ){WRITER_KEY}: "?([\w-]+)', read_lesson_text(file))
    except FormatError:
        return None
    return found[1] if found else None


def private_lesson(frontmatter: Mapping[str, object], body: str, title: str) -> Lesson:
    """Make a lesson that is not shared until its operator says so: it may be another's work."""
    if not body.strip() and not frontmatter.get("description"):
        raise FormatError("the file is empty")
    text = body.strip("\n")
    if not re.match(r"\s*# ", body):
        text = f"# {title}\n\n{text}"
    return compose({**frontmatter, "share": False}, text)
