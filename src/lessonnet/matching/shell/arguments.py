"""A command's arguments, sorted into flags and plain words."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lessonnet.matching.shell.programs import FlagSyntax, flag_syntax


class Flag(NamedTuple):
    name: str
    """With its dashes, such as `-f` or `--force`. A word such as `-rf` holds two flags."""
    value: str | None = None


class PlainWord(NamedTuple):
    text: str
    after: str | None = None
    """The flag just before it, if it may be that flag's value."""


class Arguments(NamedTuple):
    flags: tuple[Flag, ...]
    plain_words: tuple[PlainWord, ...]


@lru_cache(maxsize=1024)
def read_arguments(program: str, words: tuple[str, ...]) -> Arguments:
    """Sort a program's arguments.

    Only the program knows whether `build` in `-v build` is a value. Unless `programs` tells, such
    a word is listed both as the flag's value and as a plain word.
    """
    syntax = flag_syntax(program, words)
    flags: list[Flag] = []
    plain_words: list[PlainWord] = []
    open_flag = None
    remaining = iter(words)
    for word in remaining:
        if open_flag and syntax.takes_value(open_flag):
            flags[-1] = Flag(open_flag, word)
            open_flag = None
        elif word == "--":
            flags.append(Flag(word))
            plain_words.extend(_after_double_dash(list(remaining)))
        elif re.match(r"--?[\w*]", word):
            flags.extend(_flags_in(word, syntax))
            name, value = flags[-1]
            open_flag = name if value is None and syntax.takes_value(name) is not False else None
        else:
            if open_flag:
                flags[-1] = Flag(open_flag, word)
            plain_words.append(PlainWord(word, after=open_flag))
            open_flag = None
    return Arguments(tuple(flags), tuple(plain_words))


def _after_double_dash(words: Sequence[str]) -> Iterator[PlainWord]:
    """Nothing here is a flag of this program, but it may be one for a script that it runs."""
    for word in words:
        yield PlainWord(word, after="--" if word.startswith("-") else None)


def _flags_in(word: str, syntax: FlagSyntax) -> Iterator[Flag]:
    name, equals, value = word.partition("=")
    if not word.startswith("--") and not syntax.has_one_dash_words:
        letters = re.split(r"\W", word[1:], maxsplit=1)[0]
        for position, letter in enumerate(letters, start=2):
            if syntax.takes_value(f"-{letter}"):
                yield from (Flag(f"-{earlier}") for earlier in letters[: position - 2])
                yield Flag(f"-{letter}", word[position:].removeprefix("=") or None)
                return
        rest = word[1 + len(letters) :]
        if not rest.startswith(("-", "*")):  # as in `-auto-approve`
            yield from (Flag(f"-{earlier}") for earlier in letters[:-1])
            yield Flag(f"-{letters[-1]}", rest.removeprefix("=") or None)
            return
    if syntax.has_one_dash_words:
        name = "-" + name.lstrip("-")
    yield Flag(name, value if equals else None)
