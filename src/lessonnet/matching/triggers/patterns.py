"""`match.patterns`, with gptme's meaning: Python regexes that ignore letter case."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from lessonnet.matching.triggers.kind import Trigger, TriggerInput, needing

REGEX_HAZARD = "has a regex trigger, which gptme runs with no time limit"

_MATCHES_ANYTHING = r"(?:[\^$.*+?()|]|\\[wWsSb])*"
_ASCII_LIMIT = 128
_USEFUL_LENGTH = 4
"""A shorter literal is in too many texts to rule any out."""
_MAX_ALTERNATIVES = 32

_PARSER: Any = re._parser  # type: ignore[attr-defined]
_Parts = list[tuple[Any, Any]]


class Patterns:
    name = "patterns"

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        for pattern in {pattern.strip() for pattern in written}:
            if _is_valid(pattern):
                for literals in _required_literals(_parse(pattern)):
                    yield needing(literals, pattern, pattern)

    def lookup_keys(self, given: TriggerInput) -> Iterable[str]:
        return given.text_keys

    def fires(self, trigger: Trigger, given: TriggerInput) -> bool:
        return given.has_text(trigger)

    def faults(
        self, written: str, always_loaded: Mapping[str, str], quote: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        if not _is_valid(written):
            yield "bad-pattern", "a pattern is no valid regex, so it never fires"
        elif re.fullmatch(_MATCHES_ANYTHING, written):
            yield "always-fires", "a pattern fits any text, so it will always fire"

    def hazard(self, written: Sequence[str]) -> str | None:
        if written:
            return REGEX_HAZARD
        return None


def _is_valid(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


def _parse(pattern: str) -> _Parts:
    with warnings.catch_warnings(action="ignore"):
        return _without_groups(_PARSER.parse(pattern))


def _without_groups(parts: _Parts) -> _Parts:
    """Put the contents of each plain group in its place."""
    flat = []
    for operation, argument in parts:
        if operation is _PARSER.SUBPATTERN:
            flat += _without_groups(argument[-1])
        else:
            flat.append((operation, argument))
    return flat


def _required_literals(parts: _Parts) -> list[list[str]]:
    """Return lists of literals, such that every match of a regex holds all those of one list.

    There is one list, unless the regex has its only long literals among alternatives.
    """
    literals = _runs_of_literals(parts)
    if any(len(literal) >= _USEFUL_LENGTH for literal in literals):
        return [literals]
    for position, (operation, argument) in enumerate(parts):
        if operation is _PARSER.BRANCH and len(argument[1]) <= _MAX_ALTERNATIVES:
            before, after = parts[:position], parts[position + 1 :]
            ways = [before + _without_groups(branch) + after for branch in argument[1]]
            return [_runs_of_literals(way) for way in ways]
    return [literals]


def _runs_of_literals(parts: _Parts) -> list[str]:
    """Return each run of plain ASCII in a regex, in lower case."""
    runs = [""]
    for operation, argument in parts:
        if operation is _PARSER.LITERAL and 0 < argument < _ASCII_LIMIT:
            runs[-1] += chr(argument)
        else:
            runs.append("")
    return [run.lower() for run in runs if run]
