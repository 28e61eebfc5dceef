"""A project's history, with the answers that several signals need from it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lessonnet.git.history import Commit
from lessonnet.learn.observation import MAX_TITLE_CHARACTERS, Observation, Signal, clipped, phrases
from lessonnet.learn.signals.messages import describes_a_bug_fix


class BugFix(NamedTuple):
    """A commit that fixed a bug, and the source file that it changed most."""

    commit: Commit
    file: str


class ProjectHistory:
    """A repository's commits, newest first and without merges, and the files that it has now."""

    def __init__(
        self, repository: Path, commits: Sequence[Commit], current_paths: set[str]
    ) -> None:
        self.repository = repository
        self.project = repository.name.removesuffix(".git")
        self.commits = [commit for commit in commits if len(commit.parents) <= 1]
        self.current_paths = current_paths
        self._reverted_prefixes = {commit.reverted_prefix for commit in commits if commit.reverts}

    @cached_property
    def bug_fixes(self) -> list[BugFix]:
        """The fixes that were not undone, and whose code is still there."""
        fixes = []
        for commit in self.commits:
            if commit.reverts or self.was_reverted(commit) or not describes_a_bug_fix(commit):
                continue
            if file := self.main_file(commit):
                fixes.append(BugFix(commit, file))
        return fixes

    def was_reverted(self, commit: Commit) -> bool:
        return commit.id_prefix in self._reverted_prefixes

    def first_current(self, paths: Iterable[str]) -> str | None:
        """Return the first of some paths that is still there."""
        return next((path for path in paths if path in self.current_paths), None)

    def main_file(self, commit: Commit) -> str | None:
        """Return the source file that a commit changed most, of those that are still there."""
        return self.first_current(commit.source_paths)

    def cite(self, commit: Commit) -> str:
        """Return a pointer to a commit, for a lesson's sources."""
        return f"{self.project}@{commit.short_id}"

    def observation(
        self,
        *,
        kind: str,
        key: str,
        title: str,
        rule: str,
        file: str,
        commits: Sequence[Commit],
        signal: Signal = "positive",
        task_type: str = "bugfix",
        title_triggers: bool = False,
    ) -> Observation:
        """Return a lesson about a file, which the file's name and folder trigger.

        With `title_triggers`, phrases of the title do too. That suits a title that is a commit's
        own subject.
        """
        keywords = ["/".join(PurePosixPath(file).parts[-2:])]
        if title_triggers:
            keywords += phrases(title, most=2)
        return Observation(
            kind=kind,
            key=f"{self.project} {key}",
            title=clipped(title, MAX_TITLE_CHARACTERS),
            rule=rule,
            keywords=tuple(keywords),
            signal=signal,
            confidence=0.5,
            sources=tuple(self.cite(commit) for commit in commits),
            task_type=task_type,
            context=f"In {self.project}.",
        )
