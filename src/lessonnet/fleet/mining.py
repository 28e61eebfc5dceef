"""Finding challenges in history, by running the tests. No commit message decides anything."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from lessonnet.errors import FormatError
from lessonnet.fleet.challenges import Bootcamp, Challenge, ChallengeKind
from lessonnet.fleet.junit import Suite, SuiteResults
from lessonnet.fleet.sandbox import Sandbox, is_harness, open_sandbox
from lessonnet.fleet.structure import CodeOutline, checks_between
from lessonnet.git.history import Commit, FileEdit, read_commits, reverted_commits
from lessonnet.learn.code import can_parse
from lessonnet.progress import Progress
from lessonnet.trust.secrets import redact

RUNS_PER_SIDE = 3
"""Before and after a commit. A test that is a coin's toss makes a challenge one time in 64."""

DIFFICULTY_PER_FILE = 10
"""A challenge's difficulty is its changed lines, and this much more for each file."""

MAX_REFACTORING_GROWTH = 4
"""A refactoring adds at most this many lines for each that it removes, and this many more."""

_NOT_CODE = re.compile(
    r"(?i)\.(?:md|rst|txt|png|svg|lock)$|(?:^|/)(?:docs?|\.\w+)/|(?:^|/)\.[^/]+$"
)
_MISSING_FEATURE = re.compile(
    r"unexpected keyword|has no attribute|cannot import|No module named|is not a function"
)
"""How a test fails when what it calls does not exist yet."""
_CREDIT_TRAILER = r"(?im)^[\w-]+-by: .*\n?"


@dataclass(frozen=True)
class Rejection:
    """A commit that makes no challenge, and why."""

    commit: str
    reason: str


@dataclass(frozen=True)
class MiningResult:
    """What became of each commit in a range."""

    challenges: list[Challenge]
    """Those that were found earlier are included."""
    rejected: list[Rejection]


class _TestEvidence(NamedTuple):
    """What repeated runs of the tests showed about a commit."""

    fail_to_pass: list[str]
    pass_to_pass: list[str]
    failure_messages: list[str]
    """What the tests of `fail_to_pass` said before the commit."""


def mine_challenges(
    bootcamp: Bootcamp,
    suite: Suite,
    revisions: Sequence[str],
    progress: Progress,
    *,
    jobs: int = 1,
    contributor: str | None = None,
) -> MiningResult:
    """Add to the bootcamp each commit in `revisions` that makes a challenge.

    A commit that is a challenge already is not run again.
    """
    commits = read_commits(suite.repository, revisions)
    reverted = reverted_commits(read_commits(suite.repository)) | reverted_commits(commits)
    known = {challenge.commit for challenge in bootcamp.challenges()}
    new_commits = [commit for commit in commits if commit.id not in known]
    repository = os.path.relpath(suite.repository, bootcamp.root)

    def examine(commit: Commit) -> Challenge | Rejection:
        if commit.id in reverted:
            return Rejection(commit.id, reverted[commit.id])
        try:
            return _make_challenge(commit, suite, repository=repository, contributor=contributor)
        except FormatError as error:
            return Rejection(commit.id, redact(str(error)))

    rejected = []
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = pool.map(examine, new_commits) if jobs > 1 else map(examine, new_commits)
        for number, outcome in enumerate(outcomes, start=1):
            progress("Running tests", number, len(new_commits))
            if isinstance(outcome, Challenge):
                bootcamp.add(outcome)
            else:
                rejected.append(outcome)

    in_range = {commit.id for commit in commits}
    challenges = [challenge for challenge in bootcamp.challenges() if challenge.commit in in_range]
    return MiningResult(challenges, rejected)


def _make_challenge(
    commit: Commit, suite: Suite, *, repository: str, contributor: str | None
) -> Challenge:
    """Turn a commit into a challenge, or raise a `FormatError` that says why it is none."""
    if not commit.parents:
        raise FormatError("it has no parent")
    if len(commit.parents) > 1:
        raise FormatError("it is a merge")
    edits = [edit for edit in commit.edits if _is_code(edit.path)]
    if not edits:
        raise FormatError("it changes no code")

    parent = commit.parents[0]
    files = _parsed_files(edits)
    with open_sandbox(suite.repository) as sandbox:
        start = sandbox.combine(code=parent, harness=commit.id)
        old = sandbox.outline(start, files)
        new = sandbox.outline(commit.id, files)
        checks = checks_between(old, new) if _could_be_refactoring(edits) else []
        evidence = _test_commit(sandbox, suite, start, commit.id, restructures=bool(checks))

    kind = _classify(evidence, old, new)
    return Challenge(
        commit=commit.id,
        parent=parent,
        kind=kind,
        statement=_statement(commit),
        difficulty=sum(edit.added + edit.removed + DIFFICULTY_PER_FILE for edit in edits),
        fail_to_pass=evidence.fail_to_pass,
        pass_to_pass=evidence.pass_to_pass,
        checks=checks if kind == "refactor" else [],
        files=files,
        test=suite.command,
        repository=repository,
        contributor=contributor,
    )


def _is_code(path: str) -> bool:
    return not is_harness(path) and not _NOT_CODE.search(path)


def _parsed_files(edits: Sequence[FileEdit]) -> list[str]:
    """Return the edited files that we can parse, by both their old and their new paths."""
    paths = {edit.path for edit in edits} | {edit.old_path for edit in edits}
    return sorted(path for path in paths if can_parse(path))


def _could_be_refactoring(edits: Sequence[FileEdit]) -> bool:
    """Say whether the edits replace code, and do not mostly add to it."""
    added = sum(edit.added for edit in edits)
    removed = sum(edit.removed for edit in edits)
    return removed > 0 and added <= MAX_REFACTORING_GROWTH * (removed + 1)


def _test_commit(
    sandbox: Sandbox, suite: Suite, start: str, end: str, *, restructures: bool
) -> _TestEvidence:
    """Run the tests on the trees before and after a commit, and raise if they make no challenge.

    Most commits are rejected after one run on each side. Only the rest are run again.
    """

    def run(tree: str) -> SuiteResults:
        with sandbox.temporary_checkout(tree) as folder:
            return suite.run(folder)

    def run_before() -> SuiteResults:
        try:
            return run(start)
        except FormatError:  # without the change, the tests may not even load
            return SuiteResults(passed=frozenset(), failed={})

    after = run(end)
    if not after.passed:
        raise FormatError("no test passes on it")
    before = run_before()
    seems_to_fix = bool(after.passed - before.passed)
    if not seems_to_fix:
        if not restructures:
            raise FormatError("no test fails on its parent and passes on it")
        if before.passed - after.passed:
            raise FormatError("it breaks a test that passed")

    ever_before = before.passed
    always_before = before.passed
    always_after = after.passed
    for _ in range(RUNS_PER_SIDE - 1):
        passed_before = run_before().passed
        ever_before |= passed_before
        always_before &= passed_before
        always_after &= run(end).passed

    fail_to_pass = sorted(always_after - ever_before)
    pass_to_pass = sorted(always_after & always_before)
    if not fail_to_pass and (seems_to_fix or not pass_to_pass):
        raise FormatError("its tests are flaky")
    messages = [before.failed.get(test, "") for test in fail_to_pass]
    return _TestEvidence(fail_to_pass, pass_to_pass, failure_messages=messages)


def _classify(evidence: _TestEvidence, old: CodeOutline, new: CodeOutline) -> ChallengeKind:
    """Say whether a commit restructures the code, adds a feature to it, or fixes it."""
    if not evidence.fail_to_pass:
        return "refactor"
    adds_public_name = any(not gained.name.startswith("_") for gained in new.defined - old.defined)
    was_missing = any(_MISSING_FEATURE.search(message) for message in evidence.failure_messages)
    return "integrate" if adds_public_name or was_missing else "bugfix"


def _statement(commit: Commit) -> str:
    """Return a commit's message, without credentials or trailers such as `Signed-off-by`."""
    message = re.sub(_CREDIT_TRAILER, "", f"{commit.subject}\n\n{commit.body}")
    return redact(message.strip())
