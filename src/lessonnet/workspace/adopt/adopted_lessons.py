"""The adopted copies and the ledger's account of them. Every change to either is made here.

The files are the truth. A change writes the file first and the ledger after, and `reconcile`
enters whatever a crash, a person or git did to the files behind the ledger's back.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import write_atomically
from lessonnet.network.index import EvidenceSummary, NetworkIndex
from lessonnet.protocol.document import Document
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Stance
from lessonnet.trust.evidence import Evidence
from lessonnet.workspace.adopt.candidates import Candidate
from lessonnet.workspace.adopt.copies import (
    AdoptedCopy,
    DisableCause,
    adopted_refs,
    authored_text,
    copy_path,
    parse_copy,
    read_copy,
)
from lessonnet.workspace.adopt.seen import Seen
from lessonnet.workspace.ledger.stances import Stances
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.ledger.tally import KINDS, Tally
from lessonnet.workspace.lesson_files import read_text
from lessonnet.workspace.settings import Settings


class AdoptedLessons:
    def __init__(self, settings: Settings, index: NetworkIndex, *, dry_run: bool) -> None:
        self.settings = settings
        self.index = index
        self.dry_run = dry_run
        self.tally = Tally(settings, save=not dry_run)
        self.stances = Stances(self.tally, index, settings.member)
        self.gate: Callable[[Candidate], list[str]] = lambda candidate: []
        """What a benchmark has against a lesson that the policy is about to take."""
        self.copies: dict[Ref, AdoptedCopy] = {}
        self.broken: dict[Ref, FormatError] = {}
        self._events: list[dict[str, object]] = []
        self._seen = Seen(settings)
        for ref in sorted(adopted_refs(settings)):
            try:
                self.copies[ref] = read_copy(settings, ref)
            except FormatError as error:
                self.broken[ref] = error

    def install(self, ref: Ref, text: str, pristine: Lesson, reasons: Sequence[str]) -> None:
        """Write a copy of `pristine`, in place of any earlier one."""
        old, new = self.copies.get(ref), self._parse(ref, text)
        self._keep_base(pristine)
        self._write(new)
        if old and old.revision != new.revision and self.stances.holds(old.ref, old.revision):
            self._enter("released", old, ["a new revision replaced it"])
        if new.vouches:
            self._enter(new.stance, new, reasons)
        else:
            self._enter("released", new, [*reasons, "the copy is edited or disabled"])

    def disable(self, copy: AdoptedCopy, cause: DisableCause, reason: str) -> None:
        self._write(self._parse(copy.ref, copy.disabled(cause, reason)))
        self._enter("dropped" if cause == "dropped" else "released", copy, [reason])

    def keep(self, copy: AdoptedCopy, reason: str) -> None:
        """End a probation in the lesson's favour."""
        self._write(self._parse(copy.ref, copy.kept()))
        self._enter("automatic", copy, [reason])

    def release(self, copy: AdoptedCopy, reason: str) -> None:
        """Remove a copy, and unlike `drop` leave the policy free to take it on later evidence."""
        self._delete(copy.ref)
        self._enter("released", copy, [reason])

    def move(self, copy: AdoptedCopy, ref: Ref) -> AdoptedCopy:
        self._write(moved := self._parse(ref, copy.moved(ref)))
        self._delete(copy.ref)
        self._enter("released", copy, [f"renamed to {ref}"])
        if moved.vouches:
            self._enter(moved.stance, moved, [f"renamed from {copy.ref}"])
        return moved

    def drop(self, ref: Ref, revision: str, reason: str) -> None:
        source = self.copies[ref].source if ref in self.copies else self.settings.source
        self._delete(ref)
        self._enter_stance("dropped", ref, revision, source, [reason])

    def decline(self, ref: Ref, revision: str, reasons: list[str]) -> None:
        """Enter a decision against a lesson, unless it is the same as the last."""
        if not self.tally.has_declined(ref, revision, reasons):
            self.enter("decline", ref, revision, self.settings.source, reasons=reasons)

    def enter(self, kind: str, ref: str, revision: str, source: str, **facts: object) -> None:
        lesson = {"network": source, "ref": ref, "revision": revision}
        self._events.append({"kind": kind, "agent": self.settings.agent, **lesson, **facts})

    def evidence_of(self, copy: AdoptedCopy) -> Evidence:
        """For the revision that was adopted, which may no longer be the network's."""
        return self.index.evidence(copy.ref.agent, copy.revision, self._claim_of(copy))

    def evidence_summary_of(self, copy: AdoptedCopy) -> EvidenceSummary:
        return self.index.evidence_summary(copy.ref, copy.revision, self._claim_of(copy))

    def base_of(self, copy: AdoptedCopy) -> Document | None:
        """The text that was adopted, which the network may no longer have."""
        with suppress(FormatError):
            base = parse_lesson(read_text(self._base_path(copy.revision)))
            if base.revision == copy.revision:
                return base.document
        return None if copy.edited else authored_text(copy.lesson)

    def back_up(self, ref: Ref) -> list[str]:
        """Keep a copy that is about to be lost, if any of it is the adopter's own work."""
        path, copy = copy_path(self.settings, ref), self.copies.get(ref)
        base = self.base_of(copy) if copy else None
        if self.dry_run or not path.is_file():
            return []
        if copy and base and base.text == authored_text(copy.lesson).text:
            return []
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        backup = self.settings.state / "replaced" / f"{path.stem}.{digest}.md"
        backup.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, backup)
        return [self.settings.relative(backup)]

    def reconcile(self) -> None:
        vouched = {(c.ref.agent, c.revision) for c in self.copies.values() if c.vouches}
        had = {(c.ref, c.revision): c for c in self.copies.values()}
        for ref, revision in self._seen.copies.items():
            if (ref, revision) in had or ref in self.broken or (ref.agent, revision) in vouched:
                continue
            if ref in self.copies:
                self._release(ref, revision, self.copies[ref].source, "the copy was replaced")
            elif self.index.successor(
                ref, revision
            ) not in self.copies and not self.stances.dropped(ref):
                self.drop(ref, revision, "the copy was deleted")
        for copy in had.values():
            if not copy.edited and not self._base_path(copy.revision).exists():
                self._keep_base(copy.lesson)
            if self.settings.guest or self.stances.dropped_elsewhere(copy.ref, copy.revision):
                continue
            if copy.vouches and not self.stances.holds(copy.ref, copy.revision):
                self._enter(copy.stance, copy, ["it has a copy"])
            elif (copy.ref.agent, copy.revision) not in vouched:
                self._release(
                    copy.ref, copy.revision, copy.source, "the copy is edited or disabled"
                )

    def flush(self) -> None:
        if not self.dry_run:
            if Ledger(self.settings.state).current() in self.tally.damaged():
                Ledger(self.settings.state).abandon()
            Ledger(self.settings.state).append(self._events)
            self.tally.catch_up()
            kept = {ref: rev for ref, rev in self._seen.copies.items() if ref in self.broken}
            self._seen.save(kept | {ref: copy.revision for ref, copy in self.copies.items()})

    def _claim_of(self, copy: AdoptedCopy) -> float:
        entry = self.index.entry(self.index.successor(copy.ref, copy.revision))
        return entry.claim if entry and entry.revision == copy.revision else copy.claim

    def _release(self, ref: Ref, revision: str, source: str, reason: str) -> None:
        if self.stances.holds_here(ref, revision):
            self._enter_stance("released", ref, revision, source, [reason])

    def _enter(self, stance: Stance, copy: AdoptedCopy, reasons: Sequence[str]) -> None:
        self._enter_stance(stance, copy.ref, copy.revision, copy.source, reasons)

    def _enter_stance(
        self, stance: Stance, ref: Ref, revision: str, source: str, reasons: Sequence[str]
    ) -> None:
        facts: dict[str, object] = {"since": self.stances.take(stance, ref, revision)}
        if KINDS[stance] == "adopt":
            facts["automatic"] = stance == "automatic"
        self.enter(KINDS[stance], ref, revision, source, reasons=list(reasons), **facts)

    def _parse(self, ref: Ref, text: str) -> AdoptedCopy:
        path = copy_path(self.settings, ref)
        if not path.resolve().is_relative_to(self.settings.adopted.resolve()):
            where = self.settings.relative(path)
            raise FormatError(f"a symlink leads {where} elsewhere; remove the link")
        return parse_copy(text, ref, path)

    def _write(self, copy: AdoptedCopy) -> None:
        if not self.dry_run:
            write_atomically(copy.path, copy.lesson.text)
        self.copies[copy.ref] = copy
        self.broken.pop(copy.ref, None)

    def _delete(self, ref: Ref) -> None:
        self.copies.pop(ref, None)
        self.broken.pop(ref, None)
        path = copy_path(self.settings, ref)
        if not self.dry_run:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # stops at the first folder that is not empty
                for folder in path.parents[: ref.count("/")]:
                    folder.rmdir()

    def _base_path(self, revision: str) -> Path:
        # Not `.md`, so that no tool takes it for a lesson.
        return self.settings.state / "bases" / f"{revision}.txt"

    def _keep_base(self, lesson: Lesson) -> None:
        if not self.dry_run:
            write_atomically(self._base_path(lesson.revision), authored_text(lesson).text)


@contextmanager
def open_adopted_lessons(
    settings: Settings, index: NetworkIndex, *, dry_run: bool
) -> Iterator[AdoptedLessons]:
    """The caller holds the workspace's lock, unless this is a dry run."""
    holdings = AdoptedLessons(settings, index, dry_run=dry_run)
    holdings.reconcile()
    try:
        yield holdings
    finally:
        holdings.flush()
