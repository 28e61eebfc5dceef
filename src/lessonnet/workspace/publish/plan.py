"""Deciding what a sync publishes and retires, from the files, the baseline and the network."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.git.repository import Repository
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.fields import format_time
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import (
    Published,
    metadata_for,
    read_published,
    time_after,
    with_metadata,
)
from lessonnet.protocol.tombstones import RETIRED_FILE, RetirementReason, Tombstone, dump_tombstones
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.publish.baseline import GONE, UNCONFIRMED, BaselineEntry
from lessonnet.workspace.publish.precedence import Precedence
from lessonnet.workspace.publish.records import Records, Snapshots, records
from lessonnet.workspace.publish.survey import OwnLesson, Survey
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import Settings

FEW_LESSONS = 3


@dataclass
class Plan:
    before: dict[Ref, BaselineEntry]
    """The baseline to store ahead of the push, in case its answer never arrives."""
    after: dict[Ref, BaselineEntry]
    skipped: list[Skip]
    tip: str | None = None
    """The commit that it was made against."""
    published: list[Ref] = field(default_factory=list)
    retired: dict[Ref, Tombstone] = field(default_factory=dict)
    unchanged: list[Ref] = field(default_factory=list)
    files: dict[str, str | None] = field(default_factory=dict)
    refreshed: list[Ref] = field(default_factory=list)
    records: Records = field(default_factory=Records)
    elsewhere: list[Ref] = field(default_factory=list)
    """Published under this agent's name, with no file here."""
    known: set[str] = field(default_factory=set)
    """The published files that this workspace can account for by itself."""
    doubt: str | None = None
    """Why this looks like an accident, which only `--prune` should carry out."""

    def landed(self, commit: str | None) -> dict[Ref, BaselineEntry]:
        """The baseline, once the shared branch has all of this: in `commit`, if it took one."""
        commit = commit or self.tip or ""
        new = (ref for ref in (*self.published, *self.unchanged) if not self.after[ref].commit)
        return self.after | {ref: replace(self.after[ref], commit=commit) for ref in new}


class Planner:
    """Makes one plan, against one state of the network."""

    def __init__(
        self,
        settings: Settings,
        survey: Survey,
        baseline: Mapping[Ref, BaselineEntry],
        index: NetworkIndex,
        mirror: Repository,
        now: datetime,
        tally: Tally,
        overwrite: Collection[Ref] = (),
    ) -> None:
        self._settings = settings
        self._survey = survey
        self._baseline = baseline
        self._index = index
        self._now = now
        self._overwrite = overwrite
        self._agent = settings.require_agent()
        self._home = f"{index.base}{self._agent}/"
        self._entries = {entry.ref: entry for entry in index.published_by(self._agent)}
        self._tombstones = index.tombstones(f"{self._agent}/")
        self._problems = [p for p in index.problems() if p.path.startswith(self._home)]
        tip = index.head.commit if index.head else None
        self._precedence = Precedence(
            root=settings.root,
            baseline=baseline,
            entries=self._entries,
            tombstones=self._tombstones,
            overwrite=overwrite,
            signed=bool(index.config.keys(self._agent)),
            is_rewound=cache(lambda since: not tip or mirror.is_rewound(tip, since, self._home)),
        )
        self._plan = Plan(dict(baseline), dict(baseline), list(survey.skipped), tip)
        self._records = records(
            self._agent, tally, index, {own.ref for own in survey.shared}, settings.share_all
        )
        self._snapshots = Snapshots(self._agent, index, self._records)

    def plan(self) -> Plan:
        plan = self._plan
        missing = self._missing()
        renames = self._renames(missing)
        old_refs = {new: old for old, new in renames.items()}
        for own in self._survey.lessons.values():
            try:
                if own.kept_back:
                    self._consider_retiring(own.ref, own.path, own, own.kept_back)
                else:
                    self._consider_publishing(own, old_refs.get(own.ref))
            except FormatError as error:
                plan.skipped.append(Skip.broken(own.path, error))
        for ref in missing:
            path = self._baseline[ref].path if ref in self._baseline else ref
            try:
                new = renames.get(ref)
                self._consider_retiring(ref, path, None, "renamed" if new else "deleted", new)
            except FormatError as error:
                plan.skipped.append(Skip.broken(path, error))
        self._write_tombstones()
        self._report()
        here = {*self._survey.lessons, *self._survey.in_doubt, *plan.retired}
        plan.elsewhere = sorted(self._entries.keys() - here)
        plan.known = set(self._known())
        plan.doubt = self._doubt()
        plan.skipped.sort(key=lambda skip: skip.path)
        return plan

    def _report(self) -> None:
        plan = self._plan
        plan.records = self._records
        plan.files |= self._records.files
        for ref, (path, text) in self._snapshots.stale(self._survey).items():
            if path not in plan.files:
                plan.files[path] = text
                plan.refreshed.append(ref)

    def _known(self) -> Iterator[str]:
        plan = self._plan
        for ref, entry in self._entries.items():
            own = self._survey.lessons.get(ref)
            same = own and entry.active and own.lesson.revision == entry.revision
            if (own and same and own.lesson.claim in (None, entry.claim)) or (
                entry.path in plan.files and ref not in plan.refreshed
            ):
                yield entry.path
        if all(
            ref in self._baseline and self._baseline[ref].updated == stone.retired
            for ref, stone in self._tombstones.items()
        ):
            yield self._home + RETIRED_FILE
        yield from self._records.own

    def _doubt(self) -> str | None:
        folder, retired = self._settings.lessons, self._plan.retired
        deleted = sum(tombstone.reason == "deleted" for tombstone in retired.values())
        if deleted > (max(FEW_LESSONS, len(self._entries) / 2) if folder.is_dir() else 0):
            return (
                f"{deleted} of the published lessons vanished from {folder}; "
                "restore them, or sync with --prune to retire them for every agent"
            )
        was = {known.path: ref for ref, known in self._baseline.items() if ref in self._entries}
        for own in self._survey.shared:
            if own.ref not in self._entries and own.path in was:
                return (
                    f"{own.path} was published as {was[own.path]}, and would now be {own.ref}; "
                    "name the lessons folder that you named then, or sync with --prune"
                )
        return None

    def _consider_publishing(self, own: OwnLesson, renamed_from: Ref | None) -> None:
        ref = own.ref
        entry = self._entries.get(ref)
        self._check_readable(ref)
        changed = self._precedence.changed(ref, own.digest)
        if entry and entry.revision == own.lesson.revision and not changed:
            self._settle(own, entry.updated)
        elif reason := (
            self._index.config.revocation(ref.agent, own.lesson.revision)
            or self._precedence.against(own)
        ):
            self._plan.skipped.append(Skip(own.path, reason))
        else:
            self._publish(own, renamed_from)

    def _publish(self, own: OwnLesson, renamed_from: Ref | None) -> None:
        ref, plan = own.ref, self._plan
        entry, tombstone = self._entries.get(ref), self._tombstones.get(ref)
        earlier = self._published(ref) or (self._published(renamed_from) if renamed_from else None)
        metadata = self._snapshots.filled(metadata_for(own.lesson, ref, self._now, earlier), own)
        if tombstone and not entry:
            created, retired = map(datetime.fromisoformat, (tombstone.created, tombstone.retired))
            created = metadata.created if tombstone.renamed_to else created  # that one lives on
            metadata = replace(metadata, created=created, updated=time_after(retired, self._now))
        text = with_metadata(own.lesson, metadata).lesson.text
        updated = format_time(metadata.updated)
        if entry and earlier and text == earlier.lesson.text:
            self._settle(own, updated)
            return
        plan.files |= {problem.path: None for problem in self._problems if problem.ref == ref}
        plan.files[entry.path if entry else self._home + ref.file] = text
        plan.published.append(ref)
        self._expect(ref, BaselineEntry(own.path, own.digest, (own.lesson.revision,), updated))

    def _consider_retiring(
        self,
        ref: Ref,
        path: str,
        own: OwnLesson | None,
        reason: RetirementReason,
        new: Ref | None = None,
    ) -> None:
        digest = own.digest if own else GONE
        known = self._baseline.get(ref)
        if (entry := self._entries.get(ref)) is None:
            if stone := self._tombstones.get(ref):
                self._plan.after[ref] = BaselineEntry(
                    path, digest, (stone.revision,), stone.retired
                )
            elif known:
                self._plan.after[ref] = replace(known, path=path, digest=digest, commit="")
            return
        if not self._precedence.may_retire(entry, path, own):
            return
        for problem in self._problems:
            if problem.path == self._home + RETIRED_FILE:
                raise FormatError(
                    f"cannot be retired until {problem.path} is mended in the network "
                    f"({problem.reason})"
                )
        retired = format_time(time_after(datetime.fromisoformat(entry.updated), self._now))
        self._plan.retired[ref] = Tombstone(reason, entry.revision, entry.created, retired, new)
        self._plan.files[entry.path] = None
        self._expect(ref, BaselineEntry(path, digest, (entry.revision,), retired))

    def _write_tombstones(self) -> None:
        plan = self._plan
        kept = {ref: stone for ref, stone in self._tombstones.items() if ref not in plan.published}
        new = {self._survey.lessons[ref].lesson.revision: ref for ref in plan.published}
        for ref, stone in kept.items():
            # A move can take two syncs, as when the moved file was broken at the first.
            if stone.reason == "deleted" and stone.revision in new:
                kept[ref] = replace(stone, reason="renamed", renamed_to=new[stone.revision])
        if (tombstones := kept | plan.retired) != self._tombstones:
            plan.files[self._home + RETIRED_FILE] = dump_tombstones(tombstones)

    def _missing(self) -> list[Ref]:
        """Lessons with no file, which this machine had in this folder or was told to overwrite."""
        survey, settings = self._survey, self._settings
        skipped = {Path(skip.path) for skip in survey.skipped}
        had = [
            ref
            for ref, known in self._baseline.items()
            if ref.agent == self._agent
            and skipped.isdisjoint([Path(known.path), *Path(known.path).parents])
            and Path(os.path.normpath(settings.root / known.path)).is_relative_to(settings.lessons)
        ]
        return sorted({*had, *self._overwrite} - survey.lessons.keys() - survey.in_doubt)

    def _renames(self, missing: list[Ref]) -> dict[Ref, Ref]:
        """A missing lesson lives on in a file with its revision, or a new file with its title."""
        shared = self._survey.shared
        by_revision = {own.lesson.revision: own.ref for own in shared}
        by_title: dict[str, list[Ref]] = {}
        for own in shared:
            if own.ref not in self._entries:
                by_revision[own.lesson.revision] = own.ref
                by_title.setdefault(own.lesson.title, []).append(own.ref)
        renames = {}
        for entry in filter(None, map(self._entries.get, missing)):
            if entry.revision in by_revision:
                renames[entry.ref] = by_revision[entry.revision]
            elif len(namesakes := by_title.get(entry.title, [])) == 1:
                renames[entry.ref] = namesakes[0]
        return renames

    def _check_readable(self, ref: Ref) -> None:
        for problem in self._problems:
            if problem.ref == ref and ref not in self._overwrite:
                raise FormatError(
                    f"the network's {problem.path} cannot be read ({problem.reason}); "
                    f"to replace it, sync with --overwrite {ref}"
                )

    def _published(self, ref: Ref) -> Published | None:
        return next((read_published(parse_lesson(t)) for _, t in self._index.texts([ref])), None)

    def _settle(self, own: OwnLesson, updated: str) -> None:
        known = self._baseline.get(own.ref)
        commit = known.commit if known and known.updated == updated else ""
        self._plan.after[own.ref] = BaselineEntry(
            own.path, own.digest, (own.lesson.revision,), updated, commit
        )
        self._plan.unchanged.append(own.ref)

    def _expect(self, ref: Ref, outcome: BaselineEntry) -> None:
        """Until the push is confirmed, the network may hold the old revision or the new one."""
        entry = self._entries.get(ref)
        revisions = (*outcome.revisions, *([entry.revision] if entry else []))
        self._plan.before[ref] = BaselineEntry(outcome.path, UNCONFIRMED, revisions, "")
        self._plan.after[ref] = outcome
