"""`match.patterns`, with gptme's meaning: Python regexes that ignore letter case."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from lessonnet.matching.triggers.kind import Trigger, TriggerInput, text_key

_MATCHES_ANYTHING = r"(?:[\^$.*+?()|]|\\[wWsSb])*"
_ASCII_LIMIT = 128


class Patterns:
    name = "patterns"

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        for pattern in {pattern.strip() for pattern in written}:
            if _is_valid(pattern):
                literal = _required_literal(pattern)
                yield Trigger(text_key(literal), literal, pattern)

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
            return "has a regex trigger, which gptme runs with no time limit"
        return None


def _is_valid(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


def _required_literal(pattern: str) -> str:
    """Return the longest run of plain ASCII that every match of a valid regex holds."""
    parser: Any = re._parser  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):
        parts = parser.parse(pattern)
    runs = [""]
    for operation, argument in parts:
        if operation is parser.LITERAL and 0 < argument < _ASCII_LIMIT:
            runs[-1] += chr(argument)
        else:
            runs.append("")
    return max(runs, key=len).lower()
