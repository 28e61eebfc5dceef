"""Archiving the lessons that are shown to harm."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonnet.files import write_atomically
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.recall.outcome import qualified
from lessonnet.recall.store import Store
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.lesson_files import read_text


@dataclass(frozen=True)
class Archived:
    path: str
    ref: str
    reason: str


@dataclass(frozen=True)
class PruneResult:
    archived: list[Archived]


def harmful(store: Store) -> list[Archived]:
    with store.fresh() as catalogue:
        query = "SELECT path, network, ref, harm FROM lessons WHERE harm NOT NULL ORDER BY path"
        rows = catalogue.db.execute(query).fetchall()
    return [Archived(path, qualified(network, ref), reason) for path, network, ref, reason in rows]


def disable_copies(lessons: Sequence[Archived], adopted_lessons: AdoptedLessons) -> None:
    for lesson in lessons:
        copy = adopted_lessons.copies.get(Ref(lesson.ref.rpartition(":")[2]))
        if copy and adopted_lessons.settings.relative(copy.path) == lesson.path:
            adopted_lessons.disable(copy, "evidence", lesson.reason)


def archive_own(file: Path, reason: str) -> None:
    """The text stays where it is, and the next sync retires it."""
    if (lesson := parse_lesson(read_text(file))).active:
        document = lesson.document.with_key("status", "archived")
        write_atomically(file, document.with_key("archived_because", reason).text)
