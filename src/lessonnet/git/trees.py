"""The files that are checked: a folder on disk, or a commit that is never checked out."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lessonnet.git.repository import Repository

PLAIN = "100644"


@dataclass(frozen=True, slots=True)
class TreeFile:
    path: str
    mode: str
    size: int
    key: str
    """What the tree reads it by."""

    @property
    def regular(self) -> bool:
        return self.mode.startswith("100")


class Tree(Protocol):
    def folders(self, parent: str) -> list[str]:
        """The names of the folders in `parent`, which is empty or ends in a slash."""

    def files(self, *within: str) -> list[TreeFile]:
        """The files at or under these paths."""

    def read(self, files: Sequence[TreeFile]) -> Iterator[bytes]: ...


@dataclass(frozen=True)
class CommitTree:
    repository: Repository
    commit: str

    def folders(self, parent: str) -> list[str]:
        return self.repository.folders(self.commit, parent)

    def files(self, *within: str) -> list[TreeFile]:
        listed = self.repository.files(self.commit, *within) if within else []
        return [TreeFile(it.path, it.mode, size, it.blob) for it, size in listed]

    def read(self, files: Sequence[TreeFile]) -> Iterator[bytes]:
        return self.repository.read([file.key for file in files])


@dataclass(frozen=True)
class FolderTree:
    root: Path

    def folders(self, parent: str) -> list[str]:
        folder = self.root / parent
        found = folder.iterdir() if folder.is_dir() else ()
        return sorted(it.name for it in found if it.is_dir() and it.name != ".git")

    def files(self, *within: str) -> list[TreeFile]:
        found = []
        pending = [self.root / path for path in within if os.path.lexists(self.root / path)]
        while pending:
            path = pending.pop()
            facts = path.lstat()
            if stat.S_ISDIR(facts.st_mode) and not (path / ".git").exists():
                pending += path.iterdir()
                continue
            name = os.fsencode(path.relative_to(self.root).as_posix())
            mode = "100755" if facts.st_mode & stat.S_IXUSR else PLAIN
            mode = mode if stat.S_ISREG(facts.st_mode) else "120000"
            found.append(
                TreeFile(name.decode(errors="backslashreplace"), mode, facts.st_size, str(path))
            )
        return sorted(found, key=lambda file: file.path)

    def read(self, files: Sequence[TreeFile]) -> Iterator[bytes]:
        return (Path(file.key).read_bytes() for file in files)


def read_files(tree: Tree, paths: Sequence[str], limit: int) -> dict[str, bytes]:
    """Those of `paths` that are regular files within the limit."""
    wanted = set(paths)
    files = [it for it in tree.files(*paths) if it.path in wanted and it.regular]
    files = [file for file in files if file.size <= limit]
    return {file.path: data for file, data in zip(files, tree.read(files), strict=True)}
