"""Reading a git repository by plumbing commands, which need no work tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lessonnet.errors import DamagedCacheError
from lessonnet.git.run import GitResult, git, streaming

ABSENT = "000000"
"""Git's mode for a path that has no file."""

_RAW_DIFF_OPTIONS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
_BLOB_HEADER = re.compile(rb"\w+ blob (?P<size>\d+)\n")


@dataclass(frozen=True, slots=True)
class FileChange:
    """What one path has become: its new mode, and the id of its new contents."""

    path: str
    mode: str
    blob: str

    @property
    def deleted(self) -> bool:
        return self.mode == ABSENT

    @property
    def regular(self) -> bool:
        return is_regular_mode(self.mode)


@dataclass(frozen=True)
class Repository:
    """A git repository, or a folder inside a checkout. All paths are relative to `path`."""

    path: Path

    @property
    def is_bare(self) -> bool:
        return (self.path / "HEAD").is_file() and (self.path / "objects").is_dir()

    def resolve(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, or None if it names none."""
        if revision.startswith("-"):
            return None  # rev-parse would take it for an option
        result = self._run("rev-parse", "-q", "--verify", f"{revision}^{{commit}}")
        return result.text if result.ok else None

    def merge_base(self, one: str, other: str) -> str | None:
        """Return the best common ancestor of two commits, or None if they have none."""
        return self._run("merge-base", one, other).text or None

    def is_rewound(self, tip: str, since: str, folder: str) -> bool:
        """Return whether a folder's last change in `tip` is one that `since` already had.

        That is also true of a folder that `tip` never had.
        """
        last_change = self._run_checked("rev-list", "-1", "--full-history", tip, "--", folder).text
        known = self.resolve(since)
        if not last_change:
            return True
        if not known:
            return False
        return self.merge_base(last_change, known) == last_change

    def folders(self, commit: str, parent: str) -> list[str]:
        """Return the names of the folders in `parent`, which is empty or ends in a slash."""
        listing = self._run_checked(
            "ls-tree", "-d", "-z", "--name-only", commit, "--", parent or "."
        )
        return [path.removeprefix(parent) for path in _parse_paths(listing.output)]

    def changes(self, old: str | None, new: str, *within: str) -> list[FileChange]:
        """Return what changed between two commits. With no `old`, that is every file of `new`."""
        if not old:
            old = self._empty_tree()
        diff = self._run_checked("diff-tree", "-r", *_RAW_DIFF_OPTIONS, old, new, "--", *within)
        return _parse_raw_diff(diff.output)

    def files(self, commit: str, *within: str) -> list[tuple[FileChange, int]]:
        """Return each file of a commit with its size, which is 0 for a submodule."""
        listing = self._run_checked("ls-tree", "-r", "-l", "-z", commit, "--", *within)
        files = []
        for entry in listing.output.split(b"\0")[:-1]:
            details, _, name = entry.partition(b"\t")
            mode, _kind, blob, size = details.decode().split()
            file = FileChange(decode_path(name), mode, blob)
            files.append((file, int(size) if size.isdigit() else 0))
        return files

    def history(self, commit: str, within: str) -> list[FileChange]:
        """Return every change under a path on the way to `commit`, newest first."""
        log = self._run_checked(
            "log",
            "--first-parent",
            "-m",
            "--format=",
            *_RAW_DIFF_OPTIONS,
            commit,
            "--",
            within or ".",
        )
        return _parse_raw_diff(log.output)

    def commits_changing(self, commit: str, paths: Sequence[str], most: int) -> list[str]:
        """Return the commits on the way to `commit` that changed any of `paths`, newest first."""
        options = ("--first-parent", f"--max-count={most}")
        return self._run_checked("rev-list", *options, commit, "--", *paths).text.split()

    def uncommitted(self, since: str) -> list[str]:
        """Return the paths at which the work tree differs from a commit, new files included."""
        tracked = self._run_checked(
            "diff", "--name-only", "-z", "--no-renames", "--relative", since, "--"
        )
        untracked = self._run_checked("ls-files", "-z", "--others", "--exclude-standard")
        return sorted(set(_parse_paths(tracked.output + untracked.output)))

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        """Return the size of each blob in bytes, by its id."""
        if not blobs:
            return {}
        listing = self._run_checked(
            "cat-file", "--batch-check", "--buffer", stdin=_one_per_line(blobs)
        )
        sizes = re.findall(r"(?m)^(\w+) blob (\d+)$", listing.text)
        if len(sizes) != len(blobs):
            raise DamagedCacheError(f"{self.path} lacks some of the network's files")
        return {blob: int(size) for blob, size in sizes}

    def read(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """Yield the contents of `blobs`, in order, one at a time. Check their `sizes` first."""
        if not blobs:
            return
        arguments = [*self._git_options, "cat-file", "--batch", "--buffer"]
        with streaming(*arguments, cwd=self._cwd, stdin=_one_per_line(blobs)) as output:
            for blob in blobs:
                data = _read_next_blob(output)
                if data is None:
                    raise DamagedCacheError(f"git cannot read the file {blob} in {self.path}")
                yield data

    def _empty_tree(self) -> str:
        """Return the id of the empty tree, which depends on the repository's hash function."""
        return self._run_checked("hash-object", "-t", "tree", "--stdin").text

    @property
    def _git_options(self) -> tuple[str, ...]:
        """The options that go before every git command in this repository."""
        if self.is_bare:
            # The setting guards against coming upon a bare repository, and this one was named.
            return ("-c", "safe.bareRepository=all", "--literal-pathspecs")
        return ("--literal-pathspecs",)

    @property
    def _cwd(self) -> Path:
        return self.path

    def _run(self, *arguments: str, stdin: bytes = b"") -> GitResult:
        return git(*self._git_options, *arguments, cwd=self._cwd, stdin=stdin)

    def _run_checked(self, command: str, *arguments: str, stdin: bytes = b"") -> GitResult:
        """Run a git command that is expected to fail only if the repository is damaged."""
        result = self._run(command, *arguments, stdin=stdin)
        if not result.ok:
            raise DamagedCacheError(
                f"git {command} failed in {self.path}: {result.failure_message}"
            )
        return result


def is_regular_mode(mode: str) -> bool:
    """Return whether a git mode is a regular file's, and not a symlink's or a submodule's."""
    return mode.startswith("100")


def decode_path(name: bytes) -> str:
    """Return a path as text, with escapes for any bytes that are not UTF-8."""
    return name.decode(errors="backslashreplace")


def _parse_paths(output: bytes) -> list[str]:
    return [decode_path(name) for name in output.split(b"\0") if name]


def _parse_raw_diff(output: bytes) -> list[FileChange]:
    """Parse the output of `--raw -z`, in which a line of details and a path take turns."""
    fields = output.split(b"\0")
    changes = []
    for details, path in zip(fields[0::2], fields[1::2], strict=False):
        _old_mode, mode, _old_blob, blob, _status = details.decode().split()
        changes.append(FileChange(decode_path(path), mode, blob))
    return changes


def _read_next_blob(output: IO[bytes]) -> bytes | None:
    """Read one blob from `git cat-file --batch`. Return None if it is missing or cut short."""
    header = _BLOB_HEADER.fullmatch(output.readline())
    if not header:
        return None
    data = output.read(int(header["size"]))
    if output.read(1) != b"\n":
        return None
    return data


def _one_per_line(names: Sequence[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
