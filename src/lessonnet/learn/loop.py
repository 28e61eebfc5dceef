"""The improvement loop. A cycle runs the benchmark, reflects, makes one edit and runs it again.

The verdict goes into the ledger before a revert is made. So after a kill, an edit at the branch's
tip that the ledger does not call kept is simply reverted.
"""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from statistics import fmean
from typing import Any, Literal, TypeAlias

from lessonnet.errors import FormatError, LessonnetError, UsageError
from lessonnet.files import locked
from lessonnet.learn.bench import Arm, Bench, active_lessons, seed_from
from lessonnet.learn.bench_output import CaseReport
from lessonnet.learn.edits import Bounds, Edit
from lessonnet.learn.options import settings_for_loop
from lessonnet.learn.reflection import Reflection
from lessonnet.learn.worktrees import Worktrees, users_head
from lessonnet.models.environment import model_variables
from lessonnet.models.settings import Tier
from lessonnet.trust.proof import SCORE, Proof
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.layers import workspace_key
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.root import local_folder
from lessonnet.workspace.settings import Settings

_POLL_SECONDS = 1.0

CycleResult = Literal["kept", "reverted", "idle", "interrupted"]
_History: TypeAlias = Sequence[Mapping[str, Any]]
"""The ledger's entries for earlier cycles, oldest first."""


@dataclass(frozen=True)
class Cycle:
    """What one cycle of the loop did."""

    cycle: str
    """The cycle's id, which is also in its commit's trailer."""
    result: CycleResult
    reason: str
    branch: str
    summary: str = ""
    """What the edit was, if one was tried."""
    commit: str | None = None
    gain: float | None = None
    """The change in the mean score of the cases that are not held out."""
    held_out_gain: float | None = None
    """The change in the mean score of cases that reflection never saw."""
    held_out: list[str] = field(default_factory=list)


class Loop:
    """The loop of one workspace. `options` stand in for the settings under [prove] and [loop]."""

    def __init__(
        self, settings: Settings, options: Mapping[str, object], warn: Callable[[str], None]
    ) -> None:
        self._prove_settings, self._loop_settings = settings_for_loop(settings, options)
        if settings.workdir not in settings.lessons.parents:
            raise UsageError("the loop needs the lessons in a folder inside the workspace")
        self._settings = settings
        self._warn = warn
        self._branch = self._loop_settings.branch
        self._lessons_folder = settings.lessons.relative_to(settings.workdir).as_posix()
        # A person's ledger and state serve the loops of all their projects.
        self._project = workspace_key(settings.project) if settings.project else None
        self._ledger = Ledger(settings.state)

    def watch(self) -> Iterator[Cycle]:
        """Yield cycles without end. One that fails is reported, and the next comes in its turn."""
        while True:
            head = users_head(self._settings.workdir)
            try:
                yield self.cycle()
            except UsageError:
                raise
            except LessonnetError as error:
                self._warn(str(error))
            self._wait_for_next_cycle(head)

    def cycle(self) -> Cycle:
        """Try one edit, and keep it only if the benchmark shows that it helps."""
        cycle_id = os.urandom(6).hex()
        folder = local_folder(self._settings.root) / "loop" / (self._project or "")
        bench = self._bench("loop", seed=seed_from(cycle_id))
        with locked(folder / "lock"):
            trees = Worktrees(self._settings.workdir, folder, self._branch)
            try:
                trees.open()
                cycles = entries_of(self._ledger, "cycle")
                history = [entry for entry in cycles if entry.get("project") == self._project]
                self._recover(trees, history)
                trees.catch_up()
                return self._improve(cycle_id, trees, bench, history)
            finally:
                trees.close()

    def _wait_for_next_cycle(self, head: str) -> None:
        """Sleep until the interval is over, or the user's checkout moves on from `head`."""
        due = time.monotonic() + self._loop_settings.interval
        while True:
            seconds_left = due - time.monotonic()
            if seconds_left <= 0 or users_head(self._settings.workdir) != head:
                return
            time.sleep(min(seconds_left, _POLL_SECONDS))

    def _recover(self, trees: Worktrees, history: _History) -> None:
        """Revert the edit at the branch's tip, if a killed cycle left it there unkept."""
        last_id = trees.last_cycle()
        if last_id is None:
            return
        entries = {entry["cycle"]: entry for entry in history}
        if last_id not in entries:
            reason = "it was stopped before its verdict"
            self._record(Cycle(last_id, "interrupted", reason, self._branch))
            trees.revert("its cycle was stopped before the verdict")
        elif entries[last_id]["result"] != "kept":
            trees.revert(entries[last_id]["reason"])

    def _improve(self, cycle_id: str, trees: Worktrees, bench: Bench, history: _History) -> Cycle:
        """Find the failing cases, commit an edit for them, and keep or revert it."""
        before = self._arm_before(trees)
        try:
            bench.run([before], repeats=1)
        except FormatError as error:
            self._record(Cycle(cycle_id, "idle", scrub(str(error)), self._branch))
            raise
        held_out = _held_out_cases(list(before.reports), self._loop_settings.hold_out)
        failing = _failing_cases(before.reports, held_out)
        if not failing:
            return self._idle(cycle_id, "no case fails, but for any that are held out", held_out)
        edit = self._next_edit(trees, failing, history)
        if edit is None:
            return self._idle(cycle_id, "there is no edit left to try", held_out)

        commit = trees.commit(edit, cycle_id)
        proof = bench.compare(before, self._arm_after(trees), held_out)
        held_out_proof = proof
        if proof.kept and held_out and "final" in self._settings.models:
            # The final model measures the held-out gain, and may veto the edit.
            held_out_proof = self._bench("final").compare(
                self._arm_before(trees), self._arm_after(trees), held_out
            )
            if held_out_proof.verdict in ("regressed", "failed"):
                proof = held_out_proof

        cycle = Cycle(
            cycle=cycle_id,
            result="kept" if proof.kept else "reverted",
            reason=scrub(proof.reason),
            branch=self._branch,
            summary=edit.summary,
            commit=commit,
            gain=_mean_gain(proof, set(before.reports) - set(held_out)),
            held_out_gain=_mean_gain(held_out_proof, set(held_out)),
            held_out=held_out,
        )
        if _deserves_another_try(edit, proof, history):
            self._record(cycle)
        else:
            self._record(cycle, tried_digest=edit.digest)
        if not proof.kept:
            trees.revert(cycle.reason)
        return cycle

    def _next_edit(
        self, trees: Worktrees, failing: Sequence[CaseReport], history: _History
    ) -> Edit | None:
        """Return the first proposed edit that is in bounds and has not been tried."""
        bounds = self._bounds(trees)
        tried_digests = {entry["edit"] for entry in history}
        rejected = [entry["summary"] for entry in history if entry["result"] == "reverted"]
        for edit in Reflection(self._settings, bounds, self._warn).edits(failing, rejected):
            try:
                if edit.old != edit.new and edit.digest not in tried_digests:
                    bounds.check(edit)
                    return edit
            except FormatError as error:
                self._warn(f"passed over an edit: {error}")
        return None

    def _bounds(self, trees: Worktrees) -> Bounds:
        editable = [PurePosixPath(path).as_posix() for path in self._loop_settings.editable]
        bounds = Bounds(root=trees.after, lessons=self._lessons_folder, editable=editable)
        for path in editable:
            if not bounds.allows(path):
                raise UsageError(f"{path} cannot be `editable`; list plain files of the workspace")
        return bounds

    def _bench(self, tier: Tier, *, seed: int = 0) -> Bench:
        return Bench(self._prove_settings, model_variables(self._settings.models, tier), seed=seed)

    def _arm_before(self, trees: Worktrees) -> Arm:
        lessons = active_lessons(trees.before / self._lessons_folder)
        return Arm("before the edit", trees.before, lessons)

    def _arm_after(self, trees: Worktrees) -> Arm:
        lessons = active_lessons(trees.after / self._lessons_folder)
        return Arm("after the edit", trees.after, lessons)

    def _idle(self, cycle_id: str, reason: str, held_out: list[str]) -> Cycle:
        """Record and return a cycle that tried no edit."""
        cycle = Cycle(cycle_id, "idle", reason, self._branch, held_out=held_out)
        self._record(cycle)
        return cycle

    def _record(self, cycle: Cycle, *, tried_digest: str | None = None) -> None:
        """Enter a cycle in the ledger. An edit whose digest is entered is never tried again."""
        entry = {"kind": "cycle", "agent": self._settings.agent, "edit": tried_digest}
        if self._project:
            entry["project"] = self._project
        self._ledger.append([entry | vars(cycle) | {"held_out": len(cycle.held_out)}])


def _held_out_cases(cases: Sequence[str], share: float) -> list[str]:
    """Choose cases to hold out, by the hash of their names so that every cycle has the same."""
    ranked = sorted(cases, key=lambda case: hashlib.sha256(case.encode(errors="replace")).digest())
    return sorted(ranked[: int(share * len(cases))])


def _failing_cases(reports: Mapping[str, CaseReport], held_out: Sequence[str]) -> list[CaseReport]:
    """Return the cases short of a full score that are not held out, worst first."""
    failing = [
        report for case, report in reports.items() if case not in held_out and report[SCORE] < 1
    ]
    return sorted(failing, key=lambda report: report[SCORE])


def _deserves_another_try(edit: Edit, proof: Proof, history: _History) -> bool:
    """Return whether to try an edit once more: a benchmark that failed may only have been down."""
    is_first_try = all(entry["summary"] != edit.summary for entry in history)
    return proof.verdict == "failed" and is_first_try


def _mean_gain(proof: Proof, case_names: set[str]) -> float | None:
    """Return the change in the mean score of some cases, or None if the proof has none of them."""
    gains = [
        case.after - case.before
        for case in proof.cases
        if case.metric == SCORE and case.case in case_names
    ]
    return round(fmean(gains), 4) if gains else None
