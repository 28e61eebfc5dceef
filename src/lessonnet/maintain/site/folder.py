"""The output folder. A list in it names what `site` wrote, and nothing else is ever touched."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.progress import Progress

LIST_FILE = ".lessonnet-site"
_HEADING = "# lessonnet site 1: the files that it wrote here, and may replace or delete"
_MAX_LIST_BYTES = 256 * 1024 * 1024
# The list may have been committed, and edited by anyone, so it can name only what a site has.
_NAME = r"[^./\\:\0][^/\\:\0]*"
_OURS = re.compile(rf"\.nojekyll|assets/{_NAME}|(?:(?:lessons|agents)(?:/{_NAME})*/)?{_NAME}\.html")
_ELSEWHERE = "name a new or empty folder with --output"


def written_before(folder: Path) -> set[str]:
    """Refuses a folder that holds something, and no site."""
    listing = folder / LIST_FILE
    if not listing.exists():
        if os.path.lexists(folder) and not folder.is_dir():
            raise LessonnetError(f"{folder} is not a folder; {_ELSEWHERE}")
        if folder.exists() and any(folder.iterdir()):
            raise LessonnetError(f"{folder} holds files that are not a site's; {_ELSEWHERE}")
        return set()
    with suppress(FormatError, ValueError):
        heading, *names = read_bounded(listing, _MAX_LIST_BYTES).decode().splitlines()
        if heading == _HEADING and all(map(_OURS.fullmatch, names)):
            return set(names)
    raise LessonnetError(f"{listing} is damaged, or is a later release's; {_ELSEWHERE}")


def write_site(folder: Path, files: Mapping[str, Callable[[], str]], progress: Progress) -> int:
    """Make the folder hold `files`, and say how many stale ones went."""
    before = written_before(folder)
    _check_the_way(folder, before, files)
    # Listed before they exist, so that the run after an interrupted one knows them for its own.
    _write_list(folder, {*before, *files})
    stale = sorted(before - files.keys())
    for name in stale:
        _remove(folder, name)
    for done, (name, render) in enumerate(files.items(), start=1):
        write_atomically(folder / name, render())
        progress("Writing", done, len(files))
    _write_list(folder, files)
    return len(stale)


def _check_the_way(folder: Path, before: set[str], names: Collection[str]) -> None:
    parents = {name.rpartition("/")[0] for name in (*before, *names)}
    nested = {it for name in parents for it in PurePosixPath(name, "file").parents[:-1]}
    strangers = [
        *(folder / name for name in names if name not in before and os.path.lexists(folder / name)),
        *(path for it in nested if (path := folder / it).is_symlink() or path.is_file()),
    ]
    if strangers:
        raise LessonnetError(
            f"{min(strangers)} is in the way, and `site` did not write it; move it, or {_ELSEWHERE}"
        )


def _write_list(folder: Path, names: Collection[str]) -> None:
    write_atomically(folder / LIST_FILE, "\n".join([_HEADING, *sorted(names), ""]))


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # at the first folder that is not empty
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()
