"""Showing lessons to an agent, and learning how that went."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lessonnet.api.base import Base, operation
from lessonnet.errors import DamagedCacheError, UsageError
from lessonnet.processes import run_shell
from lessonnet.recall.choice import Query
from lessonnet.recall.outcome import Outcome, forget_old_runs, qualified, record_outcome
from lessonnet.recall.prune import PruneResult, archive_own, disable_copies, harmful
from lessonnet.recall.recall import recall
from lessonnet.recall.store import UNDER_TEST, Store
from lessonnet.recall.text import tokens
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.root import NO_WORKSPACE, SETTINGS_FILE

_CANNOT_RUN = 126
"""From here up, a shell's exit codes say that the command was not found or was killed."""


@dataclass(frozen=True)
class Recalled:
    path: str
    ref: str
    confidence: float
    score: float


@dataclass(frozen=True)
class Recall:
    lessons: list[Recalled]
    text: str
    tokens: int


class Recalling(Base):
    @operation
    def recall(
        self,
        text: str,
        *,
        session: str | None = None,
        role: str | None = None,
        task_type: str | None = None,
        tools: Iterable[str] = (),
        budget: int | None = None,
    ) -> Recall:
        """The active lessons for a prompt, a command or an error, best first.

        With a `session`, none repeats, some may be withheld for a trial, and both are recorded.
        """
        self._require_workspace()
        query = Query(text, "", tuple(tools), role, task_type, budget)
        found = recall(self._store, query, session)
        lessons = [
            Recalled(it.path, qualified(it.network, it.ref), it.confidence, it.score)
            for it in found.matches
        ]
        return Recall(lessons, found.text, tokens(found.text))

    @operation
    def outcome(
        self,
        session: str,
        success: bool | None = None,
        *,
        role: str | None = None,
        task_type: str | None = None,
        model: str | None = None,
        cost: float | None = None,
        tokens: int | None = None,
        duration: float | None = None,
    ) -> Outcome:
        """Record how a run ended. With no `success`, the settings' `check` command decides."""
        settings = self._default.settings
        self._require_workspace()
        success = self._check() if success is None else success
        if success is None or self._store.under_test:
            return Outcome(success, recorded=False)
        facts = {"role": role, "task_type": task_type, "model": model}
        costs = {"cost": cost, "tokens": tokens, "duration": duration}
        result = record_outcome(settings, session, success, facts | costs)
        Tally(settings, save=True, hurried=True)
        self._warm()
        return result

    @operation
    def prune(self, *, dry_run: bool = False) -> PruneResult:
        """Archive the lessons that are shown to harm, each with the reason."""
        settings = self._default.settings
        with settings.lock():
            Tally(settings, save=True)
            if not dry_run:
                forget_old_runs(settings)
        lessons = harmful(self._store)
        for link in () if dry_run else self._all:
            link.tend(partial(disable_copies, lessons), dry_run=False)
        for lesson in () if dry_run else lessons:
            archive_own(self.root / lesson.path, lesson.reason)
        return PruneResult(lessons)

    @property
    def _store(self) -> Store:
        return Store(self.root, *self._overrides)

    def _require_workspace(self) -> None:
        settings = self._default.settings
        signs = (settings.state, settings.lessons, self.root / SETTINGS_FILE)
        if not (any(map(Path.exists, signs)) or os.environ.get(UNDER_TEST)):
            raise UsageError(NO_WORKSPACE)

    def _warm(self) -> None:
        """Spare the next prompt the work of taking in new evidence."""
        if (store := self._store).path.exists():
            with suppress(DamagedCacheError), store.fresh():
                pass

    def _check(self) -> bool | None:
        hooks = self._default.settings.hooks
        if hooks.check is None:
            raise UsageError("pass --success or --failure, or set `check` under [hooks]")
        done = run_shell(hooks.check, self.root, hooks.check_timeout)
        if done.code is None or not 0 <= done.code < _CANNOT_RUN:
            self._warn(f"the check gave no result, as {done.failure_message}")
            return None
        return done.code == 0
