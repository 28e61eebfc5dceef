"""Learning from bug fixes: which ones to keep, and where their tests go."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from lessonnet.git.history import Commit
from lessonnet.learn.observation import Observation
from lessonnet.learn.signals.history import ProjectHistory
from lessonnet.learn.signals.messages import issue_named_by, plain_subject, reason_for


def issue_fixes(history: ProjectHistory) -> Iterator[Observation]:
    """Yield the fixes that name an issue: first those that explain, then those with tests."""
    best_first = sorted(
        history.bug_fixes, key=lambda fix: (not reason_for(fix.commit), not fix.commit.test_paths)
    )
    for commit, file in best_first:
        issue = issue_named_by(commit)
        if not issue:
            continue
        subject = plain_subject(commit)
        reason = reason_for(commit)
        rule = f'When you change `{file}`, keep the fix for {issue}: "{subject}". {reason}'
        if test := history.first_current(
            path for path in commit.test_paths if "conftest" not in path
        ):
            rule += f" `{test}` guards it."
        yield history.observation(
            kind="fix",
            key=commit.id,
            title=subject,
            rule=rule,
            file=file,
            commits=[commit],
            title_triggers=True,
        )


def regression_tests(history: ProjectHistory) -> Iterator[Observation]:
    """Yield where the tests for a file's fixes go, the commonest habit first.

    No file or place is named twice. Only the first lesson may rest on a single fix.
    """
    habits = _fixes_by_file_and_test_place(history)
    named: set[str] = set()
    for file, place in sorted(habits, key=lambda habit: -len(habits[habit])):
        commits = habits[file, place]
        if file in named or place in named:
            continue
        if named and len(commits) == 1:
            continue
        named.update((file, place))
        yield history.observation(
            kind="test",
            key=f"{file} {place}",
            title=f"Test fixes to {file}",
            rule=(
                f"When you fix a bug in `{file}`, add a regression test to `{place}`, "
                f'as was done for "{plain_subject(commits[0])}".'
            ),
            file=file,
            commits=commits,
        )


def _fixes_by_file_and_test_place(history: ProjectHistory) -> dict[tuple[str, str], list[Commit]]:
    """Group the fixes that came with a test, or got one in a next commit that changed no code."""
    next_commits = {earlier: later for later, earlier in pairwise(history.commits)}
    groups: dict[tuple[str, str], list[Commit]] = defaultdict(list)
    for commit, file in history.bug_fixes:
        tests = commit.test_paths
        next_commit = next_commits.get(commit)
        if not tests and next_commit and not next_commit.source_paths:
            tests = next_commit.test_paths
        if test := history.first_current(tests):
            groups[file, _test_place(file, test)].append(commit)
    return groups


def _test_place(file: str, test: str) -> str:
    """Return where a file's tests go: in a test file named after it, or else in that folder."""
    folder = test.rpartition("/")[0]
    is_named_after_file = PurePosixPath(file).stem in PurePosixPath(test).stem
    return test if is_named_after_file or not folder else f"{folder}/"
