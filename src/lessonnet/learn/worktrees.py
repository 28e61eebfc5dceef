"""The loop's branch, and two work trees of it: before an edit, and after."""

import re
import shutil
from pathlib import Path

from lessonnet.errors import LessonnetError, UsageError
from lessonnet.files import write_atomically
from lessonnet.git.run import git
from lessonnet.learn.edits import Edit

TRAILER = "Lessonnet-Cycle"
_CONFIG = (
    *(("core.hooksPath", "/dev/null"), ("commit.gpgSign", "false"), ("merge.ff", "true")),
    *(("user.name", "lessonnet loop"), ("user.email", "loop@lessonnet.invalid")),
)


class Worktrees:
    """The caller holds the loop's lock."""

    def __init__(self, root: Path, folder: Path, branch: str) -> None:
        self._root, self._branch = root, branch
        self._before, self._after = folder / "before", folder / "after"
        if not (head := users_head(root)):
            raise UsageError("the loop works on a git branch; commit this workspace to git first")
        if not git("check-ref-format", "--branch", branch, cwd=root).ok:
            raise UsageError(f"{branch!r} is no name for a branch")
        self._head, prefix = head, _git(root, "rev-parse", "--show-prefix")
        self.before, self.after = self._before / prefix, self._after / prefix
        """The workspace's root in each."""

    def open(self) -> None:
        """Both are made anew, which also clears whatever a kill or a benchmark left in them."""
        common = self._root / _git(self._root, "rev-parse", "--git-common-dir")
        (common / "refs/heads" / f"{self._branch}.lock").unlink(missing_ok=True)
        self.close()
        if f"branch refs/heads/{self._branch}" in _git(
            self._root, "worktree", "list", "--porcelain"
        ).split("\n"):
            raise UsageError(f"{self._branch} is the loop's own; switch its checkout to another")
        if not git("rev-parse", "--verify", "-q", f"refs/heads/{self._branch}", cwd=self._root).ok:
            _git(self._root, "branch", self._branch, self._head)
        _git(self._root, "worktree", "add", "-f", "-f", "--quiet", str(self._after), self._branch)

    def close(self) -> None:
        for tree in (self._before, self._after):
            shutil.rmtree(tree, ignore_errors=True)
            git("worktree", "remove", "-f", "-f", tree, cwd=self._root)

    def last_cycle(self) -> str | None:
        """The cycle that made the branch's last commit, if that is an edit of the loop's own."""
        merged = git("merge-base", "--is-ancestor", "HEAD", self._head, cwd=self._after).ok
        found = re.search(rf"(?m)^{TRAILER}: (\w+)$", _git(self._after, "log", "-1", "--format=%b"))
        return found[1] if found and not merged else None

    def catch_up(self) -> None:
        if not git("merge", "--no-edit", self._head, cwd=self._after, config=_CONFIG).ok:
            raise LessonnetError(
                f"{self._branch} conflicts with this checkout; merge it, or delete it"
            )
        _git(
            self._root,
            "worktree",
            "add",
            "-f",
            "-f",
            "--quiet",
            "--detach",
            str(self._before),
            self._branch,
        )
        for root in (self.before, self.after):
            root.mkdir(parents=True, exist_ok=True)

    def commit(self, edit: Edit, cycle: str) -> str:
        write_atomically(self.after / edit.path, edit.new)
        _git(self.after, "add", "--force", "--", edit.path)
        _git(
            self.after,
            "commit",
            "--quiet",
            "-m",
            f"{edit.summary}\n\n{TRAILER}: {cycle}",
            "--",
            edit.path,
        )
        return _git(self.after, "rev-parse", "HEAD")

    def revert(self, reason: str) -> None:
        commit, subject = _git(self._after, "log", "-1", "--format=%H %s").split(" ", 1)
        _git(self._after, "reset", "--hard", "--quiet")
        _git(self._after, "revert", "--no-commit", commit)
        message = f'Revert "{subject}"\n\nThis reverts commit {commit}.\n\nWhy: {reason}'
        _git(self._after, "commit", "--quiet", "-m", message)


def users_head(root: Path) -> str:
    return git("rev-parse", "--verify", "-q", "HEAD", cwd=root).text


def _git(cwd: Path, *arguments: str) -> str:
    if not (done := git("--literal-pathspecs", *arguments, cwd=cwd, config=_CONFIG)).ok:
        raise LessonnetError(f"git {arguments[0]} failed in {cwd}: {done.failure_message}")
    return done.text
