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

_PATH_LENGTH_LIMIT = 250
_FORBIDDEN_NAMES = frozenset({"..", ".git", ".lessonnet", SETTINGS_FILE})
_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Edit:
    """A change to one file."""

    path: str
    """The file's path from the workspace's root."""
    old: str
    """The whole file before the edit, which is empty for a new file."""
    new: str
    """The whole file after the edit."""
    summary: str

    @property
    def changes(self) -> list[str]:
        """The removed lines, each after a `-`, and then the added lines, each after a `+`."""
        old_lines = Counter(self.old.splitlines())
        new_lines = Counter(self.new.splitlines())
        removed = [f"-{line}" for line in (old_lines - new_lines).elements()]
        added = [f"+{line}" for line in (new_lines - old_lines).elements()]
        return removed + added

    @property
    def digest(self) -> str:
        """An id for the change, which the rest of the file and a new lesson's name do not alter."""
        file_name = self.path.rpartition("/")[2]
        if not self.old and is_lesson_file(file_name):
            essence = parse_lesson(self.new).rule
        else:
            essence = "\n".join([self.path, *self.changes])
        normalised = " ".join(essence.lower().split())
        return hashlib.sha256(normalised.encode()).hexdigest()[:_DIGEST_LENGTH]


@dataclass(frozen=True)
class Bounds:
    """The limits on the loop's edits. Paths are relative to `root`."""

    root: Path
    lessons: str
    """The lessons' folder."""
    editable: Collection[str]
    """The other files that the operator lets the loop edit."""

    def allows(self, path: str) -> bool:
        """Return whether the loop may write the file at `path`."""
        if not _is_plain_path(path):
            return False
        file = self.root / path
        has_symlink_on_the_way = file.resolve() != self.root.resolve() / path
        if has_symlink_on_the_way or file.is_dir():
            return False
        return path in self.editable or self._is_own_lesson(path)

    def check(self, edit: Edit) -> None:
        """Raise `FormatError` unless an edit is in bounds, small, and safe to commit."""
        if not self.allows(edit.path):
            raise FormatError(f"the loop may not write {edit.path[:200]}")
        changes = edit.changes
        characters = sum(len(line) for line in changes)
        if not 0 < len(changes) <= MAX_CHANGED_LINES or characters > MAX_CHANGED_CHARACTERS:
            raise FormatError(
                f"an edit changes 1 to {MAX_CHANGED_LINES} lines, and at most "
                f"{MAX_CHANGED_CHARACTERS} characters"
            )
        added = [line for line in changes if line.startswith("+")]
        if find_secrets("\n".join(added)) or any(map(_has_invisible_character, added)):
            raise FormatError("the edit holds a secret or an invisible character")
        if self._is_own_lesson(edit.path):
            lesson = parse_lesson(edit.new)
            faults = [*find_hidden(lesson), *screen(lesson)]
            if faults:
                raise FormatError(f"the lesson would not pass a review: {faults[0]}")

    def _is_own_lesson(self, path: str) -> bool:
        if not path.startswith(f"{self.lessons}/"):
            return False
        parts = path.removeprefix(f"{self.lessons}/").split("/")
        is_adopted = parts[0].lower() == ADOPTED
        is_hidden = any(part.startswith(".") for part in parts)
        return is_lesson_file(parts[-1]) and not is_adopted and not is_hidden


def _is_plain_path(path: str) -> bool:
    """Return whether a path is relative, simply spelt, and clear of git's files and our own."""
    if not path.isprintable() or "\\" in path or len(path) >= _PATH_LENGTH_LIMIT:
        return False
    parts = PurePosixPath(path).parts
    if "/".join(parts) != path:
        return False
    return not any(part.lower() in _FORBIDDEN_NAMES for part in parts)


def _has_invisible_character(added_line: str) -> bool:
    # The line starts with its `+`, so no offset is zero.
    return any(hidden_offsets(added_line))
