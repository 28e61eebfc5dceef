"""The YAML of a lesson's frontmatter: read strictly, and edited as text.

Every scalar is read as the text that was typed, because YAML's guesses are wrong for lessons:
the keyword `no` is not false, and the version `1.10` is not 1.1.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import yaml
from frontmatter.default_handlers import SafeLoader  # libyaml's, where PyYAML has it
from yaml.reader import Reader

from lessonnet.errors import FormatError

MAX_DEPTH = 20

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"
Writable: TypeAlias = str | float | list[str] | Mapping[str, object]
Position: TypeAlias = tuple[int, int]  # line and column, from zero

_KEYS_IN_ANY_CASE = frozenset(
    {"match", "keywords", "patterns", "tools", "description"}
    | {"network", "status", "confidence", "share"}
)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_YAML_WORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_QUOTE_IT = "if this is text, put it in quotes"


@dataclass(frozen=True)
class Header:
    text: str
    data: dict[str, Value]
    first_line: int
    spans: dict[tuple[str, ...], tuple[Position, Position]]
    """Where each key starts and its value ends, for the top two levels."""
    end: Position
    """Where one more top-level key would go."""
    flow: bool

    def line_of(self, *path: str) -> int:
        """The file's line that holds a key, or else its parent."""
        span = self.spans.get(path) or self.spans.get(path[:1])
        return self.first_line + (span[0][0] if span else 0)

    def text_of(self, key: str) -> str:
        span = self.spans.get((key,))
        return self.text[self._offset(span[0]) : self._offset(span[1])] if span else ""

    def spliced(self, key: str, value: Writable) -> str:
        """This text with one top-level key set, and every other character as it was."""
        indent = " " * (self.spans[next(iter(self.data)),][0][1] if self.data else 0)
        entry = f'"{key}": {_json(value)}' if self.flow else _block(key, value, indent)
        if old := self.text_of(key):
            start = self._offset(self.spans[key,][0])
            return self.text[:start] + entry + self.text[start + len(old.rstrip()) :]
        entry = (", " if self.data else "") + entry if self.flow else f"{indent}{entry}\n"
        end = self._offset(self.end)
        return self.text[:end] + entry + self.text[end:]

    def without(self, key: str) -> str:
        """This text less one top-level key."""
        if not (entry := self.text_of(key).rstrip()):
            return self.text
        start = self._offset(self.spans[key,][0])
        before, after = self.text[:start], self.text[start + len(entry) :]
        if not self.flow:
            return before.rstrip(" ") + after.lstrip(" ").removeprefix("\n")
        if before.rstrip().endswith(","):
            return before.rstrip().removesuffix(",") + after
        return before + after.lstrip().removeprefix(",")

    def _offset(self, position: Position) -> int:
        line, column = position
        return [0, *(found.end() for found in _LINE_BREAK.finditer(self.text))][line] + column


def parse_header(text: str, first_line: int) -> Header:
    if control := Reader.NON_PRINTABLE.search(text):
        raise FormatError(
            f"the frontmatter holds the control character U+{ord(control[0]):04X}; remove it",
            first_line + text.count("\n", 0, control.start()),
        )
    try:
        return _Builder(text, first_line).header()
    except yaml.MarkedYAMLError as error:
        # For an unclosed quote or a missing colon, the place where it began is the useful one.
        scanning = (error.context or "").startswith("while scanning")
        mark = (error.context_mark if scanning else None) or error.problem_mark
        raise FormatError(
            f"the frontmatter is not valid YAML ({error.problem}); "
            "indent with spaces, and put text with special characters in quotes",
            first_line + (mark.line if mark else 0),
        ) from None


class _Builder:
    """Builds values from parser events, so that an alias or deep nesting is refused unexpanded."""

    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._first_line = first_line
        self._events = yaml.parse(text, Loader=SafeLoader)
        self._spans: dict[tuple[str, ...], tuple[Position, Position]] = {}
        self._value_end: Position = (0, 0)
        self._block_end: Position = (0, 0)

    def header(self) -> Header:
        next(self._events)
        if isinstance(event := next(self._events), yaml.StreamEndEvent):
            return Header(self._text, {}, self._first_line, {}, _start(event), flow=False)
        root = next(self._events)
        data = self._value(root, ())
        if not isinstance(root, yaml.MappingStartEvent) or not isinstance(data, dict):
            raise self._error(root, "the frontmatter must be `key: value` pairs")
        next(self._events)
        if not isinstance(event := next(self._events), yaml.StreamEndEvent):
            raise self._error(event, "the frontmatter holds a second YAML document; remove it")
        end = self._block_end
        if root.flow_style:
            end = self._spans[next(reversed(data)),][1] if data else _end(root)
        return Header(self._text, data, self._first_line, self._spans, end, bool(root.flow_style))

    def _value(self, event: yaml.Event, path: tuple[str, ...]) -> Value:
        if getattr(event, "anchor", None):
            raise self._error(event, f"YAML aliases and anchors are not allowed; {_QUOTE_IT}")
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise self._error(event, f"YAML tags are not allowed; {_QUOTE_IT}")
        if isinstance(event, yaml.ScalarEvent):
            self._value_end = _end(event)
            return event.value
        if len(path) >= MAX_DEPTH:
            raise self._error(event, f"the frontmatter nests over {MAX_DEPTH} levels; flatten it")
        assert isinstance(event, yaml.CollectionStartEvent)
        items: list[Value] = []
        pairs: dict[str, Value] = {}
        while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
            if isinstance(event, yaml.MappingStartEvent):
                self._add_pair(pairs, child, path)
            else:
                items.append(self._value(child, (*path, "-")))
        if event.flow_style:
            self._value_end = _end(child)
        self._block_end = _start(child)
        return pairs if isinstance(event, yaml.MappingStartEvent) else items

    def _add_pair(self, pairs: dict[str, Value], event: yaml.Event, path: tuple[str, ...]) -> None:
        key = self._value(event, (*path, "?"))
        if not isinstance(key, str) or key == "<<":
            raise self._error(event, f"a key must be plain text, and not `<<`; {_QUOTE_IT}")
        if len(path) < 2 and key.lower() in _KEYS_IN_ANY_CASE:
            key = key.lower()
        if key in pairs:
            raise self._error(event, "this key is a duplicate; keep one of the two")
        child = next(self._events)
        value = self._value(child, (*path, key))
        plain = isinstance(child, yaml.ScalarEvent) and child.implicit[0]
        pairs[key] = None if plain and value in _NULLS else value
        if len(path) < 2:
            self._spans[*path, key] = (_start(event), self._value_end)

    def _error(self, event: yaml.Event, cause: str) -> FormatError:
        return FormatError(cause, self._first_line + _start(event)[0])


def _start(event: yaml.Event) -> Position:
    assert event.start_mark
    return event.start_mark.line, event.start_mark.column


def _end(event: yaml.Event) -> Position:
    assert event.end_mark
    return event.end_mark.line, event.end_mark.column


def _block(key: str, value: Writable, indent: str) -> str:
    if not isinstance(value, Mapping):
        return f"{key}: {_scalar(value)}"
    lines = (f"{indent}  {_scalar(name)}: {_scalar(item)}" for name, item in value.items())
    return "\n".join([f"{key}:", *lines])


def _scalar(value: object) -> str:
    word = isinstance(value, str) and re.fullmatch(r"[a-z](?:[a-z0-9_/]|-(?!--))*", value)
    return str(value) if word and value not in _YAML_WORDS else _json(value)


def _json(value: object) -> str:
    """JSON is YAML. `---` is escaped because gptme ends the frontmatter at it, even in a value."""
    text = json.dumps(value, ensure_ascii=False).replace("---", r"-\u002d\u002d")
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda char: f"\\u{ord(char[0]):04x}", text
    )
