"""Drafts: lessons that are neither recalled nor shared until they are accepted or proven."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from lessonnet.errors import FormatError
from lessonnet.files import write_atomically
from lessonnet.matching.words import words
from lessonnet.protocol.lesson import ACTIVE, Lesson, parse_lesson
from lessonnet.protocol.names import normalise
from lessonnet.trust.hidden import find_hidden
from lessonnet.trust.scrubber import scrub
from lessonnet.trust.secrets import find_secrets
from lessonnet.workspace.lesson_files import read_text
from lessonnet.workspace.settings import Settings

DRAFT = "draft"
MAX_RULE_CHARACTERS = 600


def compose(front: Mapping[str, object], body: str) -> Lesson:
    header = yaml.safe_dump(dict(front), sort_keys=False, allow_unicode=True, width=10**6)
    return parse_lesson(f"---\n{header}---\n{body.strip()}\n")


def check_generated(lesson: Lesson) -> Lesson:
    """Text that a program wrote is held to what a stranger's lesson is."""
    if not 0 < len(lesson.section("rule")) <= MAX_RULE_CHARACTERS:
        raise FormatError(f"the rule must have 1 to {MAX_RULE_CHARACTERS} characters")
    for fault in (*find_secrets(lesson.text), *find_hidden(lesson)):
        raise FormatError(f"{fault}; remove it")
    return lesson


def free_path(folder: Path, title: str) -> Path:
    slug = normalise(
        "-".join(words(title)[:8])[:45].strip("-").replace("template", "tmpl") or "lesson"
    )
    names = (f"{slug}{'' if number == 1 else f'-{number}'}.md" for number in range(1, 10**6))
    return next(
        folder / it for it in names if it != "readme.md" and not os.path.lexists(folder / it)
    )


def propose(
    settings: Settings, title: str, rule: str, keywords: Sequence[str], context: str
) -> str:
    """Write an agent's own idea as a draft, once, and give its path."""
    front = {
        "status": DRAFT,
        "match": {"keywords": [scrub(keyword) for keyword in keywords]},
        "learned": {"source": "agent"},
    }
    body = f"# {scrub(title)}\n\n## Rule\n{scrub(rule)}\n"
    lesson = check_generated(
        compose(front, body + f"\n## Context\n{scrub(context)}\n" * bool(context))
    )
    folder = settings.lessons / "learned"
    with settings.lock():
        same = (it for it in folder.glob("*.md") if it.read_bytes() == lesson.text.encode())
        write_atomically(path := next(same, None) or free_path(folder, lesson.title), lesson.text)
    return settings.relative(path)


def accepted(lesson: Lesson) -> Lesson:
    """A draft as an active lesson. Its pointers stay behind, and its confidence is now earned."""
    if lesson.status != DRAFT:
        return lesson
    document = lesson.document.with_key("status", ACTIVE)
    if isinstance(learned := document.header.data.get("learned"), dict):
        kept = {key: value for key, value in learned.items() if key != "sources"}
        document = document.without("confidence").with_key("learned", kept or {"source": "unknown"})
    return parse_lesson(document.text)


def accept(file: Path) -> None:
    if (lesson := parse_lesson(read_text(file))).status not in (DRAFT, ACTIVE):
        raise FormatError(f"its status is {lesson.status}, so it is no draft")
    if not lesson.active:
        write_atomically(file, accepted(lesson).text)
