"""Where a benchmark's runs take place."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from lessonnet.errors import LessonnetError, UnreachableError, UsageError
from lessonnet.processes import CommandResult, run_shell
from lessonnet.recall.store import UNDER_TEST

CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Job:
    command: str
    cwd: Path
    timeout: float
    variables: Mapping[str, str]
    lessons: Mapping[str, str]
    """Their texts travel with the job, so a worker needs no shared folder for them."""


def execute(job: Job) -> CommandResult:
    """Each run has a copy of the lessons to itself, and may do what it likes with it."""
    with TemporaryDirectory(prefix="lessonnet-", ignore_cleanup_errors=True) as folder:
        for name, text in job.lessons.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(text.encode())
        return run_shell(job.command, job.cwd, job.timeout, {**job.variables, UNDER_TEST: folder})


class Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> list[CommandResult]: ...


@dataclass(frozen=True)
class LocalProcesses:
    at_once: int

    def run(self, jobs: Sequence[Job]) -> list[CommandResult]:
        if self.at_once == 1:  # in this thread, so that Ctrl-C ends the run
            return [execute(job) for job in jobs]
        with ThreadPoolExecutor(self.at_once) as pool:
            return list(pool.map(execute, jobs))


@dataclass(frozen=True)
class DaskCluster:
    scheduler: str

    def run(self, jobs: Sequence[Job]) -> list[CommandResult]:
        try:
            distributed = import_module("distributed")
        except ImportError:
            raise UsageError("--scheduler needs Dask; install lessonnet[dask]") from None
        try:
            client = distributed.Client(
                self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise UnreachableError(
                f"cannot reach the scheduler {self.scheduler}: {error}"
            ) from None
        with client:
            try:
                client.wait_for_workers(1, timeout=CONNECT_SECONDS)
                return list(client.gather(client.map(execute, jobs, pure=False)))
            except (OSError, distributed.KilledWorker, distributed.CancelledError) as error:
                raise LessonnetError(f"the cluster could not run the benchmark: {error}") from None
