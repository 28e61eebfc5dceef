"""Finding which files have changed since the last sync, and which of those changes must wait."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.git.checkout import DELETED
from lessonnet.git.repository import Repository
from lessonnet.protocol.names import Ref
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.lesson_files import lesson_path_parts, why_left_out
from lessonnet.workspace.publish.baseline import GONE, BaselineEntry
from lessonnet.workspace.publish.decisions import Change, Decisions, Verdict
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.survey import Survey
from lessonnet.workspace.settings import Settings


class Holds:
    """Asks git about one agent's changes, against one state of the network."""

    def __init__(
        self,
        settings: Settings,
        history: WorkspaceHistory | None,
        *,
        survey: Survey,
        baseline: Mapping[Ref, BaselineEntry],
        directory: OwnDirectory,
        mirror: Repository,
        overwrite: Collection[Ref],
    ) -> None:
        self._settings = settings
        self._history = history
        self._survey = survey
        self._baseline = baseline
        self._directory = directory
        self._mirror = mirror
        self._overwrite = overwrite

    def of_present_files(self) -> dict[Ref, Verdict]:
        """Return a verdict on each file that is new or edited."""
        return self._judge(
            [
                Change(own.ref, self._settings.absolute(own.path), own)
                for own in self._survey.lessons.values()
                if self._is_in_question(own.ref, own.digest)
            ]
        )

    def of_missing_files(
        self, missing: Mapping[Ref, str], moved: Collection[Ref]
    ) -> dict[Ref, Verdict]:
        """Return a verdict on each file that has gone from its path since the last sync."""
        return self._judge(
            [
                Change(ref, self._settings.absolute(path), None, moved=ref in moved)
                for ref, path in missing.items()
                if self._is_in_question(ref, GONE)
            ]
        )

    def committed_deletions(self) -> dict[Ref, str]:
        """Return the paths of published lessons that were deleted before this machine had them.

        A throwaway machine has no baseline, so only the commits can tell it of a deletion.
        """
        here = {*self._survey.lessons, *self._survey.unusable, *self._baseline, *self._overwrite}
        never_here = self._directory.lessons.keys() - here
        if not never_here or self._history is None:
            return {}
        changes = []
        for file, history in self._history.files.items():
            if history.current is None or history.current.blob != DELETED or file.exists():
                continue
            parts = lesson_path_parts(file, self._settings)
            with suppress(FormatError):
                if parts and not why_left_out(file, parts):
                    changes.append(Change(Ref.of(self._directory.agent, parts), file, None))
        changes = [change for change in changes if change.ref in never_here]
        verdicts = self._judge(changes)
        return {
            change.ref: self._settings.relative(change.file)
            for change in changes
            if verdicts[change.ref].follows_network
        }

    def _is_in_question(self, ref: Ref, digest: str) -> bool:
        last_sync = self._baseline.get(ref)
        return ref not in self._overwrite and (last_sync is None or last_sync.digest != digest)

    def _judge(self, changes: list[Change]) -> dict[Ref, Verdict]:
        if not changes or self._history is None:
            return {}
        decisions = Decisions(
            self._settings,
            self._history,
            baseline=self._baseline,
            directory=self._directory,
            mirror=self._mirror,
        )
        return decisions.judge(changes)
