"""Frontmatter values, read as their authors meant them.

Errors name the key and its line but never the value, which nobody has screened for secrets yet.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from lessonnet.errors import FormatError
from lessonnet.protocol.header import Header, Value

_WHOLE_NUMBER = re.compile(r"(?P<digits>[0-9]{1,12})(?:\.0*)?")
_FIRST_YEAR = 1970
_LAST_YEAR = 9998
"""One short of Python's last, so that changing the zone or adding a second cannot overflow."""


def format_time(time: datetime) -> str:
    """Write a time in UTC, with `+00:00`: 1.0 readers on Python 3.10 cannot parse `Z`."""
    return time.astimezone(UTC).isoformat()


@dataclass(frozen=True)
class Fields:
    """One mapping in a header, with a reader for each type of value.

    For a key that is absent or null, a reader returns None or an empty collection.
    """

    header: Header
    values: dict[str, Value]
    path: tuple[str, ...] = ()
    """The keys that lead to this mapping from the top."""

    def error(self, key: str, problem: str) -> FormatError:
        """Return an error that names a key and its line. `problem` follows the key's name."""
        name = ".".join((*self.path, key))
        return FormatError(f"`{name}` {problem}", self.header.line_of(*self.path, key))

    def mapping(self, key: str) -> "Fields":
        """Read a nested mapping."""
        value = self.values.get(key) or {}
        if not isinstance(value, dict):
            raise self.error(key, "must hold indented `key: value` pairs")
        return Fields(self.header, value, (*self.path, key))

    def text(self, key: str) -> str | None:
        """Read one value as stripped text. Blank text counts as absent."""
        value = self.values.get(key)
        if value is None:
            return None
        if not isinstance(value, str):
            raise self.error(key, "must be one value; if it is text, put it in quotes")
        return value.strip() or None

    def texts(self, key: str) -> tuple[str, ...]:
        """Read a list of texts, less any that are blank. A lone text is a list of one."""
        value = self.values.get(key)
        if not value:
            return ()
        items = value if isinstance(value, list) else [value]
        texts = []
        for item in items:
            text = item if isinstance(item, str) else _phrase_with_colon(item)
            if text is None:
                raise self.error(key, "must be text or a list of texts; put each in quotes")
            if text.strip():
                texts.append(text)
        return tuple(texts)

    def texts_or_nothing(self, key: str) -> tuple[str, ...]:
        """Read a list of texts, and take any other value for an empty one."""
        try:
            return self.texts(key)
        except FormatError:
            return ()

    def fraction(self, key: str) -> float | None:
        """Read a number from 0 to 1, which may be written as a percentage."""
        text = self.text(key)
        if text is None:
            return None
        problem = "must be a number from 0 to 1, such as 0.8"
        try:
            number = float(text.removesuffix("%"))
        except ValueError:
            raise self.error(key, problem) from None
        if text.endswith("%"):
            number /= 100
        if not 0 <= number <= 1:
            raise self.error(key, problem)
        return round(number, 4)

    def count(self, key: str) -> int | None:
        """Read a whole number, which may be written as `3.0`."""
        text = self.text(key)
        if text is None:
            return None
        number = _WHOLE_NUMBER.fullmatch(text)
        if number is None:
            raise self.error(key, "must be a whole number, 0 or more")
        return int(number["digits"])

    def time(self, key: str) -> datetime | None:
        """Read a time. One with no zone is in UTC, so that every reader agrees on it."""
        text = self.text(key)
        if text is None:
            return None
        problem = "must be an ISO 8601 time from 1970 on, such as 2026-01-31T09:30:00Z"
        try:
            time = datetime.fromisoformat(text.upper().replace("/", "-").removesuffix(" UTC"))
        except ValueError:
            raise self.error(key, problem) from None
        if not _FIRST_YEAR <= time.year <= _LAST_YEAR:
            raise self.error(key, problem)
        if time.tzinfo is None:
            return time.replace(tzinfo=UTC)
        return time.astimezone(UTC)


def _phrase_with_colon(item: Value) -> str | None:
    """Return the phrase that YAML took for a mapping, as it does `- error: not found`, or None."""
    if not isinstance(item, dict) or len(item) != 1:
        return None
    [(before, after)] = item.items()
    if isinstance(after, list | dict):
        return None
    return f"{before}: {after or ''}".strip()
