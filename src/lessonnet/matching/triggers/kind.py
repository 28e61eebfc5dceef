"""What a kind of trigger must provide, and what its triggers are tried on."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

SECONDS_PER_REGEX = 0.02
MAX_TIMEOUTS = 10
"""After so many regexes have run out of time on one text, no more are tried."""

_KEY_LENGTH = 4
_ALWAYS_TRIED = ""


class Trigger(NamedTuple):
    """One trigger, in the form in which an index keeps it."""

    key: str
    """It is tried only on input that has this among its kind's `lookup_keys`."""
    literal: str = ""
    """Text that must occur."""
    pattern: str | None = None
    """What more must match, in a form that its kind understands."""


class TriggerInput:
    """What an agent has just been asked, or has just done."""

    def __init__(self, text: str, tools: Collection[str]) -> None:
        self.text = text.lower()
        self.tools = {tool.lower() for tool in tools}
        self._timeouts = 0

    @cached_property
    def text_keys(self) -> set[str]:
        """The `text_key` of every literal that could occur in the text."""
        starts = range(len(self.text) - _KEY_LENGTH + 1)
        return {self.text[start : start + _KEY_LENGTH] for start in starts} | {_ALWAYS_TRIED}

    def has_text(self, trigger: Trigger) -> bool:
        """Tell whether the text holds a trigger's literal, and matches its pattern as a regex."""
        if trigger.literal not in self.text:
            return False
        if not trigger.pattern:
            return True
        if self._timeouts >= MAX_TIMEOUTS:
            return False
        try:
            return _search_with_time_limit(trigger.pattern, self.text)
        except TimeoutError:
            self._timeouts += 1
            return False


class TriggerKind(Protocol):
    """One key under `match`. A trigger *as written* is one item of that key's list."""

    name: str

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        """Prepare one lesson's triggers for an index, leaving out any that cannot fire."""

    def lookup_keys(self, given: TriggerInput) -> Iterable[str]:
        """Return the keys of all the triggers that could fire on this input."""

    def fires(self, trigger: Trigger, given: TriggerInput) -> bool: ...

    def faults(
        self, written: str, always_loaded: Mapping[str, str], quote: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        """Yield a validation rule's name and a message for each way in which a trigger is weak.

        `always_loaded` is the lower-case text that an agent sees in every run, by the name of its
        file. A message that repeats the trigger passes it through `quote`, which hides secrets.
        """

    def hazard(self, written: Sequence[str]) -> str | None:
        """Say why a person should read these triggers before they are adopted, if one should."""


def text_key(literal: str) -> str:
    """Return the key for a trigger that needs `literal` in the text.

    It is the literal's end, because keywords share their first letters more often than their last.
    """
    if len(literal) < _KEY_LENGTH:
        return _ALWAYS_TRIED
    return literal[-_KEY_LENGTH:]


def _search_with_time_limit(pattern: str, text: str) -> bool:
    """Search for a regex, and raise TimeoutError if that takes too long."""
    import signal

    try:
        previous_handler = signal.signal(signal.SIGVTALRM, _raise_timeout)
    except (AttributeError, ValueError):
        # Python's engine stops only for a signal, which Windows and other threads do not get.
        return _search_with_regex_library(pattern, text)
    try:
        compiled = re.compile(pattern, re.IGNORECASE)
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_REGEX)
        return bool(compiled.search(text))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)


def _search_with_regex_library(pattern: str, text: str) -> bool:
    import regex

    try:
        return bool(regex.search(pattern, text, regex.IGNORECASE, timeout=SECONDS_PER_REGEX))
    except regex.error:
        return False


def _raise_timeout(signal_number: int, frame: object) -> None:
    raise TimeoutError
