"""Running a benchmark command on two sets of lessons, as often as its noise calls for."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, UsageError
from lessonnet.learn.executors import DaskCluster, Executor, Job, LocalProcesses
from lessonnet.learn.model import Tier, variables
from lessonnet.processes import CommandResult
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import is_lesson_file
from lessonnet.trust import proof
from lessonnet.trust.proof import SCORE, Proof, Scores
from lessonnet.trust.secrets import redact
from lessonnet.workspace.lesson_files import read_text, walk
from lessonnet.workspace.settings import Settings

_COSTS = re.compile(
    r"cost|tokens|duration|seconds|latency|error|fail|hallucinat|false_|^time|_ms$|steps|turns"
    r"|retries|calls|loss|violation"
)
_NO_METRICS = ("case", "seed", "repeat", "id", "index")


class BenchError(FormatError):
    """A run gave no full result, which is never a pass."""


@dataclass
class Arm:
    name: str
    cwd: Path
    lessons: Mapping[str, str]
    runs: list[Scores] = field(default_factory=list)
    lines: dict[str, dict[str, Any]] = field(default_factory=dict)
    """All that the last run said of each case."""


class Bench:
    def __init__(
        self, settings: Settings, tier: Tier, overrides: Mapping[str, Any], seed: int = 0
    ) -> None:
        """`overrides` stand in for the settings under [prove]."""
        self._terms = terms = settings.prove._replace(
            **{k: v for k, v in overrides.items() if v is not None and k in settings.prove._fields}
        )
        if not terms.bench:
            raise UsageError("name the benchmark with --bench CMD, or as `bench` under [prove]")
        self._command = terms.bench
        self._variables, self._seed = variables(settings, tier), seed
        self._executor: Executor = (
            DaskCluster(terms.scheduler)
            if terms.scheduler is not None
            else LocalProcesses(terms.jobs)
        )

    def compare(self, before: Arm, after: Arm, held_out: Collection[str] = ()) -> Proof:
        try:
            self.run([before, after], 1)
            self.run([before, after], proof.first_repeats(len(before.lines)))
            if proof.is_noisy(before.runs) or proof.is_noisy(after.runs):
                self.run([before, after], self._terms.repeats or proof.REPEATS)
        except BenchError as error:
            return proof.failed(str(error))
        metrics = {metric for _, metric in before.runs[0]}
        costs = [*self._terms.lower_is_better, *filter(_COSTS.search, metrics)]
        return proof.decide(before.runs, after.runs, set(costs) - {SCORE}, held_out)

    def run(self, arms: Sequence[Arm], repeats: int) -> None:
        """Bring each arm up to so many runs. The arms take turns, so that drift hits both."""
        due = [
            (arm, repeat) for repeat in range(repeats) for arm in arms if repeat >= len(arm.runs)
        ]
        timeout = self._terms.timeout
        jobs = [
            Job(
                self._command,
                arm.cwd,
                timeout,
                self._variables | {"LESSONNET_SEED": str(self._seed + repeat)},
                arm.lessons,
            )
            for arm, repeat in due
        ]
        for (arm, _), done in zip(due, self._executor.run(jobs) if jobs else [], strict=True):
            try:
                arm.lines = _lines(done)
                arm.runs.append(
                    {
                        (case, metric): value
                        for case, line in arm.lines.items()
                        for metric, value in _metrics(line).items()
                    }
                )
            except FormatError as error:
                raise BenchError(f"the benchmark failed {arm.name}: {redact(str(error))}") from None


def active_lessons(folder: Path) -> dict[str, str]:
    lessons = {}
    for file in walk(folder):
        if is_lesson_file(file.name) and not file.is_symlink():
            with suppress(FormatError):
                if parse_lesson(text := read_text(file)).active:
                    lessons[file.relative_to(folder).as_posix()] = text
    return lessons


def _lines(done: CommandResult) -> dict[str, dict[str, Any]]:
    """Other output is passed over."""
    if done.code != 0:
        raise FormatError(done.failure_message)
    lines = {}
    for text in done.output.split("\n"):
        if not text.lstrip().startswith("{") or '"case"' not in text:
            continue
        try:
            line = json.loads(text)
        except (ValueError, RecursionError):
            raise FormatError(f"this is not JSON: {text[:80]}") from None
        if "case" not in line:
            continue
        case, score = str(line["case"])[:200], line.get(SCORE)
        if case in lines:
            raise FormatError(f"the case {case} is reported twice")
        if not isinstance(score, int | float) or not 0 <= score <= 1:
            raise FormatError(f"the case {case} has no `score` from 0 to 1")
        lines[case] = line
    if not lines:
        raise FormatError('it printed no line such as {"case": "name", "score": 1.0}')
    return lines


def _metrics(line: dict[str, Any]) -> dict[str, float]:
    nested = line["metrics"] if isinstance(line.get("metrics"), dict) else {}
    found = {
        name: value
        for name, value in (nested | line).items()
        if isinstance(value, int | float) and name not in _NO_METRICS
    }
    for name, value in found.items():
        if not abs(value) < 1e100:
            raise FormatError(f"the {name} of the case {line['case']} is no finite number")
    return {name: float(value) for name, value in found.items()}
