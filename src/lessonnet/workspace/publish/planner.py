"""Deciding what a sync publishes and retires, from the files, the baseline and the network."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime

from lessonnet.errors import FormatError
from lessonnet.git.repository import Repository
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.fields import format_time
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import Metadata, metadata_for, time_after, with_metadata
from lessonnet.protocol.tombstones import RetirementReason, Tombstone, dump_tombstones
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.publish.accidents import mass_deletion, wrong_lessons_folder
from lessonnet.workspace.publish.accounting import files_accounted_for
from lessonnet.workspace.publish.baseline import GONE, BaselineEntry
from lessonnet.workspace.publish.baseline_notes import BaselineNotes
from lessonnet.workspace.publish.decisions import Verdict
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.evidence import EvidencePlanner
from lessonnet.workspace.publish.holds import Holds
from lessonnet.workspace.publish.plan import Plan
from lessonnet.workspace.publish.precedence import Precedence
from lessonnet.workspace.publish.purges import Purges
from lessonnet.workspace.publish.renames import find_missing, find_renames, mark_late_renames
from lessonnet.workspace.publish.survey import OwnLesson, Survey
from lessonnet.workspace.results import OVERWRITE, Skip
from lessonnet.workspace.settings import Settings


class Planner:
    """Makes one plan, against one state of the network.

    Each lesson is in one of three cases. Its file is *shared*, and is published if it is newer than
    the network's. Or its file is *kept back*, or is *missing*, and then the lesson is retired.
    In each case a change is *held* if git shows that nobody decided on it.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        survey: Survey,
        baseline: Mapping[Ref, BaselineEntry],
        index: NetworkIndex,
        mirror: Repository,
        tally: Tally,
        now: datetime,
        overwrite: Collection[Ref] = (),
    ) -> None:
        agent = settings.require_agent()
        self._settings = settings
        self._survey = survey
        self._baseline = baseline
        self._network_config = index.config
        self._now = now
        self._overwrite = overwrite
        self._directory = OwnDirectory(index, agent)
        history = self._history = WorkspaceHistory.find(settings)
        self._holds = Holds(
            settings,
            history,
            survey=survey,
            baseline=baseline,
            directory=self._directory,
            mirror=mirror,
            overwrite=overwrite,
        )
        self._verdicts = self._holds.of_present_files()
        self._notes = BaselineNotes(settings, baseline, self._directory, history)
        self._purges = Purges(baseline, self._directory, mirror)
        self._precedence = Precedence(
            settings,
            history,
            baseline=baseline,
            directory=self._directory,
            purges=self._purges,
            overwrite=overwrite,
        )
        self._evidence = EvidencePlanner(
            settings, survey, self._directory, index=index, mirror=mirror, tally=tally
        )
        self._plan = Plan(
            base_commit=self._directory.commit,
            skipped=list(survey.skipped),
            baseline_before_push=self._notes.before_push,
            baseline_after_push=self._notes.after_push,
        )

    def plan(self) -> Plan:
        """Return the plan. A lesson that is at fault is skipped, and does not stop the others."""
        missing = find_missing(self._settings, self._survey, self._baseline, self._overwrite)
        missing |= self._holds.committed_deletions()
        going_out = [own for own in self._survey.shared if not self._why_held(own.ref)]
        renames = find_renames(missing, going_out, self._directory)
        self._plan_present_files(renames)
        self._plan_missing_files(missing, renames)
        self._plan_tombstones()
        self._plan_receipts()
        self._evidence.add_to(self._plan)

        plan = self._plan
        held = filter(self._why_held, missing)
        here = {*self._survey.lessons, *self._survey.unusable, *plan.retired, *held}
        plan.elsewhere = sorted(self._directory.lessons.keys() - here)
        plan.accounted_for = files_accounted_for(
            plan, self._survey, self._baseline, self._directory
        )
        plan.accident = self._find_accident()
        plan.skipped.sort(key=lambda skip: skip.path)
        return plan

    def _plan_present_files(self, renames: Mapping[Ref, Ref]) -> None:
        """Publish the files that are shared, and retire those that are kept back."""
        old_refs = {new: old for old, new in renames.items()}
        for own in self._survey.lessons.values():
            try:
                if self._why_held(own.ref):
                    self._hold(own.ref, own.path, "retire" if own.kept_back else "publish")
                elif reason := own.kept_back:
                    self._consider_retiring(own.ref, own.path, reason, own=own)
                else:
                    self._consider_publishing(own, renamed_from=old_refs.get(own.ref))
            except FormatError as error:
                self._plan.skipped.append(Skip.broken(own.path, error))

    def _plan_missing_files(self, missing: Mapping[Ref, str], renames: Mapping[Ref, Ref]) -> None:
        """Retire the lessons whose files were moved or deleted."""
        moved = [old for old, new in renames.items() if new in self._plan.published]
        self._verdicts |= self._holds.of_missing_files(missing, moved)
        for ref, path in missing.items():
            try:
                if self._why_held(ref):
                    self._hold(ref, path, "retire")
                elif ref in renames:
                    self._consider_retiring(ref, path, "renamed", renamed_to=renames[ref])
                else:
                    self._consider_retiring(ref, path, "deleted")
            except FormatError as error:
                self._plan.skipped.append(Skip.broken(path, error))

    def _why_held(self, ref: Ref) -> str | None:
        return self._verdicts.get(ref, Verdict()).held_because

    def _hold(self, ref: Ref, path: str, action: str) -> None:
        """Leave a lesson as the network has it, and say which command would change it."""
        remedy = f"to {action} it all the same, {OVERWRITE} {ref}"
        self._plan.skipped.append(Skip(path, f"{self._why_held(ref)}; {remedy}"))

    def _plan_tombstones(self) -> None:
        """Rewrite the file of tombstones, if a lesson is retired or comes back."""
        plan = self._plan
        publishing = {ref: self._survey.lessons[ref] for ref in plan.published}
        still_retired = {
            ref: tombstone
            for ref, tombstone in self._directory.tombstones.items()
            if ref not in publishing
        }
        tombstones = mark_late_renames(still_retired, publishing.values()) | plan.retired
        if tombstones != self._directory.tombstones:
            plan.files[self._directory.tombstones_path] = dump_tombstones(tombstones)

    def _plan_receipts(self) -> None:
        """Write the receipts, unless this is a plain edit, which should change only one file."""
        times = {ref: self._notes.after_push[ref].updated for ref in self._plan.published}
        adds_a_lesson = bool(times.keys() - self._directory.lessons.keys())
        if adds_a_lesson or self._directory.is_signed or self._settings.publish == "branch":
            self._plan.files |= self._purges.receipts_after(times)

    def _find_accident(self) -> str | None:
        retiring = self._plan.retired.values()
        is_in_git = self._history is not None and bool(retiring) and self._history.keeps_lessons
        folder = self._settings.lessons
        if complaint := mass_deletion(retiring, self._directory, folder, is_in_git=is_in_git):
            return complaint
        return wrong_lessons_folder(self._survey, self._baseline, self._directory)

    def _consider_publishing(self, own: OwnLesson, *, renamed_from: Ref | None) -> None:
        """Publish a shared file, unless the network has it already, or it is revoked or stale."""
        self._precedence.require_readable(own.ref)
        entry = self._directory.lessons.get(own.ref)
        changed = self._precedence.changed_here(own.ref, own.digest)
        if entry and entry.revision == own.lesson.revision and not changed:
            self._note_unchanged(own, entry.updated)
            return
        revocation = self._network_config.revocation(own.ref.agent, own.lesson.revision)
        verdict = self._verdicts.get(own.ref, Verdict())
        if reason := revocation or self._precedence.why_not_publish(own, verdict):
            self._plan.skipped.append(Skip(own.path, reason))
        else:
            self._publish(own, renamed_from)

    def _publish(self, own: OwnLesson, renamed_from: Ref | None) -> None:
        """Write a file to the network with its metadata, unless that gives the very same text."""
        ref = own.ref
        is_published = ref in self._directory.lessons
        earlier = self._directory.read(ref)
        if earlier is None and renamed_from:
            earlier = self._directory.read(renamed_from)
        metadata = metadata_for(own.lesson, ref, self._now, earlier)
        metadata = self._evidence.snapshots.with_evidence(metadata, own)
        if not is_published and ref in self._directory.tombstones:
            metadata = _dated_as_return(metadata, self._directory.tombstones[ref], self._now)
        text = with_metadata(own.lesson, metadata).lesson.text
        updated = format_time(metadata.updated)
        if is_published and earlier and text == earlier.lesson.text:
            self._note_unchanged(own, updated)
            return

        for problem in self._directory.unreadable:
            if problem.ref == ref:
                self._plan.files[problem.path] = None  # only --overwrite gets this far
        self._plan.files[self._directory.path_of(ref)] = text
        self._plan.published.append(ref)
        self._notes.pushed(
            ref, BaselineEntry(own.path, own.digest, (own.lesson.revision,), updated)
        )

    def _consider_retiring(
        self,
        ref: Ref,
        path: str,
        reason: RetirementReason,
        *,
        own: OwnLesson | None = None,
        renamed_to: Ref | None = None,
    ) -> None:
        """Retire a lesson, unless it is not published or another machine has brought it back.

        `own` is its file if that is kept back, and None if it is gone from `path`.
        """
        digest = own.digest if own else GONE
        entry = self._directory.lessons.get(ref)
        if entry is None:
            self._notes.not_published(ref, path, digest)
            return
        if not self._precedence.may_retire(ref, path, own):
            return
        self._directory.require_readable_tombstones()
        retired = format_time(time_after(datetime.fromisoformat(entry.updated), self._now))
        self._plan.retired[ref] = Tombstone(
            reason=reason,
            revision=entry.revision,
            created=entry.created,
            retired=retired,
            renamed_to=renamed_to,
        )
        self._plan.files[entry.path] = None
        self._notes.pushed(ref, BaselineEntry(path, digest, (entry.revision,), retired))

    def _note_unchanged(self, own: OwnLesson, updated: str) -> None:
        self._notes.unchanged(own, updated)
        self._plan.unchanged.append(own.ref)


def _dated_as_return(metadata: Metadata, tombstone: Tombstone, now: datetime) -> Metadata:
    """Date a retired lesson that comes back: created as before, and updated after it left."""
    created = datetime.fromisoformat(tombstone.created)
    if tombstone.renamed_to:
        created = metadata.created  # the earlier lesson lives on under its new name
    retired = datetime.fromisoformat(tombstone.retired)
    return replace(metadata, created=created, updated=time_after(retired, now))
