"""A commit's Python, JavaScript and TypeScript, parsed into facts that each have a place."""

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
LOG_LEVELS = (
    "debug",
    "info",
    "warn",
    "warning",
    "error",
    "exception",
    "critical",
    "fatal",
    "trace",
)

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_LOGGER = re.compile(r"(?i)(?:^|[._])(?:log|logger|logging)$")


@dataclass(frozen=True, slots=True)
class Fact:
    topic: str
    """Such as `python imports`. The facts of one topic are alternatives."""
    variant: str
    path: str
    line: int


def is_parsed(path: str) -> bool:
    return (
        is_source(path)
        and (path.endswith(".py") or bool(_SCRIPT.search(path)))
        and not path.endswith(".d.ts")
    )


def python_nodes(data: bytes) -> list[ast.AST]:
    """None of a file that does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(data)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def script_nodes(path: str, data: bytes) -> Iterator[Node]:
    pending = [_parser(path.rpartition(".")[2].lstrip("cm")).parse(data).root_node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def source_of(node: Node | None, *fields: str) -> str:
    for field in fields:
        node = node and node.child_by_field_name(field)
    return node.text[:200].decode(errors="replace") if node and node.text else ""


def dotted(node: ast.AST | None) -> str:
    """`a.b.c` for a name, an attribute or a call of one."""
    parts = []
    while isinstance(node, ast.Attribute | ast.Call):
        if isinstance(node, ast.Attribute):
            parts.append(node.attr)
        node = node.value if isinstance(node, ast.Attribute) else node.func
    return ".".join(reversed([*parts, node.id])) if isinstance(node, ast.Name) else ""


def facts_in(path: str, data: bytes) -> Iterator[Fact]:
    if path.endswith(".py"):
        for node in python_nodes(data):
            for topic, variant in _python(node, path):
                yield Fact(f"python {topic}", variant, path, getattr(node, "lineno", 1))
    else:
        for part in script_nodes(path, data):
            for topic, variant in _script(part):
                yield Fact(f"script {topic}", variant, path, part.start_point[0] + 1)


def _python(node: ast.AST, path: str) -> Iterator[tuple[str, str]]:
    match node:
        case ast.ImportFrom(level=level, module=module):
            if level or (module or "").partition(".")[0] in path.split("/")[:-1]:
                yield "imports", "relative" if level else "absolute"
        case ast.Import(names=names):
            yield from ((f"alias {it.name}", it.asname or "") for it in names)
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            yield from _naming(name)
        case ast.Raise(exc=raised) if dotted(raised).rpartition(".")[2][:1].isupper():
            yield "raises", dotted(raised).rpartition(".")[2]
        case ast.ClassDef(name=name, bases=[base, *_]) if dotted(base).endswith(
            ("Error", "Exception")
        ):
            yield "error types", f"{name}({dotted(base)})"
        case ast.ExceptHandler():
            yield from _handler(node)
        case ast.Call():
            yield from _python_call(node)


def _handler(node: ast.ExceptHandler) -> Iterator[tuple[str, str]]:
    caught = node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]
    yield from (("catches", dotted(it) or "everything") for it in caught)
    inside = [it for statement in node.body for it in ast.walk(statement)]
    raises = [it for it in inside if isinstance(it, ast.Raise)]
    yield from (
        ("chaining", "from" if it.cause else "plain")
        for it in raises
        if isinstance(it.exc, ast.Call)
    )
    logs = any(
        isinstance(it, ast.Call) and _LOGGER.search(dotted(it).rpartition(".")[0]) for it in inside
    )
    ignores = all(isinstance(it, ast.Pass | ast.Continue) for it in node.body)
    yield "handlers", "raise" if raises else "log" if logs else "ignore" if ignores else "recover"


def _python_call(node: ast.Call) -> Iterator[tuple[str, str]]:
    name = dotted(node.func)
    owner, _, method = name.rpartition(".")
    if method in ("getLogger", "get_logger") and not isinstance(node.func, ast.Call):
        yield (
            "loggers",
            f"{name}(__name__)"
            if node.args and dotted(node.args[0]) == "__name__"
            else f"{name}(…)",
        )
    elif name == "print":
        yield "output", "print"
    elif method in LOG_LEVELS and _LOGGER.search(owner):
        yield from (("output", "logger"), ("levels", method))
        if node.args[1:] or (node.args and isinstance(node.args[0], ast.JoinedStr)):
            yield "log arguments", "lazy" if node.args[1:] else "f-string"


def _script(node: Node) -> Iterator[tuple[str, str]]:
    match node.type:
        case "import_statement":
            yield "imports", "import"
        case "function_declaration":
            yield from _naming(source_of(node, "name"))
        case "variable_declaration" | "lexical_declaration":
            yield "declarations", "var" if node.type == "variable_declaration" else "const"
        case "throw_statement" if (
            node.named_children and node.named_children[0].type == "new_expression"
        ):
            yield "raises", source_of(node.named_children[0], "constructor")
        case "class_declaration" if found := re.match(
            r"class (\w+) extends ([\w.]*Error)\b", source_of(node)
        ):
            yield "error types", f"{found[1]}({found[2]})"
        case "catch_clause":
            yield "handlers", _catch(node)
        case "call_expression":
            yield from _script_call(source_of(node, "function"))


def _catch(node: Node) -> str:
    body = node.child_by_field_name("body")
    pending, kinds = (
        [it for it in body.named_children if it.type != "comment"] if body else [],
        set(),
    )
    if not pending:
        return "ignore"
    while pending:
        pending += (inner := pending.pop()).named_children
        callee = source_of(inner, "function") if inner.type == "call_expression" else ""
        kinds |= {inner.type, callee, *(topic for topic, _ in _script_call(callee))}
    passes = kinds & {"next", "callback", "cb", "done", "reject"}
    return (
        "raise"
        if "throw_statement" in kinds
        else "pass on"
        if passes
        else "log"
        if "output" in kinds
        else "recover"
    )


def _script_call(name: str) -> Iterator[tuple[str, str]]:
    owner, _, method = name.rpartition(".")
    if name == "require":
        yield "imports", "require"
    elif name == "debug":
        yield "output", "debug"
    elif owner == "console" or (method in LOG_LEVELS and _LOGGER.search(owner)):
        yield from (("output", "console" if owner == "console" else "logger"), ("levels", method))


def _naming(name: str) -> Iterator[tuple[str, str]]:
    name = name.strip("_")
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
    return Parser(Language(grammars.get(extension, tree_sitter_javascript.language)()))
