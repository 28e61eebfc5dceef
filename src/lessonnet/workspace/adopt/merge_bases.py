"""Keeping the text of each adopted revision, as the base for merging its author's next one."""

from contextlib import suppress
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import write_atomically
from lessonnet.protocol.document import Document
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.workspace.adopt.copies import AdoptedCopy, authored_text
from lessonnet.workspace.lesson_files import read_lesson_text
from lessonnet.workspace.settings import Settings


def read_base(settings: Settings, copy: AdoptedCopy) -> Document | None:
    """Return the text that was adopted, which the network may no longer have.

    Return None if the stored base is lost and the copy is edited, so that it cannot stand in.
    """
    with suppress(FormatError):
        base = parse_lesson(read_lesson_text(_base_path(settings, copy.revision)))
        if base.revision == copy.revision:
            return base.document
    if copy.edited:
        return None
    return authored_text(copy.lesson)


def has_base(settings: Settings, copy: AdoptedCopy) -> bool:
    return _base_path(settings, copy.revision).exists()


def write_base(settings: Settings, lesson: Lesson) -> None:
    write_atomically(_base_path(settings, lesson.revision), authored_text(lesson).text)


def _base_path(settings: Settings, revision: str) -> Path:
    # Not `.md`, so that no tool takes it for a lesson.
    return settings.state / "bases" / f"{revision}.txt"
