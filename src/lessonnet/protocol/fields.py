"""Frontmatter values, read as their authors meant them.

Errors name the key and its line but never the value, which nobody has screened for secrets yet.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from lessonnet.errors import FormatError
from lessonnet.protocol.header import Header, Value


def format_time(time: datetime) -> str:
    # `+00:00` and not `Z`, which 1.0 readers on Python 3.10 cannot parse.
    return time.astimezone(UTC).isoformat()


@dataclass(frozen=True)
class Fields:
    """One mapping in a header. Each reader gives None, or nothing, for an absent or null key."""

    header: Header
    values: dict[str, Value]
    path: tuple[str, ...] = ()

    def error(self, key: str, demand: str) -> FormatError:
        name = ".".join((*self.path, key))
        return FormatError(f"`{name}` {demand}", self.header.line_of(*self.path, key))

    def mapping(self, key: str) -> "Fields":
        value = self.values.get(key) or {}
        if not isinstance(value, dict):
            raise self.error(key, "must hold indented `key: value` pairs")
        return Fields(self.header, value, (*self.path, key))

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if isinstance(value, list | dict):
            raise self.error(key, "must be one value; if it is text, put it in quotes")
        return (value or "").strip() or None

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key) or []
        texts = []
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and len(item) == 1:
                # `- error: not found` is a phrase to its author and a mapping to YAML.
                [(before, after)] = item.items()
                if not isinstance(after, list | dict):
                    item = f"{before}: {after or ''}".strip()
            if not isinstance(item, str):
                raise self.error(key, "must be text or a list of texts; put each in quotes")
            if item.strip():
                texts.append(item)
        return tuple(texts)

    def fraction(self, key: str) -> float | None:
        if (text := self.text(key)) is None:
            return None
        demand = "must be a number from 0 to 1, such as 0.8"
        try:
            number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            raise self.error(key, demand) from None
        if not 0 <= number <= 1:
            raise self.error(key, demand)
        return round(number, 4)

    def count(self, key: str) -> int | None:
        if (text := self.text(key)) is None:
            return None
        if not (whole := re.fullmatch(r"([0-9]{1,12})(\.0*)?", text)):
            raise self.error(key, "must be a whole number, 0 or more")
        return int(whole[1])

    def time(self, key: str) -> datetime | None:
        """A time with no zone is UTC, so that every reader agrees on it."""
        if (text := self.text(key)) is None:
            return None
        demand = "must be an ISO 8601 time from 1970 on, such as 2026-01-31T09:30:00Z"
        try:
            time = datetime.fromisoformat(text.upper().replace("/", "-").removesuffix(" UTC"))
        except ValueError:
            raise self.error(key, demand) from None
        if not 1970 <= time.year < 9999:
            raise self.error(key, demand)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
