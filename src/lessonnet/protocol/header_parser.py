"""Reading the YAML of a lesson's frontmatter, strictly.

Every scalar is read as the text that was typed, because YAML's guesses are wrong for lessons:
the keyword `no` is not false, and the version `1.10` is not 1.1.
"""

import yaml
from frontmatter.default_handlers import SafeLoader  # libyaml's, where PyYAML has it
from yaml.reader import Reader

from lessonnet.errors import FormatError
from lessonnet.protocol.header import Header, Position, Span, Value

MAX_DEPTH = 20

_TOP_LEVELS = 2
"""How deep the keys that lessonnet reads go. Only these have spans, or may differ in case."""
_KEYS_IN_ANY_CASE = frozenset(
    {
        "match",
        "keywords",
        "patterns",
        "tools",
        "description",
        "network",
        "status",
        "confidence",
        "share",
    }
)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_ALLOWED_TAGS = (None, "tag:yaml.org,2002:str")
_QUOTE_IT = "if this is text, put it in quotes"

# What stands in a path for a level that has no key.
_IN_LIST = "-"
_IN_KEY = "?"


def parse_header(text: str, first_line: int) -> Header:
    """Parse frontmatter that starts on the line `first_line` of its file."""
    control = Reader.NON_PRINTABLE.search(text)
    if control:
        raise FormatError(
            f"the frontmatter holds the control character U+{ord(control[0]):04X}; remove it",
            first_line + text.count("\n", 0, control.start()),
        )
    try:
        return _Builder(text, first_line).build()
    except yaml.MarkedYAMLError as error:
        raise FormatError(
            f"the frontmatter is not valid YAML ({error.problem}); "
            "indent with spaces, and put text with special characters in quotes",
            first_line + _line_of_error(error),
        ) from None


def _line_of_error(error: yaml.MarkedYAMLError) -> int:
    # For an unclosed quote or a missing colon, the place where it began is the useful one.
    if error.context_mark and (error.context or "").startswith("while scanning"):
        return error.context_mark.line
    if error.problem_mark:
        return error.problem_mark.line
    return 0


class _Builder:
    """Builds values from parser events, so that an alias or deep nesting is refused unexpanded.

    A `path` is the keys that lead from the top to the value that is being built.
    """

    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._first_line = first_line
        self._events = yaml.parse(text, Loader=SafeLoader)
        self._spans: dict[tuple[str, ...], Span] = {}
        # Where the latest value's own text ends, and where the latest collection is closed.
        self._value_end: Position = (0, 0)
        self._collection_end: Position = (0, 0)

    def build(self) -> Header:
        next(self._events)  # the start of the stream
        event = next(self._events)  # the start of the document, if there is one
        if isinstance(event, yaml.StreamEndEvent):
            return self._header({}, end=_start(event), flow_style=False)
        root = next(self._events)
        data = self._value(root, ())
        if not isinstance(root, yaml.MappingStartEvent) or not isinstance(data, dict):
            raise self._error(root, "the frontmatter must be `key: value` pairs")
        next(self._events)  # the end of the document
        event = next(self._events)
        if not isinstance(event, yaml.StreamEndEvent):
            raise self._error(event, "the frontmatter holds a second YAML document; remove it")

        if not root.flow_style:
            end = self._collection_end
        elif data:
            last_key = next(reversed(data))
            _, end = self._spans[(last_key,)]
        else:
            end = _end(root)  # just after the opening brace
        return self._header(data, end=end, flow_style=bool(root.flow_style))

    def _header(self, data: dict[str, Value], *, end: Position, flow_style: bool) -> Header:
        return Header(self._text, data, self._first_line, self._spans, end, flow_style)

    def _value(self, event: yaml.Event, path: tuple[str, ...]) -> Value:
        """Build the value that starts with `event`."""
        if getattr(event, "anchor", None):
            raise self._error(event, f"YAML aliases and anchors are not allowed; {_QUOTE_IT}")
        if getattr(event, "tag", None) not in _ALLOWED_TAGS:
            raise self._error(event, f"YAML tags are not allowed; {_QUOTE_IT}")
        if isinstance(event, yaml.ScalarEvent):
            self._value_end = _end(event)
            return event.value
        assert isinstance(event, yaml.CollectionStartEvent)
        return self._collection(event, path)

    def _collection(self, start: yaml.CollectionStartEvent, path: tuple[str, ...]) -> Value:
        """Build a mapping or a list, taking events up to the one that closes it."""
        if len(path) >= MAX_DEPTH:
            raise self._error(start, f"the frontmatter nests over {MAX_DEPTH} levels; flatten it")
        is_mapping = isinstance(start, yaml.MappingStartEvent)
        pairs: dict[str, Value] = {}
        items: list[Value] = []
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            if is_mapping:
                self._add_pair(pairs, event, path)
            else:
                items.append(self._value(event, (*path, _IN_LIST)))
        if start.flow_style:  # the closing bracket is part of the value
            self._value_end = _end(event)
        self._collection_end = _start(event)
        return pairs if is_mapping else items

    def _add_pair(
        self, pairs: dict[str, Value], key_event: yaml.Event, path: tuple[str, ...]
    ) -> None:
        """Build the key that starts with `key_event` and the value after it, and add them."""
        key = self._value(key_event, (*path, _IN_KEY))
        if not isinstance(key, str) or key == "<<":
            raise self._error(key_event, f"a key must be plain text, and not `<<`; {_QUOTE_IT}")
        is_in_top_levels = len(path) < _TOP_LEVELS
        if is_in_top_levels and key.lower() in _KEYS_IN_ANY_CASE:
            key = key.lower()
        if key in pairs:
            raise self._error(key_event, "this key is a duplicate; keep one of the two")
        key_path = (*path, key)
        value_event = next(self._events)
        value = self._value(value_event, key_path)
        is_unquoted = isinstance(value_event, yaml.ScalarEvent) and value_event.implicit[0]
        pairs[key] = None if is_unquoted and value in _NULLS else value
        if is_in_top_levels:
            self._spans[key_path] = (_start(key_event), self._value_end)

    def _error(self, event: yaml.Event, cause: str) -> FormatError:
        line, _ = _start(event)
        return FormatError(cause, self._first_line + line)


def _start(event: yaml.Event) -> Position:
    mark = event.start_mark
    assert mark
    return mark.line, mark.column


def _end(event: yaml.Event) -> Position:
    mark = event.end_mark
    assert mark
    return mark.line, mark.column
