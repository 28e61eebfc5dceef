"""Running a benchmark command on two sets of lessons, as often as its noise calls for."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import FormatError, UsageError
from lessonnet.learn.bench_output import CaseReport, parse_reports, scores_of
from lessonnet.learn.costs import is_cost
from lessonnet.learn.executors import Job, executor_for
from lessonnet.processes import CommandResult
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import is_lesson_file
from lessonnet.trust import proof
from lessonnet.trust.proof import Proof, Scores
from lessonnet.trust.secrets import redact
from lessonnet.workspace.lesson_files import read_lesson_text, walk
from lessonnet.workspace.proof_settings import ProveSettings

_SEED_HEX_DIGITS = 6


class BenchError(FormatError):
    """A run gave no full result, which is never a pass."""


@dataclass
class Arm:
    """One side of a comparison: a set of lessons, and how the benchmark has done with them."""

    name: str
    """What a message calls it, such as "with the lesson"."""
    cwd: Path
    lessons: Mapping[str, str]
    """The text of each lesson, by its path among the lessons."""
    runs: list[Scores] = field(default_factory=list)
    reports: dict[str, CaseReport] = field(default_factory=dict)
    """All that the last run said of each case."""

    def add_run(self, result: CommandResult) -> None:
        """Take in what one run printed, or raise `BenchError` if that is no full result."""
        try:
            self.reports = parse_reports(result)
            self.runs.append(scores_of(self.reports))
        except FormatError as error:
            raise BenchError(f"the benchmark failed {self.name}: {redact(str(error))}") from None


class Bench:
    """The operator's benchmark, ready to run.

    Every run gets `variables` in its environment. An arm's first run has the seed `seed` and each
    later run has the next number, so the runs of two arms are paired.
    """

    def __init__(
        self, settings: ProveSettings, variables: Mapping[str, str], *, seed: int = 0
    ) -> None:
        if not settings.bench:
            raise UsageError("name the benchmark with --bench CMD, or as `bench` under [prove]")
        self._settings = settings
        self._command = settings.bench
        self._variables = variables
        self._seed = seed
        self._executor = executor_for(settings)

    def compare(self, before: Arm, after: Arm, held_out: Collection[str] = ()) -> Proof:
        """Run both arms as often as it takes, and decide whether `after` is the better."""
        arms = [before, after]
        try:
            self.run(arms, repeats=1)
            self.run(arms, repeats=proof.first_repeats(len(before.reports)))
            if proof.is_noisy(before.runs) or proof.is_noisy(after.runs):
                self.run(arms, repeats=self._settings.repeats or proof.REPEATS)
        except BenchError as error:
            return proof.failed(str(error))
        costs = {metric for _, metric in before.runs[0] if is_cost(metric, self._settings)}
        return proof.decide(before.runs, after.runs, lower_is_better=costs, held_out=held_out)

    def run(self, arms: Sequence[Arm], *, repeats: int) -> None:
        """Bring each arm up to so many runs. The arms take turns, so that drift hits both."""
        jobs = []
        arm_of_each_job = []
        for repeat in range(repeats):
            for arm in arms:
                if repeat >= len(arm.runs):
                    jobs.append(self._job(arm, repeat))
                    arm_of_each_job.append(arm)
        if not jobs:
            return
        for arm, result in zip(arm_of_each_job, self._executor.run(jobs), strict=True):
            arm.add_run(result)

    def _job(self, arm: Arm, repeat: int) -> Job:
        return Job(
            command=self._command,
            cwd=arm.cwd,
            timeout=self._settings.timeout,
            variables={**self._variables, "LESSONNET_SEED": str(self._seed + repeat)},
            lessons=arm.lessons,
        )


def seed_from(hex_id: str) -> int:
    """Return the first seed for the runs about a revision or a cycle."""
    return int(hex_id[:_SEED_HEX_DIGITS], 16)


def active_lessons(folder: Path) -> dict[str, str]:
    """Return the text of each active lesson under a folder, by its path there."""
    lessons = {}
    for file in walk(folder):
        if not is_lesson_file(file.name) or file.is_symlink():
            continue
        with suppress(FormatError):
            text = read_lesson_text(file)
            if parse_lesson(text).active:
                lessons[file.relative_to(folder).as_posix()] = text
    return lessons
