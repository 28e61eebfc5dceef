"""A trigger under `match.commands`, and whether a simple command is one that it means."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from lessonnet.matching.shell.arguments import Arguments, Flag, PlainWord, read_arguments
from lessonnet.matching.shell.command import SimpleCommand
from lessonnet.matching.shell.programs import flag_syntax, without_minor_version
from lessonnet.matching.shell.sketch import without_quoting
from lessonnet.matching.shell.syntax import path_from, words_of_lone_command

MAX_CHARACTERS = 500

_HELP_FLAGS = {"--help", "-help"}
_HELPED_BY_DASH_H = {"git", "gh", "npm", "pnpm", "yarn", "pip", "uv", "cargo", "terraform"}


class CommandPattern(NamedTuple):
    words: tuple[str, ...]

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    def matches(self, command: SimpleCommand) -> bool:
        if not _is_program(self.words[0], command):
            return False
        # With `pip*` for a program, both sides are read as the program that is really run.
        wanted = read_arguments(command.program, self.words[1:])
        given = read_arguments(command.program, command.arguments)
        if _asks_for_help(command.program, given) and not _asks_for_help(command.program, wanted):
            return False

        maybe_plain = {Flag(word.after, word.text) for word in wanted.plain_words if word.after}
        for flag in wanted.flags:
            if not self._has_flag(given, Flag(flag.name) if flag in maybe_plain else flag):
                return False
        return self._has_plain_words(given, wanted)

    def clues(self) -> list[str]:
        """Return what the text of every matching script shows, in the notation of `sketch`."""
        clues = list(_clues_in(_tidy_path(self.words[0])))
        if "*" in self.program:  # how the arguments are read depends on the program
            return clues + [f"*{letters}" for letters in _sure_letters(self.words[1:])]
        wanted = read_arguments(self.program, self.words[1:])
        plain_texts = {word.text for word in wanted.plain_words}
        for flag in wanted.flags:
            clues.extend(self._clues_of_flag(flag.name))
            if flag.value and flag.value not in plain_texts:
                clues.extend(_clues_in(f"*{_tidy_path(flag.value)}"))  # it may touch its flag
        for word in wanted.plain_words:
            spellings = self._spellings_of_plain(word, wanted)
            if len(spellings) > 1:
                clues.append("|".join(spellings))
            elif word.after and any(map(_is_short, self._spellings(word.after))):
                clues.extend(_clues_in(f"*{_tidy_path(word.text)}"))
            else:
                clues.extend(_clues_in(_tidy_path(word.text)))
        return clues

    def _has_flag(self, given: Arguments, wanted: Flag) -> bool:
        spellings = self._spellings(wanted.name)
        for name, value in given.flags:
            if not any(_fits(spelling, name) for spelling in spellings):
                continue
            if wanted.value is None or (value is not None and _is_word(wanted.value, value)):
                return True
        return False

    def _has_plain_words(self, given: Arguments, wanted: Arguments) -> bool:
        """Tell whether the wanted words come in order, with only flags and values between."""
        positions = {0}  # each place in the given words at which the next wanted one may be sought
        for word in wanted.plain_words:
            spellings = self._spellings_of_plain(word, wanted)
            after_it = {end for start in positions for end in _ends_of(spellings, given, start)}
            if word.after and self._has_flag(given, Flag(word.after, word.text)):
                after_it |= positions  # it was a value, and so may stand anywhere
            positions = after_it
        return bool(positions)

    def _spellings(self, word: str) -> list[str]:
        return flag_syntax(self.program, self.words[1:]).spellings(word)

    def _spellings_of_plain(self, word: PlainWord, wanted: Arguments) -> list[str]:
        is_subcommand = word == wanted.plain_words[0] and word.text.isalpha() and not word.after
        return self._spellings(word.text) if is_subcommand else [word.text]

    def _clues_of_flag(self, name: str) -> list[str]:
        clues_by_spelling = [
            [spelling] if _is_short(spelling) else list(_clues_in(spelling))
            for spelling in self._spellings(name)
        ]
        if len(clues_by_spelling) == 1:
            return clues_by_spelling[0]
        return ["|".join(clues[-1] for clues in clues_by_spelling)]


def parse_pattern(written: str) -> CommandPattern | None:
    """Return the pattern of a trigger, or None if the trigger is not one simple command."""
    if len(written) > MAX_CHARACTERS:
        return None
    words = words_of_lone_command(written.strip())
    if not words or not re.fullmatch(r"[^\s-]\S*", words[0]):
        return None
    return CommandPattern(words)


def _ends_of(spellings: list[str], given: Arguments, start: int) -> Iterator[int]:
    """Yield the position after each place where a word stands, if only values come before it."""
    for position in range(start, len(given.plain_words)):
        word = given.plain_words[position]
        if any(_is_word(spelling, word.text) for spelling in spellings):
            yield position + 1
        if not word.after:
            return


def _asks_for_help(program: str, arguments: Arguments) -> bool:
    names = {flag.name for flag in arguments.flags}
    return bool(names & _HELP_FLAGS) or ("-h" in names and program in _HELPED_BY_DASH_H)


def _is_program(wanted: str, command: SimpleCommand) -> bool:
    if "/" not in wanted:
        return _fits(wanted, command.program) or wanted == without_minor_version(command.program)
    path = command.words[0]
    if "/" not in path and "." not in path:  # the shell finds it on the PATH
        return False
    if wanted.startswith("/"):
        return _is_word(wanted, path)
    ending = f"*/{_tidy_path(wanted)}"
    spellings = (path, path_from(command.directory, path))
    return any(_fits(ending, f"/{_tidy_path(spelling)}") for spelling in spellings)


def _is_word(wanted: str, given: str) -> bool:
    wanted = _tidy_path(wanted)
    return _fits(wanted, given) or _fits(wanted, _tidy_path(given))


def _fits(wanted: str, given: str) -> bool:
    """Compare two words, of which the first may hold `*` but no other wildcard."""
    if "*" not in wanted:
        return wanted == given
    return fnmatchcase(given, re.sub(r"[?\[]", r"[\g<0>]", wanted))


def _tidy_path(word: str) -> str:
    """Return one spelling for `./build/` and `build`, and for `$HOME` and `~`."""
    word = re.sub(r"^\$(HOME|\{HOME\})(?=/|$)", "~", word)
    word = re.sub(r"^\./(?=[^*])", "", word)
    return re.sub(r"(?<=[^*/])/$", "", word)


def _is_short(flag: str) -> bool:
    return bool(re.fullmatch(r"-\w", flag))


def _clues_in(word: str) -> Iterator[str]:
    for run in re.findall(r"[\w*]+", without_quoting(word)):
        if "*" in run:
            yield from (f"*{piece}" for piece in run.split("*") if piece)
        else:
            yield run


def _sure_letters(words: tuple[str, ...]) -> Iterator[str]:
    """Yield the runs of letters that a command holds however its flags are read."""
    for word in words:
        if word.startswith("--") or not word.startswith("-"):
            yield from re.findall(r"\w+", without_quoting(_tidy_path(word)))
