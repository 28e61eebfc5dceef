"""Running tree-sitter-bash, with a limit on its work."""

import re
import time
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_CHARACTERS = 100_000
MAX_PIPES = 2_000
"""The most `|` characters. An error after a longer pipeline can cost the parser gigabytes."""
MAX_SECONDS = 0.25
"""The most processor time for one parse. An ordinary script takes under a millisecond."""

_CHUNK_BYTES = 256
_ALWAYS_QUICK_BYTES = 1_000
_REDIRECTS_BEFORE_PIPE = rb"""(<<-? *['"]?\w+['"]?)((?: +\d?>>? ?[^\s|]+)+)(?= *\|)"""


class UnreadableScriptError(Exception):
    """A script has a syntax error, or is past one of the limits."""


def parse(script: str) -> tuple[Node, bytes]:
    """Return the root of a script's syntax tree, and the bytes to which its offsets refer."""
    if len(script) > MAX_CHARACTERS or script.count("|") > MAX_PIPES:
        raise UnreadableScriptError
    source = script.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace")
    root = _parse_with_limit(source)
    if root.has_error and b"<<" in source:
        # The grammar refuses `<<EOF 2>&1 | tail`, but takes `2>&1 <<EOF | tail`, which is the same.
        source = re.sub(_REDIRECTS_BEFORE_PIPE, rb"\2 \1", source)
        root = _parse_with_limit(source)
    if root.has_error:
        raise UnreadableScriptError
    return root, source


def _parse_with_limit(source: bytes) -> Node:
    """Parse a script, unless that takes too long.

    Some text, such as a long run of `)`, would take minutes. So a long script is fed to the
    parser in chunks, and is said to have ended once the time is up.
    """
    parser = Parser(_bash())
    if len(source) <= _ALWAYS_QUICK_BYTES:
        return parser.parse(source).root_node
    deadline = time.thread_time() + MAX_SECONDS
    is_parsed = False

    def read(offset: int, _point: object) -> bytes:
        # A node's text is read through this too, at any time after the parse.
        if is_parsed or time.thread_time() < deadline:
            return source[offset : offset + _CHUNK_BYTES]
        return b""

    tree = parser.parse(read)
    is_parsed = True
    if time.thread_time() >= deadline:
        raise UnreadableScriptError
    return tree.root_node


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())
