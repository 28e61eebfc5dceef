"""The cached bare copy of a network, and the git plumbing that reads and extends it."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from lessonnet.errors import DamagedCacheError, LessonnetError, UnreachableError
from lessonnet.network.git import Result, git
from lessonnet.network.remote import DEFAULT_BRANCH, Remote

TIP = "refs/lessonnet/tip"
_OUTGOING = "refs/lessonnet/outgoing"
_BATCH_BYTES = 16 * 1024 * 1024
_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|failed to update ref|cannot lock ref|failed to lock"
    r"|incorrect old value|reference already exists"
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
class Change:
    """What one path has become."""

    path: str
    mode: str
    blob: str

    @property
    def deleted(self) -> bool:
        return self.mode == "000000"

    @property
    def regular(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Commit:
    agent: str
    message: str
    time: datetime
    files: Mapping[str, str | None]
    """New text by path. None deletes."""


@dataclass(frozen=True)
class Mirror:
    path: Path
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
        refspec = f"+refs/heads/{head.branch}:{TIP}"
        options = ("--quiet", "--no-tags", "--no-recurse-submodules")
        try:
            self._reach(f"--git-dir={self.path}", "fetch", *options, "--", self.remote.url, refspec)
        except UnreachableError:
            self._check_sound()
            raise
        return Head(head.branch, self._plumb("rev-parse", "--verify", TIP).text)

    def has_folders_in(self, commit: str, folder: str) -> bool:
        return bool(self._plumb("ls-tree", "-d", commit, "--", folder).output)

    def changes(self, old: str | None, new: str) -> list[Change]:
        old = old or self._plumb("hash-object", "-t", "tree", "--stdin").text
        raw = self._plumb("diff-tree", "-r", "-z", "--no-renames", old, new).output.split(b"\0")
        changes = []
        for status, path in zip(raw[0::2], raw[1::2], strict=False):
            _, mode, _, blob, _ = status.decode().split()
            changes.append(Change(path.decode(errors="backslashreplace"), mode, blob))
        return changes

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        listing = self._plumb("cat-file", "--batch-check", "--buffer", stdin=_lines(blobs))
        sizes = re.findall(r"(?m)^(\w+) blob (\d+)$", listing.text)
        if len(sizes) != len(blobs):
            raise DamagedCacheError(f"{self.path} lacks some of the network's files")
        return {blob: int(size) for blob, size in sizes}

    def read(self, blobs: Sequence[str], sizes: Mapping[str, int]) -> Iterator[bytes]:
        """The contents of `blobs`, in order, holding one batch in memory at a time."""
        batch: list[str] = []
        total = 0
        for number, blob in enumerate(blobs, start=1):
            batch.append(blob)
            total += sizes[blob]
            if total >= _BATCH_BYTES or number == len(blobs):
                output = self._plumb("cat-file", "--batch", "--buffer", stdin=_lines(batch)).output
                end = -1
                for name in batch:
                    start = output.index(b"\n", end + 1) + 1
                    end = start + sizes[name]
                    yield output[start:end]
                batch, total = [], 0

    def commit(self, head: Head, commit: Commit) -> str:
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
        for path, text in commit.files.items():
            quoted = '"' + "".join(f"\\{byte:03o}" for byte in path.encode()) + '"'
            stream.append(
                f"D {quoted}\n" if text is None else f"M 100644 inline {quoted}\n{_data(text)}"
            )
        stream.append("\nget-mark :1\ndone\n")
        script = "".join(stream).encode()
        return self._plumb("fast-import", "--quiet", "--force", "--done", stdin=script).text

    def push(self, commit: str, branch: str) -> None:
        pushed = self._run(
            *("push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", "--"),
            *(self.remote.push_url or self.remote.url, f"{commit}:refs/heads/{branch}"),
            timeout=self.timeout,
        )
        if pushed.ok:
            self._plumb("update-ref", TIP, commit)
            return
        verdict = re.search(r"(?m)^!\t\S+\t(\[(?:remote )?rejected\].*)$", pushed.text)
        if verdict and _LOST_RACE.search(verdict[1]):
            raise OvertakenError(f"{self.remote} refused the push: {pushed.complaint}")
        self._check_sound()
        if not verdict:
            raise self._unreachable(pushed)
        if "currently checked out" in verdict[1]:
            raise RejectedError(
                f"{self.remote} has the branch {branch} checked out, so git refuses to push to "
                "it; use a bare repository (`git clone --bare`) as the network"
            )
        raise RejectedError(f"{self.remote} refused the push: {verdict[1]} {pushed.complaint}")

    def _prepare(self, head: Head) -> None:
        if not self.path.exists():
            hashing = "sha256" if len(head.commit or "") == 64 else "sha1"
            self._plumb("init", "--bare", "--template=", f"--object-format={hashing}")
        # We hold the cache's lock, so any lock of git's was left by a process that was killed.
        for stale in self.path.glob("refs/lessonnet/*.lock"):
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

    def _run(self, *arguments: str, stdin: bytes = b"", timeout: float | None = None) -> Result:
        return git(
            f"--git-dir={self.path}",
            *arguments,
            cwd=self.path.parent,
            stdin=stdin,
            config=self.remote.config,
            timeout=timeout,
        )

    def _plumb(self, *arguments: str, stdin: bytes = b"") -> Result:
        if not (result := self._run(*arguments, stdin=stdin)).ok:
            raise DamagedCacheError(f"git {arguments[0]} failed in {self.path}: {result.complaint}")
        return result

    def _reach(self, *arguments: str) -> Result:
        result = git(
            *arguments, cwd=self.path.parent, config=self.remote.config, timeout=self.timeout
        )
        if not result.ok:
            raise self._unreachable(result)
        return result

    def _unreachable(self, result: Result) -> UnreachableError:
        return UnreachableError(
            f"cannot reach {self.remote} ({result.complaint}). "
            "Check the address, and that git can use it without asking for a password. "
            "Nothing is lost: the next sync catches up."
        )


def _lines(names: Sequence[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
