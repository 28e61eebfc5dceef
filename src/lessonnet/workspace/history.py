"""What the user's git repository knows of the files under lessons/. It is read on first use."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.git.checkout import Checkout, FileHistory, Version
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import Settings


class WorkspaceHistory:
    """The history of a workspace's lessons, in the work tree that holds them."""

    def __init__(self, settings: Settings, checkout: Checkout) -> None:
        self.checkout = checkout
        self._settings = settings
        self._lessons: dict[str, Lesson | None] = {}

    @classmethod
    def find(cls, settings: Settings) -> "WorkspaceHistory | None":
        """Return the history of a workspace, or None if its lessons are in no work tree."""
        checkout = Checkout.around(settings.lessons)
        return cls(settings, checkout) if checkout else None

    @cached_property
    def keeps_lessons(self) -> bool:
        """Whether the lessons are kept in git, and not merely inside somebody's work tree."""
        if self.files or self.checkout.refusal:
            return True
        if not self.of_settings.ours:
            return False
        return not self.checkout.ignores(self._settings.lessons.resolve() / "lesson.md")

    @cached_property
    def files(self) -> dict[Path, FileHistory]:
        """The history of each file that was ever committed under the lessons folder."""
        folder = self._settings.lessons
        real_folder = folder.resolve()
        return {
            folder / file.relative_to(real_folder): history
            for file, history in self.checkout.histories(real_folder).items()
        }

    @cached_property
    def of_settings(self) -> FileHistory:
        file = (self._settings.root / SETTINGS_FILE).resolve()
        if not file.is_relative_to(self.checkout.top):
            return FileHistory()
        return self.checkout.histories(file).get(file, FileHistory())

    def of(self, file: Path) -> FileHistory:
        return self.files.get(file, FileHistory())

    def later_versions(self, history: FileHistory) -> list[Version]:
        """Return the versions elsewhere that were made on top of the checked-out one."""
        current = history.current
        if current is None:
            return []
        return [
            version
            for version in history.elsewhere
            if self.checkout.descends(version.commit, current.commit)
        ]

    def read_ahead(self, versions: Iterable[Version]) -> None:
        """Read many versions with one git command, so that `lesson` need run none."""
        blobs = {version.blob for version in versions} - self._lessons.keys()
        self._lessons |= dict.fromkeys(blobs)
        for blob, data in self.checkout.read(blobs, MAX_FILE_BYTES):
            with suppress(FormatError):
                self._lessons[blob] = parse_lesson(lesson_text(data))

    def lesson(self, version: Version) -> Lesson | None:
        """Return a version as a lesson, or None if it is a deletion or cannot be read."""
        if version.blob not in self._lessons:
            self.read_ahead([version])
        return self._lessons[version.blob]

    def committed_lessons(self, file: Path) -> list[Lesson]:
        """Return each readable version of a file that leads up to the checked-out commit."""
        versions = self.of(file).ours
        self.read_ahead(versions)
        return [lesson for version in versions if (lesson := self.lesson(version))]
