"""The text that the shell makes of a word, once quotes and backslashes have done their work."""

import re

from tree_sitter import Node

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def unquoted(node: Node) -> str:
    """Return the text of a word. Variables and substitutions stay as they were written."""
    source = source_of(node)
    match node.type:
        case "word":
            return _without_backslashes(source, before=".")
        case "raw_string":
            return source[1:-1]
        case "string":
            return _without_backslashes(source.strip()[1:-1], before=r'[$`"\\]')
        case "ansi_c_string":
            return with_escapes_applied(source[2:-1])
        case "command_name" | "concatenation" | "variable_assignment":
            return "".join(unquoted(child) for child in node.children)
    return source


def here_document_text(body: str, *, is_quoted: bool, strips_tabs: bool) -> str:
    if strips_tabs:
        body = re.sub(r"(?m)^\t+", "", body)
    if is_quoted:
        return body
    return _without_backslashes(body, before=r"[$`\\]")


def with_escapes_applied(text: str) -> str:
    r"""Turn `\n`, `\t` and escaped quotes into what they stand for, as `printf` does."""
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)


def _without_backslashes(text: str, before: str) -> str:
    """Join continued lines, and drop each backslash that stands before one of some characters."""
    return re.sub(rf"\\(?:\n|({before}))", r"\1", text)
