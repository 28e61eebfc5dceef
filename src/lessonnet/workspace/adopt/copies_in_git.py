"""Telling what a person did to an adopted copy from what git did by showing another moment."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from lessonnet.errors import FormatError
from lessonnet.git.checkout import DELETED, FileHistory, Version
from lessonnet.network.identity import abbreviated_list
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
        self._deferred: dict[str, set[Ref]] = defaultdict(set)  # by the place of the later copy

    @property
    def keeps_lessons(self) -> bool:
        """Whether the workspace is kept in git."""
        return self._history is not None and self._history.keeps_lessons

    @property
    def operation(self) -> str | None:
        """The operation that git is in the middle of, such as "a rebase"."""
        history = self._history
        if history and history.checkout.operation and history.keeps_lessons:
            return history.checkout.operation
        return None

    def is_elsewhere(self, ref: Ref) -> bool:
        """Return whether another branch or a stash has a later version of a copy than this one."""
        return bool(self._later_versions(ref))

    def place_of_later_copy(self, ref: Ref) -> str | None:
        """Return the branch or stash that has a later version of a copy, if there is one."""
        later = self._later_versions(ref)
        if self._history is None or not later:
            return None
        return self._history.checkout.place_of(later[-1].commit)

    def defer_change(self, ref: Ref) -> bool:
        """Return whether a change to a copy must wait, and if so note that for the warnings.

        It waits while there is a later copy elsewhere, since git would refuse to switch back to it.
        """
        place = self.place_of_later_copy(ref)
        if place:
            self._deferred[place].add(ref)
        return place is not None

    def waiting_warnings(self) -> list[str]:
        """Return a warning for each branch or stash that changes were deferred for."""
        return [
            f"changes to {abbreviated_list(sorted(refs))} wait, because {place} has a later copy; "
            "sync there, or merge or delete it"
            for place, refs in self._deferred.items()
        ]

    def is_committed(self, ref: Ref) -> bool:
        """Return whether the checked-out commit has a copy."""
        return self._history is not None and self._file_history(ref).head != DELETED

    def shows_present(self, ref: Ref) -> bool:
        """Return whether a copy's file, or the lack of one, is the agent's last word on it."""
        if not self.keeps_lessons:
            return True
        return not (self.operation or self._stances.is_behind(ref) or self.is_elsewhere(ref))

    def was_deleted(self, ref: Ref, revision: str) -> bool:
        """Return whether somebody meant a missing copy to go. In git, that takes a commit."""
        if not self.keeps_lessons:
            return True
        current = self._file_history(ref).current
        if current is None or current.blob != DELETED or not self.shows_present(ref):
            return False
        # When the policy lets a copy go, the same commit says so in the ledger.
        return self._stances.holds_here(ref, revision) or self._had_stopped_vouching(ref)

    def _later_versions(self, ref: Ref) -> list[Version]:
        if self._history is None:
            return []
        file_history = self._file_history(ref)
        if file_history.ours:
            return self._history.later_versions(file_history)
        latest = self._history.checkout.latest(file_history.elsewhere)
        return [version for version in latest if version.blob != DELETED]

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
