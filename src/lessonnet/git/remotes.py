"""Finding a work tree and its remotes from git's own files, since the hook has no time for git."""

import os
import re
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded

_MAX_BYTES = 1024 * 1024
_SECTION = r"(?m)^[ \t]*\["
_URL = r"""(?im)(?:^|])[ \t]*(?:push)?url[ \t]*=[ \t]*(?:"([^"\n]*)"|([^#;\n]*))"""


def work_tree_top(path: Path) -> Path | None:
    """Return the top folder of the work tree that holds a real path, which need not exist."""
    for folder in (path, *path.parents):
        if os.path.lexists(folder / ".git"):
            return folder
    return None


def remote_urls(top: Path) -> list[str]:
    """Return the URLs of a work tree's remotes. A linked work tree has those of its main one."""
    git_dir = top / ".git"
    if link := _read(git_dir):
        git_dir = top / link.removeprefix("gitdir:").strip()
    git_dir /= _read(git_dir / "commondir").strip()
    urls = []
    for section in re.split(_SECTION, _read(git_dir / "config")):
        if section.lower().startswith("remote"):
            urls += [quoted or bare.strip() for quoted, bare in re.findall(_URL, section)]
    return urls


def _read(file: Path) -> str:
    """Return a file's text, which is empty if there is no such file to read."""
    try:
        return read_bounded(file, _MAX_BYTES).decode("utf-8-sig", errors="replace")
    except (OSError, FormatError):
        return ""
