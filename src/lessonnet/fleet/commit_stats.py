"""What a repository's commits achieved: tests added, coverage gained and lines that survive."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from lessonnet.git.history import Commit, is_source, is_test, read_commits
from lessonnet.git.repository import Repository
from lessonnet.git.run import git

_TRUNK_NAMES = ("main", "master", "origin/HEAD")
_TEST_CASE = re.compile(
    r"\s*(?:(?:async )?def test|func Test|#\[test\]|@Test\b|(?:it|test)(?:\.each)?[( ]\s*['\"`\[])"
)
_COVERAGE_REPORT = re.compile(r"(?:^|/)(?:coverage\.(?:xml|json)|cobertura[\w-]*\.xml|lcov\.info)$")
_BLAMED_LINES = r"(?m)^([0-9a-f]{40,64}) \d+ \d+ (\d+)$"
"""The header of a hunk of `git blame --incremental`: a commit, and how many lines are its own."""


class CommitStats:
    """A repository's recent commits, and figures about them that are worked out on first use."""

    def __init__(self, root: Path) -> None:
        self._root = root
        has_commits = Repository(root).resolve("HEAD")
        self.commits = read_commits(root) if has_commits else []
        """Newest first."""

    @cached_property
    def merged(self) -> set[str]:
        """The ids of the commits that have reached the main branch."""
        return set(self._git("rev-list", self._trunk(), "--").split())

    @cached_property
    def tests_added(self) -> Counter[str]:
        """How many tests each commit added, less those it removed, so that a move adds none."""
        commit_ids = [
            commit.id for commit in self.commits if any(is_test(edit.path) for edit in commit.edits)
        ]
        stdin = "".join(f"{commit_id}\n" for commit_id in commit_ids).encode()
        options = ("--stdin", "--root", "-p", "-U0", "-M")
        patches = git("diff-tree", *options, cwd=self._root, stdin=stdin).text

        # Git prints each commit's id on a line of its own, and then its patch.
        headers = set(commit_ids)
        current = ""
        counts: Counter[str] = Counter()
        for line in patches.split("\n"):
            if line in headers:
                current = line
            elif line.startswith("+") and _TEST_CASE.match(line, pos=1):
                counts[current] += 1
            elif line.startswith("-") and _TEST_CASE.match(line, pos=1):
                counts[current] -= 1
        return Counter({commit_id: count for commit_id, count in counts.items() if count > 0})

    @cached_property
    def surviving_lines(self) -> Counter[str]:
        """How many lines of today's source code each commit wrote."""
        lines: Counter[str] = Counter()
        for path in self._changed_sources():
            blame = self._git("blame", "--incremental", "-w", "-C", "HEAD", "--", path)
            for commit_id, count in re.findall(_BLAMED_LINES, blame):
                lines[commit_id] += int(count)
        return lines

    def coverage_changes(self, commit: Commit) -> Iterator[float]:
        """Yield the change, in percentage points, of each coverage report that a commit edits."""
        for edit in commit.edits:
            if not _COVERAGE_REPORT.search(edit.path):
                continue
            old_blob, new_blob = edit.blobs
            old = _coverage_percent(self._git("cat-file", "blob", old_blob))
            new = _coverage_percent(self._git("cat-file", "blob", new_blob))
            if old is not None and new is not None:
                yield new - old

    def _trunk(self) -> str:
        repository = Repository(self._root)
        for name in _TRUNK_NAMES:
            if repository.resolve(name):
                return name
        return "HEAD"

    def _changed_sources(self) -> list[str]:
        """Return the source files that the commits changed, and that still exist."""
        present = set(self._git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0"))
        changed: set[str] = set()
        for commit in self.commits:
            changed.update(edit.path for edit in commit.edits)
        return [path for path in present & changed if is_source(path)]

    def _git(self, *arguments: str) -> str:
        return git("--literal-pathspecs", *arguments, cwd=self._root).text


def _coverage_percent(report: str) -> float | None:
    """Return the percentage of lines covered in a Cobertura, coverage.py or LCOV report."""
    if cobertura := re.search(r'<coverage\b[^>]*?line-rate="(\d+(?:\.\d+)?)"', report):
        return 100 * float(cobertura[1])
    if coverage_py := re.search(r'"totals":[^}]*?"percent_covered": *(\d+(?:\.\d+)?)', report):
        return float(coverage_py[1])
    lines_hit = sum(map(int, re.findall(r"(?m)^LH:(\d+)", report)))
    lines_found = sum(map(int, re.findall(r"(?m)^LF:(\d+)", report)))
    return 100 * lines_hit / lines_found if lines_found else None
