"""Where an agent is at work: its repository, its folder, and the files that it has to do with."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

MAX_WORDS_TRIED = 200
"""Of a command, as names of files."""


class Place:
    """Answers the questions of `repos` and `paths`, each when it is first asked."""

    def __init__(self, root: Path, cwd: Path, files: Iterable[str], command: str) -> None:
        """`files` are those that the call reads or edits, and `command` may name more."""
        self._root = root
        self._cwd = cwd
        self._files = [self.real_path(file) for file in files]
        self._command = command
        self.touched_earlier: list[str] = []
        """The real paths of the files that the session has read or edited."""

    @cached_property
    def repos(self) -> list[str]:
        """The name of each remote of the repository or, if it has none, that of its folder."""
        from lessonnet.git.remotes import remote_urls, repository_folder
        from lessonnet.matching.repos import repo_name

        if urls := remote_urls(self._top):
            return [repo_name(url) for url in urls]
        is_repository = os.path.lexists(self._top / ".git")
        return [repository_folder(self._top).name.lower()] if is_repository else []

    @cached_property
    def files(self) -> list[str]:
        """The real paths of the files that this call reads or edits."""
        named = [path for path in self._named_in_command if os.path.isfile(path)]  # noqa: PTH113
        return list(dict.fromkeys(self._files + named))

    @cached_property
    def folders(self) -> list[str]:
        """The working directory, and any that the command names, from the top and with a slash."""
        named = [path for path in self._named_in_command if os.path.isdir(path)]  # noqa: PTH112
        return [f"{folder}/" for folder in self.from_top([str(self._cwd), *named])]

    @cached_property
    def all_files(self) -> list[str]:
        """The files of this call and of the session so far, from the top."""
        return self.from_top(self.files + self.touched_earlier)

    def add_files(self, files: Iterable[str]) -> None:
        """Count more files as this call's, such as one that its command is about to create."""
        self.files += {self.real_path(file) for file in set(files)}.difference(self.files)

    def real_path(self, file: str) -> str:
        return os.path.realpath(self._cwd / file.replace("\0", ""))

    def from_top(self, real_paths: Iterable[str]) -> list[str]:
        """Return those paths that are inside the repository, as `paths` would spell them."""
        prefix = str(self._top).rstrip(os.sep) + os.sep
        inside = (path.removeprefix(prefix) for path in real_paths if path.startswith(prefix))
        return [path.replace(os.sep, "/") for path in inside]

    @cached_property
    def _top(self) -> Path:
        """The top of the repository that the call is in, or else the workspace's root."""
        from lessonnet.git.remotes import work_tree_top

        of_file = work_tree_top(Path(self._files[0]).parent) if self._files else None
        return of_file or work_tree_top(self._cwd) or self._root

    @cached_property
    def _named_in_command(self) -> list[str]:
        words = dict.fromkeys(re.findall(r"[\w./@+-]+", self._command))
        return [self.real_path(word) for word in list(words)[:MAX_WORDS_TRIED]]
