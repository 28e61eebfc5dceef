"""The cached bare copy of a network, and the git plumbing that reads and extends it."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from lessonnet.errors import LessonnetError, UnreachableError
from lessonnet.git.repository import FileChange, Repository
from lessonnet.git.run import GitResult, git, hide_credentials
from lessonnet.network.remote import DEFAULT_BRANCH, Remote

BRANCHES = "lessonnet/"
"""An agent that publishes by branch has this before its name."""
TIP = "refs/lessonnet/tip"
_OUTGOING = "refs/lessonnet/outgoing"
_FETCHED = "refs/lessonnet/branches/"
_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|failed to update ref|cannot lock ref|failed to lock"
    r"|incorrect old value|reference already exists|stale info"
)


class RejectedError(LessonnetError):
    """The network answered, and refused the push."""


class OvertakenError(RejectedError):
    """Another agent moved the branch first."""


@dataclass(frozen=True)
class Head:
    branch: str
    commit: str | None
    """None in a network that has no commit yet."""


@dataclass(frozen=True)
class NewCommit:
    agent: str
    message: str
    time: datetime
    files: Mapping[str, str | FileChange | None]
    """New text by path, or a file that git has already. None deletes."""


@dataclass(frozen=True)
class Mirror(Repository):
    remote: Remote
    timeout: float

    def ask_head(self) -> Head:
        """Ask the network for its shared branch and that branch's commit."""
        listing = self._reach(
            "ls-remote", "--symref", "--", self.remote.url, "HEAD", "refs/heads/*"
        )
        heads = {
            branch: commit
            for commit, branch in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing.text)
        }
        if not heads:
            return Head(self._unborn_branch(), None)
        # HEAD names a missing branch when `main` was pushed to a repository made with `master`.
        named = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing.text)
        for branch in (*named, DEFAULT_BRANCH, "master", *(heads if len(heads) == 1 else ())):
            if branch in heads:
                return Head(branch, heads[branch])
        raise LessonnetError(f"{self.remote} has no default branch; set one on its host")

    def fetch(self, head: Head) -> Head:
        """Fetch the shared branch, which may have moved on since `head` was asked for."""
        self._prepare(head)
        self._fetch(self.remote.url, f"+refs/heads/{head.branch}:{TIP}")
        return Head(head.branch, self._plumb("rev-parse", "--verify", TIP).text)

    def fetch_branches(self, url: str, agent: str = "") -> dict[str, str]:
        """Fetch the branch of one agent, or of all, and give the commits by agent."""
        self._prepare(Head("", None))
        # A pattern, because it is no error for one to match nothing.
        refspec = f"+refs/heads/{BRANCHES}{agent}*:{_FETCHED}{agent}*"
        self._fetch(url, refspec, "--prune")
        return self.branches()

    def branches(self) -> dict[str, str]:
        """The agents' branches as they were last fetched or pushed."""
        listing = self._plumb("for-each-ref", "--format=%(objectname) %(refname)", _FETCHED)
        pairs = (line.split() for line in listing.text.splitlines())
        return {name.removeprefix(_FETCHED): commit for commit, name in pairs}

    def commit(self, head: Head, commit: NewCommit) -> str:
        """Build a commit on `head`. Git opens only the trees on the way to the changed paths."""
        self._prepare(head)
        when = f"{int(commit.time.timestamp())} +0000"
        author = f"{commit.agent} <{commit.agent}@lessonnet.invalid>"
        user = self._run("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
        committer = user.text.rsplit(" ", 2)[0] if user.ok else author
        stream = [
            f"reset {_OUTGOING}\ncommit {_OUTGOING}\nmark :1\n",
            f"author {author} {when}\ncommitter {committer} {when}\n",
            _data(commit.message),
            f"from {head.commit}\n" if head.commit else "",
        ]
        stream += [_file_command(path, content) for path, content in commit.files.items()]
        stream.append("\nget-mark :1\ndone\n")
        script = "".join(stream).encode()
        return self._plumb("fast-import", "--quiet", "--force", "--done", stdin=script).text

    def push(self, commit: str, branch: str) -> None:
        self._push(self.remote.push_url or self.remote.url, [f"{commit}:refs/heads/{branch}"])
        self._plumb("update-ref", TIP, commit)

    def move_branches(self, url: str, moves: Mapping[str, tuple[str | None, str | None]]) -> None:
        """Move each agent's branch from one commit to another, unless it has moved meanwhile.

        None stands for no branch.
        """
        names = {agent: f"refs/heads/{BRANCHES}{agent}" for agent in moves}
        self._push(
            url,
            [f"{new or ''}:{names[agent]}" for agent, (_, new) in moves.items()],
            *(
                f"--force-with-lease={names[agent]}:{old or ''}"
                for agent, (old, _) in moves.items()
            ),
        )
        updates = "".join(
            f"update {_FETCHED}{agent} {new}\n" if new else f"delete {_FETCHED}{agent}\n"
            for agent, (_, new) in moves.items()
        )
        self._plumb("update-ref", "--stdin", stdin=updates.encode())

    def _fetch(self, url: str, refspec: str, *options: str) -> None:
        options += ("--quiet", "--no-tags", "--no-recurse-submodules")
        fetched = self._run("fetch", *options, "--", url, refspec, timeout=self.timeout)
        if not fetched.ok and "refs/lessonnet/" in fetched.error:
            # The git of a command that was killed lives on, and has just moved the same ref.
            fetched = self._run("fetch", *options, "--", url, refspec, timeout=self.timeout)
        if not fetched.ok:
            self._check_sound()
            raise _unreachable(url, fetched)

    def _push(self, url: str, refspecs: Sequence[str], *options: str) -> None:
        options += ("--porcelain", "--no-follow-tags", "--no-recurse-submodules")
        pushed = self._run("push", *options, "--", url, *refspecs, timeout=self.timeout)
        if pushed.ok:
            return
        host = hide_credentials(url)
        verdict = re.search(r"(?m)^!\t\S+\t(\[(?:remote )?rejected\].*)$", pushed.text)
        if verdict and _LOST_RACE.search(verdict[1]):
            raise OvertakenError(f"{host} refused the push: {pushed.failure_message}")
        self._check_sound()
        if not verdict:
            raise _unreachable(url, pushed)
        if "currently checked out" in verdict[1]:
            raise RejectedError(
                f"{host} has the shared branch checked out, so git refuses to push to "
                "it; use a bare repository (`git clone --bare`) as the network"
            )
        if "Working directory" in verdict[1] or "working tree" in verdict[1]:
            raise RejectedError(f"{host} has uncommitted changes; commit or undo them there")
        raise RejectedError(f"{host} refused the push: {verdict[1]} {pushed.failure_message}")

    def _prepare(self, head: Head) -> None:
        if not self.path.exists():
            hashing = "sha256" if len(head.commit or "") == 64 else "sha1"
            self._plumb("init", "--bare", "--template=", f"--object-format={hashing}")
        # We hold the cache's lock, so these were left by a git that was killed.
        for pattern in ("*.lock", "refs/lessonnet/**/*.lock", "objects/pack/tmp_*"):
            for stale in self.path.glob(pattern):
                stale.unlink(missing_ok=True)

    def _unborn_branch(self) -> str:
        """Only a clone is told which branch an empty repository expects."""
        shutil.rmtree(self.path, ignore_errors=True)
        with TemporaryDirectory(dir=self.path.parent) as scratch:
            draft = Path(scratch, "clone")
            self._reach(
                *("-c", f"init.defaultBranch={DEFAULT_BRANCH}", "clone", "--bare", "--no-local"),
                *("--template=", "--", self.remote.url, str(draft)),
            )
            draft.rename(self.path)
        return self._plumb("symbolic-ref", "HEAD").text.removeprefix("refs/heads/")

    def _check_sound(self) -> None:
        """Tell our own damage from the network's trouble."""
        self._plumb("fsck", "--connectivity-only", "--no-dangling")

    @property
    def _place(self) -> tuple[str, ...]:
        return (f"--git-dir={self.path}", *super()._place)

    @property
    def _cwd(self) -> Path:
        return self.path.parent

    def _run(self, *arguments: str, stdin: bytes = b"", timeout: float | None = None) -> GitResult:
        config = self.remote.config
        return git(
            *self._place, *arguments, cwd=self._cwd, stdin=stdin, config=config, timeout=timeout
        )

    def _reach(self, *arguments: str) -> GitResult:
        result = git(*arguments, cwd=self._cwd, config=self.remote.config, timeout=self.timeout)
        if not result.ok:
            raise _unreachable(self.remote.url, result)
        return result


def _unreachable(url: str, result: GitResult) -> UnreachableError:
    return UnreachableError(
        f"cannot reach {hide_credentials(url)} ({result.failure_message}). "
        "Check the address, and that git can use it without asking for a password. "
        "Nothing is lost: the next sync catches up."
    )


def _file_command(path: str, content: str | FileChange | None) -> str:
    quoted = '"' + "".join(f"\\{byte:03o}" for byte in path.encode()) + '"'
    if isinstance(content, str):
        return f"M 100644 inline {quoted}\n{_data(content)}"
    if content is None or content.deleted:
        return f"D {quoted}\n"
    return f"M {content.mode} {content.blob} {quoted}\n"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
