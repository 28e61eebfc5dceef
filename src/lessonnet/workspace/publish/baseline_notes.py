"""Working out what the baseline should say after a plan is carried out."""

from collections.abc import Mapping

from lessonnet.protocol.names import Ref
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.publish.baseline import UNCONFIRMED, BaselineEntry, Moment, short_blobs
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.survey import OwnLesson
from lessonnet.workspace.settings import Settings


class BaselineNotes:
    """The baseline to store ahead of a push, and the one to store after it."""

    def __init__(
        self,
        settings: Settings,
        baseline: Mapping[Ref, BaselineEntry],
        directory: OwnDirectory,
        history: WorkspaceHistory | None,
    ) -> None:
        self._settings = settings
        self._baseline = baseline
        self._directory = directory
        self._history = history
        self.before_push = dict(baseline)
        self.after_push = dict(baseline)

    def unchanged(self, own: OwnLesson, updated: str) -> None:
        """Note that the network has a file as it is."""
        self._agree(own.ref, BaselineEntry(own.path, own.digest, (own.lesson.revision,), updated))

    def not_published(self, ref: Ref, path: str, digest: str) -> None:
        """Note that neither this machine nor the network shares a lesson."""
        if tombstone := self._directory.tombstones.get(ref):
            self._agree(ref, BaselineEntry(path, digest, (tombstone.revision,), tombstone.retired))
        elif last_sync := self._baseline.get(ref):
            self.after_push[ref] = last_sync._replace(path=path, digest=digest, commit="")

    def pushed(self, ref: Ref, outcome: BaselineEntry) -> None:
        """Note what the push will make of a lesson.

        Until the push is confirmed, the network may hold the old revision or the new one.
        """
        revisions = outcome.revisions
        if entry := self._directory.lessons.get(ref):
            revisions += (entry.revision,)
        last_sync = self._baseline.get(ref)
        self.before_push[ref] = BaselineEntry(
            outcome.path,
            UNCONFIRMED,
            revisions,
            updated="",
            moment=last_sync.moment if last_sync else None,
        )
        self.after_push[ref] = outcome._replace(moment=self._moment(outcome.path, pushed=True))

    def _agree(self, ref: Ref, entry: BaselineEntry) -> None:
        """Note an agreement. If it is an old one, keep what was known when it began."""
        last_sync = self._baseline.get(ref)
        if last_sync and last_sync.updated == entry.updated:
            entry = entry._replace(commit=last_sync.commit, moment=last_sync.moment)
        else:
            entry = entry._replace(moment=self._moment(entry.path, pushed=False))
        self.after_push[ref] = entry

    def _moment(self, path: str, *, pushed: bool) -> Moment | None:
        if self._history is None or not self._history.keeps_lessons:
            return None
        history = self._history.of(self._settings.absolute(path))
        elsewhere = self._history.checkout.latest(history.elsewhere)
        return Moment(short_blobs(history.ours), short_blobs(elsewhere), pushed)
