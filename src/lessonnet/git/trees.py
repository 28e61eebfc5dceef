"""One way to list and read files, whether in a folder on disk or in a commit."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lessonnet.git.repository import Repository, decode_path, is_regular_mode

PLAIN_MODE = "100644"
"""Git's mode for a regular file that is not executable."""
_EXECUTABLE = "100755"
_SYMLINK = "120000"


@dataclass(frozen=True, slots=True)
class TreeFile:
    """A file as a tree lists it."""

    path: str
    mode: str
    """As git writes it, such as 100644."""
    size: int
    key: str
    """What the tree reads it by: a blob's id, or a path on disk."""

    @property
    def regular(self) -> bool:
        return is_regular_mode(self.mode)


class Tree(Protocol):
    """Files that can be listed and read."""

    def folders(self, parent: str) -> list[str]:
        """Return the names of the folders in `parent`, which is empty or ends in a slash."""

    def files(self, *within: str) -> list[TreeFile]:
        """Return the files at or under these paths."""

    def read(self, files: Sequence[TreeFile]) -> Iterator[bytes]:
        """Yield the contents of these files, in order."""


@dataclass(frozen=True)
class CommitTree:
    """The files of a commit, which is never checked out."""

    repository: Repository
    commit: str

    def folders(self, parent: str) -> list[str]:
        return self.repository.folders(self.commit, parent)

    def files(self, *within: str) -> list[TreeFile]:
        if not within:
            return []  # given no path, git would list every file
        return [
            TreeFile(path=file.path, mode=file.mode, size=size, key=file.blob)
            for file, size in self.repository.files(self.commit, *within)
        ]

    def read(self, files: Sequence[TreeFile]) -> Iterator[bytes]:
        return self.repository.read([file.key for file in files])


@dataclass(frozen=True)
class FolderTree:
    """The files in a folder on disk, described as git would describe them."""

    root: Path

    def folders(self, parent: str) -> list[str]:
        folder = self.root / parent
        if not folder.is_dir():
            return []
        names = [child.name for child in folder.iterdir() if child.is_dir()]
        return sorted(name for name in names if name != ".git")

    def files(self, *within: str) -> list[TreeFile]:
        files = []
        pending = [self.root / path for path in within if os.path.lexists(self.root / path)]
        while pending:
            path = pending.pop()
            status = path.lstat()
            # A repository inside the folder is listed as one entry, as a submodule is.
            if stat.S_ISDIR(status.st_mode) and not (path / ".git").exists():
                pending.extend(path.iterdir())
            else:
                files.append(self._describe(path, status))
        return sorted(files, key=lambda file: file.path)

    def read(self, files: Sequence[TreeFile]) -> Iterator[bytes]:
        return (Path(file.key).read_bytes() for file in files)

    def _describe(self, path: Path, status: os.stat_result) -> TreeFile:
        name = os.fsencode(path.relative_to(self.root).as_posix())
        return TreeFile(
            path=decode_path(name),
            mode=_git_mode(status.st_mode),
            size=status.st_size,
            key=str(path),
        )


def read_files(tree: Tree, paths: Sequence[str], limit: int) -> dict[str, bytes]:
    """Return the contents of those `paths` that are regular files of at most `limit` bytes."""
    wanted = set(paths)
    files = [
        file
        for file in tree.files(*paths)
        if file.path in wanted and file.regular and file.size <= limit
    ]
    return {file.path: data for file, data in zip(files, tree.read(files), strict=True)}


def _git_mode(disk_mode: int) -> str:
    """Return git's mode for a file on disk. Whatever is not a regular file counts as a symlink."""
    if not stat.S_ISREG(disk_mode):
        return _SYMLINK
    if disk_mode & stat.S_IXUSR:
        return _EXECUTABLE
    return PLAIN_MODE
