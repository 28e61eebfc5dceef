"""Finding the characters that a model reads and a reviewer does not see."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lessonnet.protocol.header import Value
from lessonnet.protocol.lesson import Lesson

MAX_REPORTED = 10

_ZERO_WIDTH_SPACE = "\u200b"
_EMOJI_SELECTOR = "\ufe0f"
_KEYCAP = "\u20e3"
_BLACK_FLAG = "\U0001f3f4"
_FIRST_TAG_CHARACTER = 0xE0000
_FIRST_SHAPED_CHARACTER = "\u0590"
"""Where Hebrew starts. The scripts before it have no use for joiners or selectors."""
_UNSPACED_SCRIPTS = "\u0e00-\u109f\u1780-\u17b3\u17b6-\u17ff"
"""Thai, Lao, Myanmar and Khmer, where a zero-width space marks the end of a word."""
_VARIATION_SELECTORS = "\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
_JOINERS = "\u200b\u200c\u200d\u034f\u180e"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
# Controls, line separators and Unicode's default-ignorable code points.
_HIDDEN = re.compile(
    f"[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u115f\u1160\u17b4\u17b5\u2028-\u202e\u2060-\u206f\u3164"
    f"\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
    f"{_VARIATION_SELECTORS}{_JOINERS}{_DIRECTION_MARKS}]"
)
_VARIATION_SELECTOR = re.compile(f"[{_VARIATION_SELECTORS}]")


def _flag_emoji(region: str) -> str:
    tags = (chr(_FIRST_TAG_CHARACTER + ord(letter)) for letter in f"{region}\x7f")
    return _BLACK_FLAG + "".join(tags)


# The only emoji that are spelled in tag characters: England, Scotland and Wales.
_TAGGED_FLAGS = re.compile("|".join(map(_flag_emoji, ("gbeng", "gbsct", "gbwls"))))


@dataclass(frozen=True)
class HiddenCharacter:
    """An invisible character, and where it is in a lesson's file."""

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
    """Return the first few hidden characters in a lesson's text, or else in its YAML escapes."""
    if typed := list(islice(_hidden_in_text(lesson), MAX_REPORTED)):
        return typed
    return list(islice(_hidden_in_escapes(lesson), MAX_REPORTED))


def texts_in(value: Value) -> Iterator[str]:
    """Yield every string in a frontmatter value, at any depth, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif value:
        yield from value.keys()
        for item in value.values():
            yield from texts_in(item)


def hidden_offsets(line: str) -> Iterator[int]:
    """Yield the offset of each invisible character that has no honest use where it stands."""
    if not _HIDDEN.search(line):
        return
    # Cover the flags' tags with visible characters, as many of them, so that the offsets hold.
    line = _TAGGED_FLAGS.sub(lambda flag: _BLACK_FLAG * len(flag[0]), line)
    right_to_left = any(map(_is_right_to_left_letter, line))
    for match in _HIDDEN.finditer(line):
        if not _has_honest_use(line, match.start(), right_to_left=right_to_left):
            yield match.start()


def _hidden_in_text(lesson: Lesson) -> Iterator[HiddenCharacter]:
    for number, line in enumerate(lesson.text.split("\n"), start=1):
        for offset in hidden_offsets(line):
            yield HiddenCharacter(line[offset], line=number, column=offset + 1)


def _hidden_in_escapes(lesson: Lesson) -> Iterator[HiddenCharacter]:
    header = lesson.document.header
    for key, value in header.data.items():
        for text in texts_in({key: value}):
            for offset in hidden_offsets(text):
                yield HiddenCharacter(text[offset], line=header.line_of(key), column=None)


def _has_honest_use(line: str, offset: int, *, right_to_left: bool) -> bool:
    """Return whether the invisible character at `offset` shapes what is beside it.

    A run of them never does: it can only carry a message.
    """
    character = line[offset]
    previous = line[offset - 1] if offset > 0 else ""
    if character in _DIRECTION_MARKS:
        return right_to_left and not _HIDDEN.match(previous)
    if _VARIATION_SELECTOR.match(character):
        is_keycap = line.startswith(_KEYCAP, offset + 1) and previous.isprintable()
        return _can_be_shaped(previous) or is_keycap
    if character == _ZERO_WIDTH_SPACE:
        return bool(re.match(f"[{_UNSPACED_SCRIPTS}]", previous))
    if character in _JOINERS:
        if previous == _EMOJI_SELECTOR:  # the joiner belongs to the emoji before the selector
            previous = line[offset - 2] if offset > 1 else ""
        return _can_be_shaped(previous)
    return False


def _can_be_shaped(character: str) -> bool:
    """Return whether this is a symbol, an emoji or of a script beyond Latin, Greek and Cyrillic."""
    is_shapeable = character >= _FIRST_SHAPED_CHARACTER or character in ("©", "®")
    return is_shapeable and not _HIDDEN.match(character)


def _is_right_to_left_letter(character: str) -> bool:
    return character.isalpha() and unicodedata.bidirectional(character) in ("R", "AL")
