"""gptme's triggers, with gptme's meaning, and a limit on the time that they may take."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lessonnet.recall.store import Catalogue

if TYPE_CHECKING:
    from lessonnet.protocol.lesson import Lesson

SECONDS_EACH = 0.02
MAX_TIMEOUTS = 10
GRAM = 4


def triggers_of(lesson: "Lesson") -> Iterator[tuple[str, str, str | None]]:
    """Each as the key that it is found by, text that must occur, and a regex if that is not all."""
    for keyword in {keyword.strip().lower() for keyword in lesson.keywords} - {"*"}:
        pieces = re.split(r"\*+", keyword)
        literal = max(pieces, key=len)
        regex = r"\w*".join(map(re.escape, filter(None, pieces)))
        yield _key(literal), literal, regex if literal != keyword.strip("*") else None
    for pattern in {pattern.strip() for pattern in lesson.patterns}:
        with suppress(re.error, OverflowError, RecursionError):
            literal = _literal_in(pattern)
            yield _key(literal), literal, pattern
    for tool in {tool.strip().lower() for tool in lesson.tools}:
        yield f"tool: {tool}", "", None


def fired(catalogue: Catalogue, text: str, tools: Collection[str]) -> Counter[int]:
    """How many of each lesson's triggers fire."""
    text = text.lower()
    keys = {text[at : at + GRAM] for at in range(len(text) - GRAM + 1)}
    keys |= {"", *(f"tool: {tool.lower()}" for tool in tools)}
    counts: Counter[int] = Counter()
    timeouts = 0
    query = "SELECT lesson, literal, regex FROM triggers WHERE key IN {}"
    for lesson, literal, regex in catalogue.among(query, keys):
        try:
            if literal in text and (not regex or (timeouts < MAX_TIMEOUTS and _finds(regex, text))):
                counts[lesson] += 1
        except TimeoutError:
            timeouts += 1
    return counts


def _key(literal: str) -> str:
    """Keywords share their first letters more often than their last."""
    return literal[-GRAM:] if len(literal) >= GRAM else ""


def _literal_in(pattern: str) -> str:
    """The longest run of plain characters that every match has."""
    import warnings

    parser: Any = re._parser  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):
        re.compile(pattern)
        parts = parser.parse(pattern)
    runs = "".join(chr(it) if kind is parser.LITERAL and it < 128 else "\0" for kind, it in parts)
    return max(runs.lower().split("\0"), key=len)


def _finds(pattern: str, text: str) -> bool:
    """Python's engine stops only for a signal, which only the main thread is given."""
    import signal

    try:
        previous = signal.signal(signal.SIGVTALRM, _give_up)
    except (AttributeError, ValueError):
        import regex

        with suppress(regex.error):
            return bool(regex.search(pattern, text, regex.IGNORECASE, timeout=SECONDS_EACH))
        return False
    try:
        compiled = re.compile(pattern, re.IGNORECASE)
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_EACH)
        return bool(compiled.search(text))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _give_up(number: int, frame: object) -> None:
    raise TimeoutError
