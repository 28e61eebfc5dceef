"""Finding challenges in history, by running the tests. No commit message decides anything."""

import os
import re
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from lessonnet.errors import FormatError
from lessonnet.fleet.challenges import Bootcamp, Challenge, ChallengeKind
from lessonnet.fleet.junit import Results, Suite
from lessonnet.fleet.sandbox import Sandbox, is_harness, sandbox
from lessonnet.fleet.structure import Outline, checks_between
from lessonnet.git.history import Commit, read_commits, reverted_commits
from lessonnet.git.repository import Repository
from lessonnet.git.trees import CommitTree, read_files
from lessonnet.learn.code import MAX_SOURCE_BYTES, is_parsed
from lessonnet.progress import Progress
from lessonnet.trust.secrets import redact

RUNS = 3
"""On each side. A test that is a coin's toss passes for a challenge one time in 64."""

_NOT_CODE = re.compile(
    r"(?i)\.(?:md|rst|txt|png|svg|lock)$|(?:^|/)(?:docs?|\.\w+)/|(?:^|/)\.[^/]+$"
)
_IS_NEW = re.compile(
    r"unexpected keyword|has no attribute|cannot import|No module named|is not a function"
)


@dataclass(frozen=True)
class Rejection:
    commit: str
    reason: str


@dataclass(frozen=True)
class Built:
    challenges: list[Challenge]
    rejected: list[Rejection]


def build(
    bootcamp: Bootcamp,
    suite: Suite,
    revisions: Sequence[str],
    progress: Progress,
    jobs: int = 1,
    contributor: str | None = None,
) -> Built:
    """A commit that is a challenge already is not run again."""
    commits = read_commits(suite.repository, revisions)
    reverts = reverted_commits(read_commits(suite.repository)) | reverted_commits(commits)
    known = {it.commit for it in bootcamp.challenges()}
    repository = os.path.relpath(suite.repository, bootcamp.root)

    def attempt(commit: Commit) -> Challenge | Rejection:
        try:
            if commit.id in reverts:
                raise FormatError(reverts[commit.id])
            return replace(_verified(commit, suite), repository=repository, contributor=contributor)
        except FormatError as error:
            return Rejection(commit.id, redact(str(error)))

    due, found = [it for it in commits if it.id not in known], []
    with ThreadPoolExecutor(jobs) as pool:
        for done, result in enumerate((pool.map if jobs > 1 else map)(attempt, due), start=1):
            progress("Running tests", done, len(due))
            found.append(result)
            if isinstance(result, Challenge):
                bootcamp.add([result])
    asked = {commit.id for commit in commits}
    return Built(
        [it for it in bootcamp.challenges() if it.commit in asked],
        [it for it in found if isinstance(it, Rejection)],
    )


def outline(box: Sandbox, tree: str, files: Collection[str]) -> Outline:
    return Outline(
        read_files(CommitTree(Repository(box.path), tree), list(files), MAX_SOURCE_BYTES)
    )


def _verified(commit: Commit, suite: Suite) -> Challenge:
    code = [it for it in commit.edits if not is_harness(it.path) and not _NOT_CODE.search(it.path)]
    if len(commit.parents) != 1:
        raise FormatError("it is a merge" if commit.parents else "it has no parent")
    if not code:
        raise FormatError("it changes no code")
    files = sorted({path for it in code for path in (it.path, it.old_path) if is_parsed(path)})
    with sandbox(suite.repository) as box:
        start, end = box.mixed(commit.parents[0], commit.id), commit.id
        old, new = outline(box, start, files), outline(box, end, files)
        added, removed = sum(it.added for it in code), sum(it.removed for it in code)
        checks = checks_between(old, new) if removed > 0 and added <= 4 * removed + 4 else []
        before, after = _runs(box, suite, start, end, bool(checks))
    always = frozenset.intersection(*(it.passed for it in after))
    fixed = sorted(always.difference(*(it.passed for it in before)))
    kept = sorted(always.intersection(*(it.passed for it in before)))
    if not fixed and (after[0].passed - before[0].passed or not kept):
        raise FormatError("its tests are flaky")
    gained = any(not name.startswith("_") for _, name in new.defined - old.defined)
    is_new = gained or any(_IS_NEW.search(before[0].failed.get(name, "")) for name in fixed)
    kind: ChallengeKind = "refactor" if not fixed else "integrate" if is_new else "bugfix"
    statement = re.sub(r"(?im)^[\w-]+-by: .*\n?", "", f"{commit.subject}\n\n{commit.body}")
    return Challenge(
        commit=commit.id,
        parent=commit.parents[0],
        kind=kind,
        statement=redact(statement.strip()),
        difficulty=added + removed + 10 * len(code),
        fail_to_pass=fixed,
        pass_to_pass=kept,
        checks=[] if fixed else checks,
        files=files,
        test=suite.command,
        repository="",
    )


def _runs(
    box: Sandbox, suite: Suite, start: str, end: str, restructures: bool
) -> tuple[list[Results], list[Results]]:
    def run(tree: str) -> Results:
        with box.holding(tree) as folder:
            return suite.run(folder)

    def run_before() -> Results:
        try:
            return run(start)
        except FormatError:
            return Results(frozenset(), {})  # without the change, the tests may not even load

    if not (after := [run(end)])[0].passed:
        raise FormatError("no test passes on it")
    before = [run_before()]
    if not after[0].passed - before[0].passed:
        if not restructures:
            raise FormatError("no test fails on its parent and passes on it")
        if before[0].passed - after[0].passed:
            raise FormatError("it breaks a test that passed")
    for _ in range(RUNS - 1):
        before.append(run_before())
        after.append(run(end))
    return before, after
