"""Characters that a model reads and a reviewer does not see."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lessonnet.protocol.header import Value
from lessonnet.protocol.lesson import Lesson

MAX_REPORTED = 10

_SELECTORS = "\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
_JOINERS = "\u200b\u200c\u200d\u034f\u180e"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
# Controls, line separators and Unicode's default-ignorable code points.
_HIDDEN = re.compile(
    f"[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u115f\u1160\u17b4\u17b5\u2028-\u202e\u2060-\u206f\u3164"
    f"\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
    f"{_SELECTORS}{_JOINERS}{_DIRECTION_MARKS}]"
)
_SELECTOR = re.compile(f"[{_SELECTORS}]")
# The only emoji that are spelled in tag characters: England, Scotland and Wales.
_FLAGS = re.compile(
    "|".join(
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
        for region in ("gbeng", "gbsct", "gbwls")
    )
)


@dataclass(frozen=True)
class HiddenCharacter:
    character: str
    line: int
    column: int | None
    """None for an escape in a quoted YAML value."""

    def __str__(self) -> str:
        place = f"column {self.column}" if self.column else "in an escape"
        return f"line {self.line}, {place}: the invisible character {self.name}"

    @property
    def name(self) -> str:
        return f"U+{ord(self.character):04X} {unicodedata.name(self.character, '')}".strip()


def find_hidden(lesson: Lesson) -> list[HiddenCharacter]:
    header = lesson.document.header
    typed = (
        HiddenCharacter(line[at], number, at + 1)
        for number, line in enumerate(lesson.text.split("\n"), start=1)
        for at in hidden_offsets(line)
    )
    escaped = (
        HiddenCharacter(text[at], header.line_of(key), None)
        for key, value in header.data.items()
        for text in texts_in({key: value})
        for at in hidden_offsets(text)
    )
    return list(islice(typed, MAX_REPORTED)) or list(islice(escaped, MAX_REPORTED))


def texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif value:
        yield from value
        yield from texts_in(list(value.values()))


def hidden_offsets(line: str) -> Iterator[int]:
    if not _HIDDEN.search(line):
        return
    line = _FLAGS.sub(lambda flag: "\U0001f3f4" * len(flag[0]), line)
    right_to_left = any(
        char.isalpha() and unicodedata.bidirectional(char) in ("R", "AL") for char in line
    )
    for found in _HIDDEN.finditer(line):
        at = found.start()
        if not _has_a_use(
            found[0], line[max(0, at - 2) : at], line[at + 1 : at + 2], right_to_left
        ):
            yield at


def _has_a_use(char: str, before: str, after: str, right_to_left: bool) -> bool:
    """Whether the character shapes what is beside it. A run of them can only carry a message."""
    if char in _DIRECTION_MARKS:
        return right_to_left and not _HIDDEN.match(before[-1:])
    if _SELECTOR.match(char):
        return _is_shaped(before[-1:]) or (after == "\u20e3" and before[-1:].isprintable())
    if char == "\u200b":  # marks word ends in Thai, Lao, Myanmar and Khmer
        return bool(re.match("[\u0e00-\u109f\u1780-\u17b3\u17b6-\u17ff]", before[-1:]))
    return char in _JOINERS and _is_shaped(before.removesuffix("\ufe0f")[-1:])


def _is_shaped(char: str) -> bool:
    """Symbols, emoji and the scripts beyond Latin, Greek and Cyrillic."""
    return (char >= "\u0590" or char in ("©", "®")) and not _HIDDEN.match(char)
