"""Reading a git repository by plumbing, with no work tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import DamagedCacheError
from lessonnet.git.run import GitResult, git, streaming

ABSENT = "000000"
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
_BLOB_HEADER = re.compile(rb"\w+ blob (\d+)\n")


@dataclass(frozen=True, slots=True)
class FileChange:
    """What one path has become."""

    path: str
    mode: str
    blob: str

    @property
    def deleted(self) -> bool:
        return self.mode == ABSENT

    @property
    def regular(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Repository:
    """Paths are relative to `path`, which may be a folder inside a checkout."""

    path: Path

    @property
    def is_bare(self) -> bool:
        return (self.path / "HEAD").is_file() and (self.path / "objects").is_dir()

    def resolve(self, revision: str) -> str | None:
        found = self._run(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
        return found.text if found.ok else None

    def merge_base(self, one: str, other: str) -> str | None:
        return self._run("merge-base", one, other).text or None

    def is_rewound(self, tip: str, since: str, folder: str) -> bool:
        """Whether `tip` has a folder as it was left on the way to `since`, or never had it."""
        last = self._plumb("rev-list", "-1", "--full-history", tip, "--", folder).text
        known = self.resolve(since)
        return not last or bool(known and self.merge_base(last, known) == last)

    def folders(self, commit: str, parent: str) -> list[str]:
        listing = self._plumb("ls-tree", "-d", "-z", "--name-only", commit, "--", parent or ".")
        return [_path(name).removeprefix(parent) for name in listing.output.split(b"\0") if name]

    def changes(self, old: str | None, new: str, *within: str) -> list[FileChange]:
        """With no `old`, every file of `new`."""
        old = old or self._plumb("hash-object", "-t", "tree", "--stdin").text
        raw = self._plumb("diff-tree", "-r", *_RAW, old, new, "--", *within)
        return _changes(raw.output.split(b"\0"))

    def files(self, commit: str, *within: str) -> list[tuple[FileChange, int]]:
        """Each file with its size, which is 0 for a submodule."""
        listing = self._plumb("ls-tree", "-r", "-l", "-z", commit, "--", *within)
        files = []
        for entry in listing.output.split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, _, blob, size = facts.decode().split()
            files.append((FileChange(_path(name), mode, blob), int(size) if size.isdigit() else 0))
        return files

    def history(self, commit: str, within: str) -> list[FileChange]:
        """Every change on the way to `commit`, newest first."""
        options = ("--first-parent", "-m", "--root", "--format=", "--no-show-signature")
        raw = self._plumb("log", *options, *_RAW, commit, "--", within or ".")
        return _changes(raw.output.split(b"\0"))

    def uncommitted(self, since: str) -> list[str]:
        """The paths at which the work tree differs from a commit."""
        tracked = self._plumb(
            "diff", "--name-only", "-z", "--no-renames", "--relative", since, "--"
        )
        new = self._plumb("ls-files", "-z", "--others", "--exclude-standard")
        return sorted({_path(name) for name in (tracked.output + new.output).split(b"\0") if name})

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        if not blobs:
            return {}
        listing = self._plumb("cat-file", "--batch-check", "--buffer", stdin=_lines(blobs))
        sizes = re.findall(r"(?m)^(\w+) blob (\d+)$", listing.text)
        if len(sizes) != len(blobs):
            raise DamagedCacheError(f"{self.path} lacks some of the network's files")
        return {blob: int(size) for blob, size in sizes}

    def read(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """The contents of `blobs`, in order, one at a time. Check their `sizes` first."""
        if not blobs:
            return
        arguments = ("cat-file", "--batch", "--buffer")
        with streaming(*self._place, *arguments, cwd=self._cwd, stdin=_lines(blobs)) as output:
            for blob in blobs:
                header = _BLOB_HEADER.fullmatch(output.readline())
                data = output.read(int(header[1])) if header else None
                if data is None or output.read(1) != b"\n":
                    raise DamagedCacheError(f"git cannot read the file {blob} in {self.path}")
                yield data

    @property
    def _place(self) -> tuple[str, ...]:
        """The options that point git at this repository."""
        return ("--literal-pathspecs",)

    @property
    def _cwd(self) -> Path:
        return self.path

    def _run(self, *arguments: str, stdin: bytes = b"") -> GitResult:
        return git(*self._place, *arguments, cwd=self._cwd, stdin=stdin)

    def _plumb(self, *arguments: str, stdin: bytes = b"") -> GitResult:
        if not (result := self._run(*arguments, stdin=stdin)).ok:
            raise DamagedCacheError(
                f"git {arguments[0]} failed in {self.path}: {result.failure_message}"
            )
        return result


def _changes(raw: list[bytes]) -> list[FileChange]:
    changes = []
    for status, path in zip(raw[0::2], raw[1::2], strict=False):
        _, mode, _, blob, _ = status.decode().split()
        changes.append(FileChange(_path(path), mode, blob))
    return changes


def _path(name: bytes) -> str:
    return name.decode(errors="backslashreplace")


def _lines(names: Sequence[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
