"""Run, reflect, edit, run again: one cycle of the loop.

The verdict goes into the ledger before a revert is made. So after a kill, an edit at the branch's
tip that the ledger does not call kept is simply reverted.
"""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from statistics import fmean
from typing import Any, Literal

from lessonnet.errors import FormatError, LessonnetError, UsageError
from lessonnet.files import locked
from lessonnet.learn.bench import Arm, Bench, active_lessons
from lessonnet.learn.edits import Bounds, Edit
from lessonnet.learn.reflection import Reflection
from lessonnet.learn.worktrees import Worktrees, users_head
from lessonnet.trust.proof import SCORE, Proof
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.root import local_folder
from lessonnet.workspace.settings import Settings

_POLL_SECONDS = 1.0

Result = Literal["kept", "reverted", "idle", "interrupted"]


@dataclass(frozen=True)
class Cycle:
    cycle: str
    result: Result
    reason: str
    branch: str
    summary: str = ""
    commit: str | None = None
    gain: float | None = None
    held_out_gain: float | None = None
    """The change in the mean score of cases that reflection never saw."""
    held_out: list[str] = field(default_factory=list)


class Loop:
    def __init__(
        self, settings: Settings, overrides: Mapping[str, Any], warn: Callable[[str], None]
    ) -> None:
        """`overrides` stand in for the settings under [prove] and [loop]."""
        self._settings, self._overrides, self._warn = settings, overrides, warn
        self._terms = settings.loop._replace(
            **{k: v for k, v in overrides.items() if v is not None and k in settings.loop._fields}
        )
        self._branch = self._terms.branch
        if not settings.lessons.is_relative_to(settings.root) or settings.lessons == settings.root:
            raise UsageError("the loop needs the lessons in a folder inside the workspace")
        self._lessons = settings.relative(settings.lessons)

    def watch(self) -> Iterator[Cycle]:
        """A cycle that fails is reported, and the next is tried in its turn."""
        while True:
            head = users_head(self._settings.root)
            try:
                yield self.cycle()
            except UsageError:
                raise
            except LessonnetError as error:
                self._warn(str(error))
            due = time.monotonic() + self._terms.interval
            while (left := due - time.monotonic()) > 0 and users_head(self._settings.root) == head:
                time.sleep(min(left, _POLL_SECONDS))

    def cycle(self) -> Cycle:
        name, folder = os.urandom(6).hex(), local_folder(self._settings.root) / "loop"
        bench = Bench(self._settings, "loop", self._overrides, seed=int(name[:6], 16))
        with locked(folder / "lock"):
            trees = Worktrees(self._settings.root, folder, self._branch)
            try:
                trees.open()
                past = entries_of(Ledger(self._settings.state), "cycle")
                self._recover(trees, past)
                trees.catch_up()
                return self._improve(name, trees, bench, past)
            finally:
                trees.close()

    def _recover(self, trees: Worktrees, past: list[dict[str, Any]]) -> None:
        entries = {entry["cycle"]: entry for entry in past}
        if (last := trees.last_cycle()) is None:
            return
        if last not in entries:
            self._log(Cycle(last, "interrupted", "it was stopped before its verdict", self._branch))
            trees.revert("its cycle was stopped before the verdict")
        elif entries[last]["result"] != "kept":
            trees.revert(entries[last]["reason"])

    def _improve(
        self, name: str, trees: Worktrees, bench: Bench, past: list[dict[str, Any]]
    ) -> Cycle:
        before = self._arm("before the edit", trees.before)
        try:
            bench.run([before], 1)
        except FormatError as error:
            self._log(Cycle(name, "idle", scrub(str(error)), self._branch))
            raise
        held_out = _held_out(list(before.lines), self._terms.hold_out)
        failing = [
            it for case, it in before.lines.items() if case not in held_out and it[SCORE] < 1
        ]
        failing.sort(key=lambda line: line[SCORE])
        if not (edit := self._next_edit(trees, failing, past) if failing else None):
            reason = (
                "there is no edit left to try"
                if failing
                else "no case fails, but for any that are held out"
            )
            return self._log(Cycle(name, "idle", reason, self._branch, held_out=held_out))
        commit = trees.commit(edit, name)
        proof = bench.compare(before, self._arm("after the edit", trees.after), held_out)
        final = proof
        if proof.kept and held_out and "final" in self._settings.models:
            arms = (
                self._arm("before the edit", trees.before),
                self._arm("after the edit", trees.after),
            )
            final = Bench(self._settings, "final", self._overrides).compare(*arms, held_out)
            proof = final if final.verdict in ("regressed", "failed") else proof
        cycle = Cycle(
            cycle=name,
            result="kept" if proof.kept else "reverted",
            reason=scrub(proof.reason),
            branch=self._branch,
            summary=edit.summary,
            commit=commit,
            gain=_gain(proof, set(before.lines) - set(held_out)),
            held_out_gain=_gain(final, set(held_out)),
            held_out=held_out,
        )
        # A benchmark that failed may only have been down, so its edit gets one more try.
        is_first_try = all(entry["summary"] != edit.summary for entry in past)
        self._log(cycle, None if proof.verdict == "failed" and is_first_try else edit)
        if not proof.kept:
            trees.revert(cycle.reason)
        return cycle

    def _next_edit(
        self, trees: Worktrees, failing: list[dict[str, Any]], past: list[dict[str, Any]]
    ) -> Edit | None:
        listed = [PurePosixPath(path).as_posix() for path in self._terms.editable]
        bounds = Bounds(trees.after, self._lessons, listed)
        for path in listed:
            if not bounds.allows(path):
                raise UsageError(f"{path} cannot be `editable`; list plain files of the workspace")
        tried = {entry["edit"] for entry in past}
        rejected = [entry["summary"] for entry in past if entry["result"] == "reverted"]
        for edit in Reflection(self._settings, bounds, self._warn).edits(failing, rejected):
            try:
                if edit.old != edit.new and edit.digest not in tried:
                    bounds.check(edit)
                    return edit
            except FormatError as error:
                self._warn(f"passed over an edit: {error}")
        return None

    def _arm(self, name: str, root: Path) -> Arm:
        return Arm(name, root, active_lessons(root / self._lessons))

    def _log(self, cycle: Cycle, edit: Edit | None = None) -> Cycle:
        entry = {"kind": "cycle", "agent": self._settings.agent, "edit": edit and edit.digest}
        Ledger(self._settings.state).append(
            [entry | vars(cycle) | {"held_out": len(cycle.held_out)}]
        )
        return cycle


def _held_out(cases: list[str], share: float) -> list[str]:
    """By the hash of their names, so that every cycle holds out the same."""
    ranked = sorted(cases, key=lambda case: hashlib.sha256(case.encode(errors="replace")).digest())
    return sorted(ranked[: int(share * len(cases))])


def _gain(proof: Proof, cases: set[str]) -> float | None:
    gains = [it.after - it.before for it in proof.cases if it.metric == SCORE and it.case in cases]
    return round(fmean(gains), 4) if gains else None
