"""The globs of a lesson's `paths`, which are written as in a .gitignore file."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from lessonnet.matching.regexes import search_with_time_limit

MAX_EXPANSIONS = 32

_WILDCARD = r"[*?\\]+|\[[^]]*]?"


class Glob(NamedTuple):
    """A glob, made ready beforehand so that the hook needs no library to try it."""

    written: str
    regex: str
    includes: bool
    """False for a glob that starts with `!`."""
    literal: str
    """Text that every path which it matches holds."""
    folder: str
    """The folder that it names before any wildcard, with its slash. It may be empty."""

    @property
    def narrowness(self) -> int:
        """How much of a path it spells out."""
        return len(re.sub(_WILDCARD, "", self.written))


def compile_globs(written: Iterable[str]) -> list[Glob]:
    """Compile globs, leaving out any that is not valid. `{a,b}` gives one for each of a and b."""
    from pathspec import GitIgnoreSpec

    globs = []
    for original in written:
        for glob in expand_braces(original.strip()):
            line = re.sub(r"^(!?)\./", r"\1/", glob)
            with suppress(ValueError, re.error):
                for pattern in GitIgnoreSpec.from_lines([line]).patterns:
                    if pattern.regex is not None:
                        globs.append(_describe(line, pattern.regex.pattern, bool(pattern.include)))
    return globs


def matching_glob(globs: Iterable[Glob], path: str) -> Glob | None:
    """Return the narrowest glob that takes a path in, unless a later one leaves it out."""
    matches: list[Glob] = []
    for glob in globs:
        with suppress(TimeoutError):
            if glob.literal in path and search_with_time_limit(glob.regex, path):
                matches = [*matches, glob] if glob.includes else []
    return max(matches, key=lambda glob: glob.narrowness, default=None)


def covers_folder(globs: Iterable[Glob], folder: str) -> bool:
    """Tell whether work in a folder, given with its last slash, is work on these globs' files."""
    is_covered = False
    for glob in globs:
        if matching_glob([glob._replace(includes=True)], f"{folder}any"):
            is_covered = glob.includes
        elif glob.includes and glob.folder and folder.startswith(glob.folder):
            is_covered = True
    return is_covered


def _describe(line: str, regex: str, includes: bool) -> Glob:
    pieces = re.split(_WILDCARD, line.removeprefix("!"))
    literal = max((piece.strip("/") for piece in pieces), key=len)
    folder = pieces[0].lstrip("/").rpartition("/")[0]
    return Glob(line, regex, includes, literal, f"{folder}/" if folder else "")


def expand_braces(glob: str) -> Iterator[str]:
    parts = re.split(r"\{([^{}]*,[^{}]*)}", glob)
    choices = [part.split(",") if number % 2 else [part] for number, part in enumerate(parts)]
    return islice(map("".join, product(*choices)), MAX_EXPANSIONS)
