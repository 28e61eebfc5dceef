"""Deciding whether this machine's file may replace what the network has.

An agent may sync from several machines, and a maintainer may remove its lessons, so a file that
differs from the network is not always the newer of the two. Each question here has three answers:

- Go ahead: the file is the newer.
- Stand back: the network is the newer. The lesson is left as it is there, and that is no error.
- Conflict: both have changed. FormatError is raised, and a person must choose.

`--overwrite REF` is that choice, and always goes ahead.
"""

from collections.abc import Collection, Mapping
from enum import Enum, auto

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import Lesson
from lessonnet.protocol.names import Ref
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.publish.baseline import GONE, UNCONFIRMED, BaselineEntry
from lessonnet.workspace.publish.decisions import Verdict
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.purges import Purges
from lessonnet.workspace.publish.survey import OwnLesson
from lessonnet.workspace.results import OVERWRITE
from lessonnet.workspace.settings import Settings


class NetworkState(Enum):
    """What the network has under the ref of a file that this machine would publish."""

    NOTHING = auto()
    """Neither a lesson nor a tombstone."""
    SAME_REVISION = auto()
    """The file's revision, though perhaps with another confidence."""
    OTHER_REVISION = auto()
    """A revision that is not the file's."""
    RETIRED = auto()
    """A tombstone."""
    ROLLED_BACK = auto()
    """Another revision, or a tombstone, that is older than what this machine saw there."""


class Precedence:
    """Judges one agent's files against one state of the network."""

    def __init__(
        self,
        settings: Settings,
        history: WorkspaceHistory | None,
        *,
        baseline: Mapping[Ref, BaselineEntry],
        directory: OwnDirectory,
        purges: Purges,
        overwrite: Collection[Ref],
    ) -> None:
        self._settings = settings
        self._history = history
        self._baseline = baseline
        self._directory = directory
        self._purges = purges
        self._overwrite = overwrite

    def changed_here(self, ref: Ref, digest: str) -> bool:
        """Return whether a file is new, edited or deleted since the last sync, or is forced."""
        last_sync = self._baseline.get(ref)
        return last_sync is None or last_sync.digest != digest or ref in self._overwrite

    def require_readable(self, ref: Ref) -> None:
        """Raise if publishing would replace a file that cannot be read, and so may be newer."""
        for problem in self._directory.unreadable:
            if problem.ref == ref and ref not in self._overwrite:
                raise FormatError(
                    f"the network's {problem.path} cannot be read ({problem.reason}); "
                    f"to replace it, {OVERWRITE} {ref}"
                )

    def why_not_publish(self, own: OwnLesson, verdict: Verdict) -> str | None:
        """Return the reason to stand back, or None to publish the file. Raises on a conflict."""
        ref = own.ref
        if ref in self._overwrite:
            return None
        if self._purges.was_taken_out(own):
            return f"somebody took it out of the network; to publish it, {OVERWRITE} {ref}"
        match self._network_state(own):
            case NetworkState.NOTHING | NetworkState.ROLLED_BACK:
                return None
            case NetworkState.SAME_REVISION:
                return self._why_not_change_confidence(own)
            case NetworkState.OTHER_REVISION:
                return self._why_not_replace_revision(own)
            case NetworkState.RETIRED:
                return None if verdict.follows_network else self._why_not_bring_back(own)

    def may_retire(self, ref: Ref, path: str, own: OwnLesson | None) -> bool:
        """Return whether to retire a published lesson. Raises on a conflict.

        `own` is its file if that is kept back, and None if it is gone from `path`.
        """
        published = self._directory.lessons[ref]
        if self._is_older_than_seen(ref, published.updated):
            return True
        if not self.changed_here(ref, own.digest if own else GONE):
            return False  # this machine retired it, and another has brought it back
        if own is None or own.lesson.revision != published.revision:
            self._require_seen(ref, path, published.revision)
        return True

    def _network_state(self, own: OwnLesson) -> NetworkState:
        if published := self._directory.lessons.get(own.ref):
            if published.revision == own.lesson.revision:
                return NetworkState.SAME_REVISION
            if self._is_older_than_seen(own.ref, published.updated):
                return NetworkState.ROLLED_BACK
            return NetworkState.OTHER_REVISION
        if tombstone := self._directory.tombstones.get(own.ref):
            if self._is_older_than_seen(own.ref, tombstone.retired):
                return NetworkState.ROLLED_BACK
            return NetworkState.RETIRED
        return NetworkState.NOTHING

    def _why_not_change_confidence(self, own: OwnLesson) -> str | None:
        """Judge a file that has the network's revision. Only its confidence could be stale."""
        claim = self._directory.lessons[own.ref].claim
        if own.ref in self._baseline:
            return None  # this machine has synced it before, so the difference is an edit
        if own.lesson.claim in (None, claim):
            return None
        if any(earlier.claim == claim for earlier in self._committed_versions(own.path)):
            return None  # the file once made the network's claim, and has moved on
        remedy = f"to change that, {OVERWRITE} {own.ref}"
        return f"another machine claimed a confidence of {claim}; {remedy}"

    def _why_not_replace_revision(self, own: OwnLesson) -> str | None:
        """Judge a file whose revision is not the network's. It must be an edit of that one."""
        if not self.changed_here(own.ref, own.digest):
            return f"another machine published a later revision; see `lessonnet show {own.ref}`"
        self._require_seen(own.ref, own.path, self._directory.lessons[own.ref].revision)
        return None

    def _why_not_bring_back(self, own: OwnLesson) -> str | None:
        """Judge a file whose lesson is retired. It returns only if that is plainly meant."""
        ref = own.ref
        tombstone = self._directory.tombstones[ref]
        last_sync = self._baseline.get(ref)
        knew_of_retirement = last_sync is not None and (
            last_sync.updated == tombstone.retired or last_sync.digest == UNCONFIRMED
        )
        # New text may undo a deletion, but never another machine's choice to stop sharing.
        is_rewritten = own.lesson.revision != tombstone.revision and tombstone.reason != "unshared"
        if self.changed_here(ref, own.digest) and (knew_of_retirement or is_rewritten):
            self._require_seen(ref, own.path, tombstone.revision)
            return None
        remedy = f"to bring it back, {OVERWRITE} {ref}"
        return f"another machine retired it ({tombstone}); {remedy}"

    def _is_older_than_seen(self, ref: Ref, updated: str) -> bool:
        """Return whether a time in the network is before the one that this machine saw there."""
        return ref in self._baseline and updated < self._baseline[ref].updated

    def _require_seen(self, ref: Ref, path: str, revision: str) -> None:
        """Raise a conflict unless this machine has seen the revision that it would replace."""
        if ref in self._overwrite:
            return
        if ref in self._baseline and revision in self._baseline[ref].revisions:
            return
        if any(earlier.revision == revision for earlier in self._committed_versions(path)):
            return
        raise FormatError(
            f"the network has a revision that this machine has not seen; read it with "
            f"`lessonnet show {ref}`, then copy it here or {OVERWRITE} {ref}"
        )

    def _committed_versions(self, path: str) -> list[Lesson]:
        """Return each readable version of a file in the workspace's own git history."""
        if self._history is None:
            return []
        return self._history.committed_lessons(self._settings.absolute(path))
