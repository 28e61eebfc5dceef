"""What the loop may write: its own lessons, and the files that the operator lists. No more."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import is_lesson_file
from lessonnet.trust.hidden import find_hidden, hidden_offsets
from lessonnet.trust.screen import screen
from lessonnet.trust.secrets import find_secrets
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import ADOPTED

MAX_CHANGED_LINES = 40
MAX_CHANGED_CHARACTERS = 4000


@dataclass(frozen=True)
class Edit:
    path: str
    """From the workspace's root."""
    old: str
    new: str
    """The whole file, before and after."""
    summary: str

    @property
    def changes(self) -> list[str]:
        old, new = Counter(self.old.splitlines()), Counter(self.new.splitlines())
        return [f"-{it}" for it in (old - new).elements()] + [
            f"+{it}" for it in (new - old).elements()
        ]

    @property
    def digest(self) -> str:
        """The same for the same change, whatever the rest of the file or the lesson's name."""
        is_new_lesson = not self.old and is_lesson_file(self.path.rpartition("/")[2])
        what = (
            parse_lesson(self.new).rule if is_new_lesson else "\n".join([self.path, *self.changes])
        )
        return hashlib.sha256(" ".join(what.lower().split()).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Bounds:
    root: Path
    lessons: str
    listed: Collection[str]

    def allows(self, path: str) -> bool:
        parts = PurePosixPath(path).parts
        plain = (
            path.isprintable() and "/".join(parts) == path and "\\" not in path and len(path) < 250
        )
        if not plain or {"..", ".git", ".lessonnet", SETTINGS_FILE} & {it.lower() for it in parts}:
            return False
        if (self.root / path).resolve() != self.root.resolve() / path or (
            self.root / path
        ).is_dir():
            return False  # a symlink is on the way
        return path in self.listed or self._is_lesson(path)

    def check(self, edit: Edit) -> None:
        if not self.allows(edit.path):
            raise FormatError(f"the loop may not write {edit.path[:200]}")
        changes = edit.changes
        if (
            not 0 < len(changes) <= MAX_CHANGED_LINES
            or len("".join(changes)) > MAX_CHANGED_CHARACTERS
        ):
            raise FormatError(
                f"an edit changes 1 to {MAX_CHANGED_LINES} lines, and at most "
                f"{MAX_CHANGED_CHARACTERS} characters"
            )
        added = [line for line in changes if line.startswith("+")]
        if find_secrets("\n".join(added)) or any(any(hidden_offsets(line)) for line in added):
            raise FormatError("the edit holds a secret or an invisible character")
        if self._is_lesson(edit.path):
            lesson = parse_lesson(edit.new)
            for fault in (*find_hidden(lesson), *screen(lesson)):
                raise FormatError(f"the lesson would not pass a review: {fault}")

    def _is_lesson(self, path: str) -> bool:
        if not path.startswith(f"{self.lessons}/"):
            return False
        parts = path.removeprefix(f"{self.lessons}/").split("/")
        hidden = any(part.startswith(".") for part in parts)
        return is_lesson_file(parts[-1]) and parts[0].lower() != ADOPTED and not hidden
