"""Telling a decision from an absence, in a workspace that is kept in git.

A file differs from the network because somebody changed it, or because the work tree shows another
moment of its history: an older branch, a stash, a rebase. Only the first is a *decision*, and only
a decision may change the network. A change is one if it was made on top of what the network has.
Any other is *held*: the network stays as it is, and the user is told what was seen.

Three histories of a lesson are compared, each as a list of `State`s, oldest first:

- `ours`: the commits that lead up to the checked-out one. All other commits are *elsewhere*.
- `earlier_states`: what the network has had. What it has now is `network`.
- The baseline's `Moment`: which versions git had when this machine last agreed with the network.
  It is needed because a version can be published without ever being committed.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from lessonnet.git.checkout import DELETED, Version
from lessonnet.git.repository import Repository
from lessonnet.protocol.names import Ref
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.publish.baseline import BaselineEntry, Moment, short_blobs
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.routing import is_routed_here, later_settings_route_differently
from lessonnet.workspace.publish.states import (
    NOT_SHARED,
    UNREADABLE,
    State,
    published_states,
    state_of,
    went_through,
)
from lessonnet.workspace.publish.survey import OwnLesson
from lessonnet.workspace.settings import Settings


@dataclass(frozen=True)
class Change:
    """A lesson whose file is not as it was at the last sync."""

    ref: Ref
    file: Path
    own: OwnLesson | None
    """The file's lesson, or None if it is missing."""
    moved: bool = False
    """Whether a missing file's lesson is about to be published from another."""

    @property
    def state(self) -> State:
        return state_of(self.own.lesson) if self.own and not self.own.kept_back else NOT_SHARED


@dataclass(frozen=True)
class Verdict:
    """What git's history says of a change."""

    held_because: str | None = None
    follows_network: bool = False
    """Whether the change is a commit that comes after one with the network's state."""


class Decisions:
    """Judges changes to one agent's files against one state of the network."""

    def __init__(
        self,
        settings: Settings,
        history: WorkspaceHistory,
        *,
        baseline: Mapping[Ref, BaselineEntry],
        directory: OwnDirectory,
        mirror: Repository,
    ) -> None:
        self._settings = settings
        self._history = history
        self._baseline = baseline
        self._directory = directory
        self._mirror = mirror

    def judge(self, changes: Collection[Change]) -> dict[Ref, Verdict]:
        """Return a verdict on each change that would alter the network."""
        states = {change.ref: self._network_state(change.ref) for change in changes}
        altering = [change for change in changes if self._would_alter(change, states[change.ref])]
        if not altering or not self._history.keeps_lessons:
            return {}
        if operation := self._history.checkout.operation:
            verdict = Verdict(f"git is in the middle of {operation}")
            return {change.ref: verdict for change in altering}

        known = [change for change in altering if self._directory.updated(change.ref)]
        earlier_states = published_states(
            (change.ref for change in known if change.state != states[change.ref]),
            self._directory,
            self._mirror,
        )
        versions = []
        for change in known:
            file_history = self._history.of(change.file)
            versions += file_history.ours + file_history.elsewhere
        self._history.read_ahead(versions)

        verdicts = {}
        for change in altering:
            if self._directory.updated(change.ref):
                network = states[change.ref]
                verdicts[change.ref] = self._judge(change, network, earlier_states[change.ref])
            else:
                verdicts[change.ref] = Verdict(self._why_hold_new_lesson(change))
        return verdicts

    def _network_state(self, ref: Ref) -> State:
        published = self._directory.read(ref)
        return state_of(published.lesson) if published else NOT_SHARED

    def _would_alter(self, change: Change, network: State) -> bool:
        if change.state != network:
            return True
        # The same state can still be another text, such as one with an older `share`.
        return network != NOT_SHARED and self._moment_of_agreement(change.ref) is not None

    def _why_hold_new_lesson(self, change: Change) -> str | None:
        """Judge a lesson that the network never had. Later commits may have made it private."""
        later = self._history.later_versions(self._history.of(change.file))
        if later and self._is_committed(change):
            for version in self._history.checkout.latest(later):
                if self._state_of(version) == NOT_SHARED:
                    return f"a later commit, in {self._place_of(version)}, deletes or unshares it"
        if later_settings_route_differently(self._settings, self._history):
            return "a later commit, on another branch, changes where lessons are published"
        return None

    def _judge(self, change: Change, network: State, earlier_states: list[State]) -> Verdict:
        """Judge a change to a lesson that the network has, or has retired."""
        history = self._history.of(change.file)
        is_committed = self._is_committed(change)
        if is_committed and self._was_committed_at_last_sync(change):
            return self._hold_as_older(change)
        if change.state == network:
            return Verdict()
        if change.own is None and not is_committed and not change.moved:
            return Verdict(self._describe_absence(change))

        ours = [self._state_of(version) for version in history.ours]
        if reason := self._why_behind(change, network, has_network_state=network in ours):
            return Verdict(reason)
        if not is_committed:
            return Verdict(self._why_hold_uncommitted(change, ours, earlier_states))
        follows_network = self._follows_network(change, network, ours, earlier_states)
        is_return = change.state in earlier_states
        if is_return and not follows_network and not self._continues_own_sync(change):
            return self._hold_as_older(change)
        return Verdict(follows_network=follows_network)

    def _hold_as_older(self, change: Change) -> Verdict:
        if change.own is None:
            return Verdict(self._describe_absence(change))
        return Verdict("git has checked out an older version")

    def _follows_network(
        self, change: Change, network: State, ours: list[State], earlier_states: list[State]
    ) -> bool:
        """Return whether our commits lead through the network's state to the change's.

        The network may have gone back and forth between the two, as when a revert is reverted.
        Our commits must then have done so as often, or they stop at one of its earlier turns.
        """
        turns = [state for state in earlier_states if state in (change.state, network)]
        if not went_through(ours, [*turns, network, change.state]):
            return False
        if network != NOT_SHARED:
            return True
        # A draft that was private before it was ever published is not that retirement.
        retired = self._directory.tombstones[change.ref].revision
        revisions = [state.revision for state in ours]
        return went_through(revisions, [retired, NOT_SHARED.revision, change.state.revision])

    def _why_behind(self, change: Change, network: State, *, has_network_state: bool) -> str | None:
        """Return what shows that the network's state may come from commits that are not ours."""
        history = self._history.of(change.file)
        if has_network_state:
            for version in self._history.later_versions(history):
                if self._state_of(version) == network:
                    return f"the network's version is a later one, in {self._place_of(version)}"
            return None
        # The network has a version that we never committed. Any other branch may have grown from
        # it, unless that branch was already there when it was published.
        moment = self._moment_of_agreement(change.ref)
        harmless = {*short_blobs(history.ours), *(moment.elsewhere if moment else ())}
        for version in self._history.checkout.latest(history.elsewhere):
            is_harmless = harmless.issuperset(short_blobs([version]))
            if not is_harmless and self._state_of(version) != change.state:
                return f"{self._place_of(version)} has a change to it that is not merged here"
        return None

    def _why_hold_uncommitted(
        self, change: Change, ours: list[State], earlier_states: list[State]
    ) -> str | None:
        """Judge an edit that is not committed. It is a decision unless it brings back old text."""
        if change.own is None:
            return None  # it has moved
        if change.own.kept_back:
            committed = self._history.committed_lessons(change.file)
            is_old = any(lesson.text == change.own.lesson.text for lesson in committed)
        else:
            is_old = change.state in ours[:-1] or change.state in earlier_states
        return "it is back at an earlier version, and that is not committed" if is_old else None

    def _describe_absence(self, change: Change) -> str:
        checkout = self._history.checkout
        history = self._history.of(change.file)
        if checkout.refusal:
            return f"its file is missing, and git will not say why ({checkout.refusal})"
        if history.head != DELETED and checkout.is_sparse:
            return "its file is missing from a sparse checkout"
        if history.head != DELETED:
            return "its file is missing, but its deletion is not committed"
        for version in reversed(history.elsewhere):
            if version.blob != DELETED:
                return f"its file is not here, but in {self._place_of(version)}"
        if checkout.is_shallow:
            return "its file is missing, and this shallow clone has no commit that deletes it"
        if not history.ours:
            return "its file is missing, and this repository has no commit of it"
        return "its file is missing, and no new commit deletes it"

    def _place_of(self, version: Version) -> str:
        return self._history.checkout.place_of(version.commit)

    def _is_committed(self, change: Change) -> bool:
        """Return whether a commit of ours made the file as it is now, or deleted it."""
        current = self._history.of(change.file).current
        if current is None:
            return False
        if change.own is None:
            return current.blob == DELETED
        committed = self._history.lesson(current)
        return committed is not None and committed.text == change.own.lesson.text

    def _was_committed_at_last_sync(self, change: Change) -> bool:
        """Return whether the checked-out version was there already, and so is not the newer."""
        last_sync = self._baseline.get(change.ref)
        if last_sync is None or last_sync.moment is None:
            return False
        ours = short_blobs(self._history.of(change.file).ours)
        return ours.count(ours[-1]) <= last_sync.moment.ours.count(ours[-1])

    def _continues_own_sync(self, change: Change) -> bool:
        """Return whether this machine gave the network its state, and has only committed since."""
        moment = self._moment_of_agreement(change.ref)
        if moment is None or not moment.pushed:
            return False
        ours = short_blobs(self._history.of(change.file).ours)
        return ours[-1] not in moment.elsewhere and went_through(ours[:-1], moment.ours)

    def _moment_of_agreement(self, ref: Ref) -> Moment | None:
        """Return git's history at the last sync, unless the network has changed since."""
        last_sync = self._baseline.get(ref)
        if last_sync and last_sync.updated == self._directory.updated(ref):
            return last_sync.moment
        return None

    def _state_of(self, version: Version) -> State:
        if version.blob == DELETED:
            return NOT_SHARED
        lesson = self._history.lesson(version)
        if lesson is None:
            return UNREADABLE
        is_shared = lesson.active and lesson.shared and is_routed_here(lesson, self._settings)
        return state_of(lesson) if is_shared else NOT_SHARED
