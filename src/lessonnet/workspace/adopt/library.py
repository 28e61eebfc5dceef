"""The active lessons of a workspace, own and adopted, and the conflicts of others with them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.matching.profiles import profile_of
from lessonnet.matching.similarity import Profile
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.trust.comparison import Comparison, compare
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.copies import adopted_refs, copy_path
from lessonnet.workspace.lesson_files import own_files, own_refs, read_text, walk
from lessonnet.workspace.settings import ADOPTED


class Library:
    def __init__(self, holdings: AdoptedLessons) -> None:
        self._holdings = holdings
        self._profiles: dict[str, Profile] = {}

    def path_of(self, ref: Ref) -> str:
        """Where a lesson is, or would be, in this workspace."""
        settings = self._holdings.settings
        own = self._own_refs.get(ref) if ref.agent == settings.member else None
        return settings.relative(own or copy_path(settings, ref))

    def compare(self, batch: Sequence[tuple[str, Lesson]]) -> Iterator[Comparison]:
        """Compare each lesson with the local ones and the rest, but none at its own path."""
        local = {self._profile(path, lesson): path for path, lesson in self._lessons()}
        yield from compare(local, [(path, self._profile(path, lesson)) for path, lesson in batch])

    def _lessons(self) -> Iterable[tuple[str, Lesson]]:
        adopted = {self.path_of(ref): copy.lesson for ref, copy in self._holdings.copies.items()}
        return (
            (path, lesson) for path, lesson in (self._others | adopted).items() if lesson.active
        )

    @cached_property
    def _own_refs(self) -> dict[Ref, Path]:
        return own_refs(self._holdings.settings)

    @cached_property
    def _others(self) -> dict[str, Lesson]:
        """The agent's own lessons, and its copies from other networks."""
        settings = self._holdings.settings
        lessons = {}
        held = {copy_path(settings, ref) for ref in adopted_refs(settings)}
        copies = [file for file in walk(settings.lessons / ADOPTED) if is_lesson_file(file.name)]
        for file in (*own_files(settings), *(file for file in copies if file not in held)):
            with suppress(FormatError):
                lessons[settings.relative(file)] = parse_lesson(read_text(file))
        return lessons

    def _profile(self, path: str, lesson: Lesson) -> Profile:
        if (key := f"{lesson.revision} {path}") not in self._profiles:
            self._profiles[key] = profile_of(lesson)
        return self._profiles[key]
