"""Telling what a person did to an adopted copy from what git did by showing another moment."""

from contextlib import suppress
from functools import cached_property

from lessonnet.errors import FormatError
from lessonnet.git.checkout import DELETED, FileHistory
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt.copies import copy_path, parse_copy
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.ledger.stances import Stances
from lessonnet.workspace.settings import Settings


class CopiesInGit:
    """What git says of the copies. Git is run only once there is a question."""

    def __init__(self, settings: Settings, stances: Stances) -> None:
        self._settings = settings
        self._stances = stances

    @property
    def operation(self) -> str | None:
        """The operation that git is in the middle of, such as "a rebase"."""
        history = self._history
        if history and history.checkout.operation and history.keeps_lessons:
            return history.checkout.operation
        return None

    def is_elsewhere(self, ref: Ref) -> bool:
        """Return whether another branch or a stash has a later version of a copy than this one."""
        if self._history is None:
            return False
        file_history = self._file_history(ref)
        if file_history.ours:
            return bool(self._history.later_versions(file_history))
        latest = self._history.checkout.latest(file_history.elsewhere)
        return any(version.blob != DELETED for version in latest)

    def is_committed(self, ref: Ref) -> bool:
        """Return whether the checked-out commit has a copy."""
        return self._history is not None and self._file_history(ref).head != DELETED

    def shows_present(self, ref: Ref) -> bool:
        """Return whether a copy's file, or the lack of one, is the agent's last word on it."""
        if self._history is None or not self._history.keeps_lessons:
            return True
        return not (self.operation or self._stances.is_behind(ref) or self.is_elsewhere(ref))

    def was_deleted(self, ref: Ref, revision: str) -> bool:
        """Return whether somebody meant a missing copy to go. In git, that takes a commit."""
        if self._history is None or not self._history.keeps_lessons:
            return True
        current = self._file_history(ref).current
        if current is None or current.blob != DELETED or not self.shows_present(ref):
            return False
        # When the policy lets a copy go, the same commit says so in the ledger.
        return self._stances.holds_here(ref, revision) or self._had_stopped_vouching(ref)

    def _had_stopped_vouching(self, ref: Ref) -> bool:
        """Return whether a deleted copy was edited or disabled. The policy lets go of no such."""
        assert self._history
        path = copy_path(self._settings, ref)
        for lesson in self._history.committed_lessons(path)[-1:]:
            with suppress(FormatError):
                return not parse_copy(lesson.text, ref, path).vouches
        return False

    @cached_property
    def _history(self) -> WorkspaceHistory | None:
        return WorkspaceHistory.find(self._settings)

    def _file_history(self, ref: Ref) -> FileHistory:
        assert self._history
        return self._history.of(copy_path(self._settings, ref))
