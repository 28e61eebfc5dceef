"""Taking challenges: starting one, grading it, and having a solver do both."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import write_atomically
from lessonnet.fleet.challenges import Bootcamp, Challenge
from lessonnet.fleet.junit import Suite
from lessonnet.fleet.mining import outline
from lessonnet.fleet.sandbox import STATEMENT, make_repository, sandbox, ticket_of
from lessonnet.processes import run_shell
from lessonnet.protocol.digests import sha256_of
from lessonnet.recall.store import UNDER_TEST
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.settings import DEFAULT_AGENT, Settings

SOLVER_SECONDS = 1800


@dataclass(frozen=True)
class Grade:
    challenge: str
    commit: str
    passed: bool
    unmet: list[str]


class Training:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.bootcamp = Bootcamp(settings.root)
        self._is_benchmark = bool(os.environ.get(UNDER_TEST))
        """A run that `prove` makes is no credit to the agent, and leaves no trace."""

    def start(self, challenge: Challenge, folder: Path) -> None:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty; name a new folder")
        with sandbox(self.bootcamp.repository(challenge)) as box:
            box.check_out(box.mixed(challenge.parent, challenge.commit), folder.resolve())
        make_repository(folder, _ticket(challenge))
        write_atomically(folder / STATEMENT, challenge.text)

    def grade(self, challenge: Challenge, folder: Path) -> Grade:
        if ticket_of(folder) != _ticket(challenge):
            made_for = [
                it.name for it in self.bootcamp.require() if _ticket(it) == ticket_of(folder)
            ]
            cause = f"is for {made_for[0]}" if made_for else "was not made by `bootcamp start`"
            raise UsageError(f"{folder} {cause}")
        return self._grade(challenge, folder)

    def _grade(self, challenge: Challenge, folder: Path) -> Grade:
        repository = self.bootcamp.repository(challenge)
        with sandbox(repository) as box:
            start = box.mixed(challenge.parent, challenge.commit)
            answer = box.mixed(box.tree_in(folder.resolve(), start), start)
            shape = outline(box, answer, challenge.files)
            unmet = [str(check) for check in challenge.checks if not shape.holds(check)]
            try:
                with box.holding(answer) as tree:
                    passed = Suite(challenge.test, repository).run(tree).passed
                unmet += (
                    it for it in challenge.fail_to_pass + challenge.pass_to_pass if it not in passed
                )
            except FormatError as error:
                unmet.append(str(error))
            patch = box.diff(start, answer)
        if not self._is_benchmark:
            if not unmet:
                file = self.bootcamp.solution(challenge, self._settings.agent or DEFAULT_AGENT)
                write_atomically(file, patch)
            self._enter("grade", challenge=challenge.commit, passed=not unmet)
        return Grade(challenge.name, challenge.commit, not unmet, unmet)

    def solve(self, challenge: Challenge, solver: str, timeout: float | None) -> Grade:
        """The solver gets the statement on standard input, in the work tree."""
        with TemporaryDirectory(prefix="challenge-", ignore_cleanup_errors=True) as scratch:
            self.start(challenge, folder := Path(scratch))
            variables = {"LESSONNET_CHALLENGE": challenge.name}
            done = run_shell(solver, folder, timeout or SOLVER_SECONDS, variables, challenge.text)
            if done.code in (126, 127):
                raise UsageError(f"the solver cannot be run, as {done.failure_message}")
            return self._grade(challenge, folder)

    def solve_all(self, solver: str, timeout: float | None) -> Iterator[Grade]:
        passes = []
        for challenge in self.bootcamp.require():
            yield (grade := self.solve(challenge, solver, timeout))
            passes.append(grade.passed)
        if not self._is_benchmark:
            self._enter("bootcamp", passed=sum(passes), of=len(passes))

    def swe_bench(self, challenge: Challenge) -> dict[str, str]:
        repository = self.bootcamp.repository(challenge)
        with sandbox(repository) as box:
            start = box.mixed(challenge.parent, challenge.commit)
            patch, tests = box.diff(start, challenge.commit), box.diff(challenge.parent, start)
        return {
            "instance_id": f"{repository.name}-{challenge.commit[:10]}",
            "repo": repository.name,
            "base_commit": challenge.parent,
            "environment_setup_commit": challenge.parent,
            "problem_statement": challenge.text,
            "hints_text": "",
            "version": "",
            "patch": patch.decode(errors="replace"),
            "test_patch": tests.decode(errors="replace"),
            "FAIL_TO_PASS": json.dumps(challenge.fail_to_pass),
            "PASS_TO_PASS": json.dumps(challenge.pass_to_pass),
        }

    def _enter(self, kind: str, **facts: object) -> None:
        Ledger(self._settings.state).append(
            [{"kind": kind, "agent": self._settings.agent, **facts}]
        )


def _ticket(challenge: Challenge) -> str:
    """Not the commit itself, which the solver could look up."""
    return sha256_of(challenge.commit.encode())
