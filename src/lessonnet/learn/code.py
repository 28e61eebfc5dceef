"""Parsing Python, JavaScript and TypeScript into facts about how the code is written."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from lessonnet.git.history import is_source

MAX_SOURCE_BYTES = 1024 * 1024

_MAX_EXCERPT_BYTES = 200
_LOG_LEVELS = frozenset(
    {"debug", "info", "warn", "warning", "error", "exception", "critical", "fatal", "trace"}
)
_ERROR_CALLBACKS = frozenset({"next", "callback", "cb", "done", "reject"})
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_LOGGER = re.compile(r"(?i)(?:^|[._])(?:log|logger|logging)$")
_ERROR_CLASS = re.compile(r"class (?P<name>\w+) extends (?P<base>[\w.]*Error)\b")

_Choices = Iterator[tuple[str, str]]
"""The topic and the variant of each choice that a piece of code makes."""


@dataclass(frozen=True, slots=True)
class Fact:
    """A choice that the code makes in one place, such as to import a module relatively."""

    topic: str
    """What was chosen, such as `python imports`. The variants of one topic are alternatives."""
    variant: str
    path: str
    line: int


def can_parse(path: str) -> bool:
    """Return whether a file is source code in a language that this module can parse."""
    if not is_source(path) or path.endswith(".d.ts"):
        return False
    return path.endswith(".py") or bool(_SCRIPT.search(path))


def python_nodes(data: bytes) -> list[ast.AST]:
    """Return all the nodes of a Python file, or none if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(data)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def script_nodes(path: str, data: bytes) -> Iterator[Node]:
    """Yield the named nodes of a JavaScript or TypeScript file, in the order of its text."""
    extension = path.rpartition(".")[2].lstrip("cm")  # `.mts` has the grammar of `.ts`
    pending = [_parser(extension).parse(data).root_node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def source_of(node: Node | None, *fields: str) -> str:
    """Return the start of the text of a script's node, or of the node under a path of fields."""
    for field in fields:
        if node is not None:
            node = node.child_by_field_name(field)
    if node is None or not node.text:
        return ""
    return node.text[:_MAX_EXCERPT_BYTES].decode(errors="replace")


def dotted_name(node: ast.AST | None) -> str:
    """Return `a.b.c` for a name, an attribute or a call of one. For anything else it is empty."""
    attributes = []
    while isinstance(node, ast.Attribute | ast.Call):
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
        else:
            node = node.func
    if not isinstance(node, ast.Name):
        return ""
    return ".".join([node.id, *reversed(attributes)])


def facts_in(path: str, data: bytes) -> Iterator[Fact]:
    """Yield the facts of a file for which `is_parsed` holds."""
    if path.endswith(".py"):
        for node in python_nodes(data):
            for topic, variant in _python_choices(node, path):
                yield Fact(f"python {topic}", variant, path, line=getattr(node, "lineno", 1))
    else:
        for script_node in script_nodes(path, data):
            for topic, variant in _script_choices(script_node):
                row = script_node.start_point[0]
                yield Fact(f"script {topic}", variant, path, line=row + 1)


def _python_choices(node: ast.AST, path: str) -> _Choices:
    match node:
        case ast.ImportFrom() | ast.Import():
            yield from _python_import_choices(node, path)
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            yield from _naming_choices(name)
        case ast.Raise(exc=raised):
            name = dotted_name(raised).rpartition(".")[2]
            if name[:1].isupper():  # a class, and not a variable that holds an error
                yield "raises", name
        case ast.ClassDef(name=name, bases=[base, *_]):
            if dotted_name(base).endswith(("Error", "Exception")):
                yield "error types", f"{name}({dotted_name(base)})"
        case ast.ExceptHandler():
            yield from _except_choices(node)
        case ast.Call():
            yield from _python_call_choices(node)


def _python_import_choices(node: ast.Import | ast.ImportFrom, path: str) -> _Choices:
    """Yield what a module is imported as, or how one of the project's own is named."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield f"alias {alias.name}", alias.asname or ""
    elif node.level:
        yield "imports", "relative"
    else:
        package = (node.module or "").partition(".")[0]
        folders = path.split("/")[:-1]
        if package in folders:
            yield "imports", "absolute"


def _except_choices(handler: ast.ExceptHandler) -> _Choices:
    """Yield what an `except` clause catches, how it chains errors and what it does with them."""
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    for error_type in caught:
        yield "catches", dotted_name(error_type) or "everything"

    inside: list[ast.AST] = []
    for statement in handler.body:
        inside += ast.walk(statement)
    raises = [node for node in inside if isinstance(node, ast.Raise)]
    for raised in raises:
        if isinstance(raised.exc, ast.Call):
            yield "chaining", "from" if raised.cause else "plain"

    if raises:
        yield "handlers", "raise"
    elif any(_calls_a_logger(node) for node in inside):
        yield "handlers", "log"
    elif all(isinstance(statement, ast.Pass | ast.Continue) for statement in handler.body):
        yield "handlers", "ignore"
    else:
        yield "handlers", "recover"


def _calls_a_logger(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    owner = dotted_name(node).rpartition(".")[0]
    return bool(_LOGGER.search(owner))


def _python_call_choices(call: ast.Call) -> _Choices:
    """Yield how a call gets a logger, prints or logs."""
    name = dotted_name(call.func)
    owner, _, method = name.rpartition(".")
    if method in ("getLogger", "get_logger") and not isinstance(call.func, ast.Call):
        is_named_after_module = bool(call.args) and dotted_name(call.args[0]) == "__name__"
        yield "loggers", f"{name}(__name__)" if is_named_after_module else f"{name}(…)"
    elif name == "print":
        yield "output", "print"
    elif method in _LOG_LEVELS and _LOGGER.search(owner):
        yield "output", "logger"
        yield "levels", method
        if len(call.args) > 1:
            yield "log arguments", "lazy"
        elif call.args and isinstance(call.args[0], ast.JoinedStr):
            yield "log arguments", "f-string"


def _script_choices(node: Node) -> _Choices:
    match node.type:
        case "import_statement":
            yield "imports", "import"
        case "function_declaration":
            yield from _naming_choices(source_of(node, "name"))
        case "variable_declaration":
            yield "declarations", "var"
        case "lexical_declaration":
            yield "declarations", "const"
        case "throw_statement":
            yield from _throw_choices(node)
        case "class_declaration":
            if error_class := _ERROR_CLASS.match(source_of(node)):
                yield "error types", f"{error_class['name']}({error_class['base']})"
        case "catch_clause":
            yield "handlers", _what_catch_does(node)
        case "call_expression":
            yield from _script_call_choices(source_of(node, "function"))


def _throw_choices(statement: Node) -> _Choices:
    thrown = statement.named_children
    if thrown and thrown[0].type == "new_expression":
        yield "raises", source_of(thrown[0], "constructor")


def _what_catch_does(clause: Node) -> str:
    """Return whether a `catch` clause will raise, pass on, log, ignore or recover from an error."""
    body = clause.child_by_field_name("body")
    statements = body.named_children if body else []
    pending = [statement for statement in statements if statement.type != "comment"]
    if not pending:
        return "ignore"

    callees = set()
    while pending:
        node = pending.pop()
        pending += node.named_children
        if node.type == "throw_statement":
            return "raise"
        if node.type == "call_expression":
            callees.add(source_of(node, "function"))

    if callees & _ERROR_CALLBACKS:
        return "pass on"
    if any(_writes_output(callee) for callee in callees):
        return "log"
    return "recover"


def _writes_output(callee: str) -> bool:
    # A bare `output(...)` counts too, although it is no way of logging that has a variant.
    return callee == "output" or any(topic == "output" for topic, _ in _script_call_choices(callee))


def _script_call_choices(callee: str) -> _Choices:
    """Yield how a call loads a module or logs."""
    owner, _, method = callee.rpartition(".")
    if callee == "require":
        yield "imports", "require"
    elif callee == "debug":
        yield "output", "debug"
    elif owner == "console":
        yield "output", "console"
        yield "levels", method
    elif method in _LOG_LEVELS and _LOGGER.search(owner):
        yield "output", "logger"
        yield "levels", method


def _naming_choices(function_name: str) -> _Choices:
    """Yield the case that a function is named in. A name of one word does not show it."""
    name = function_name.strip("_")
    if re.fullmatch(r"[a-z0-9]+(?:_[a-z0-9]+)+", name):
        yield "names", "snake_case"
    elif re.fullmatch(r"[a-z0-9]+(?:[A-Z][a-z0-9]*)+", name):
        yield "names", "camelCase"


@cache
def _parser(extension: str) -> Parser:
    grammars = {
        "ts": tree_sitter_typescript.language_typescript,
        "tsx": tree_sitter_typescript.language_tsx,
    }
    grammar = grammars.get(extension, tree_sitter_javascript.language)
    return Parser(Language(grammar()))
