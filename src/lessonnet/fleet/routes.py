"""Facts about the HTTP routes that a Python, JavaScript or TypeScript file declares."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from lessonnet.learn.code import Fact, dotted_name, python_nodes, script_nodes, source_of

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "all", "websocket")
_ROUTE_DECORATORS = (*_METHODS, "route", "api_route")
_PARAMETER_STYLES = {"{name}": r"\{\w", "<name>": r"<\w", ":name": r"/:\w"}
_API_PREFIX = r"/?(?:api(?:/v\d+)?|v\d+)\b"
_SERVER_NAME = r"(?i)(?:app|router|server|fastify)$"
_CHAINED_ROUTE = re.compile(
    r"""(?s)\w+\s*\.route\(['"](?P<url>/.*?)['"]\).*\.(?P<method>get|post|put|patch|delete|all)"""
)
"""What is called in Express's `app.route("/x").get(handler)`."""


class _Route(NamedTuple):
    method: str
    url: str
    line: int


def route_facts(path: str, data: bytes) -> Iterator[Fact]:
    """Yield each route in a file, with its method, its prefix and how it names its parameters."""
    routes = _python_routes(path, data) if path.endswith(".py") else _script_routes(path, data)
    for route in routes:
        yield Fact("routes", f"{route.method} {route.url}", path, route.line)
        yield Fact("methods", route.method, path, route.line)
        if prefix := re.match(_API_PREFIX, route.url):
            yield Fact("prefixes", "/" + prefix[0].lstrip("/"), path, route.line)
        for style, pattern in _PARAMETER_STYLES.items():
            if re.search(pattern, route.url):
                yield Fact("parameters", style, path, route.line)


def _python_routes(path: str, data: bytes) -> Iterator[_Route]:
    """Yield the routes of Flask's and FastAPI's decorators, and of Django's `urls.py`."""
    is_url_conf = path.endswith("urls.py")
    for node in python_nodes(data):
        if is_url_conf and isinstance(node, ast.Call) and len(node.args) >= 2:
            yield from _routes_of_call(node, in_url_conf=True)
        for decorator in getattr(node, "decorator_list", ()):
            if isinstance(decorator, ast.Call):
                yield from _routes_of_call(decorator, in_url_conf=False)


def _routes_of_call(call: ast.Call, *, in_url_conf: bool) -> list[_Route]:
    """Return the routes that a call declares, one for each of its methods."""
    url = _first_string_argument(call)
    if url is None:
        return []
    callee = dotted_name(call.func)
    function = callee.rpartition(".")[2]
    if in_url_conf and function in ("path", "re_path"):
        return [_Route("ANY", url, call.lineno)]
    is_mock = "mock" in callee or callee == "patch"
    is_url = url == "" or url.startswith("/")
    if is_mock or not is_url or function not in _ROUTE_DECORATORS:
        return []
    default = function if function in _METHODS else "get"
    methods = _listed_methods(call) or [default]
    return [_Route(method.upper(), url, call.lineno) for method in methods]


def _first_string_argument(call: ast.Call) -> str | None:
    match call.args:
        case [ast.Constant(value=str(text)), *_]:
            return text
    return None


def _listed_methods(call: ast.Call) -> list[str]:
    """Return the constants in a call's `methods=[...]`."""
    methods = []
    for keyword in call.keywords:
        if keyword.arg == "methods":
            nodes = ast.walk(keyword.value)
            methods += [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    return methods


def _script_routes(path: str, data: bytes) -> Iterator[_Route]:
    """Yield the routes of Express, Fastify and their like."""
    for node in script_nodes(path, data):
        if node.type != "call_expression":
            continue
        argument_list = node.child_by_field_name("arguments")
        if not argument_list:
            continue
        callee = source_of(node, "function")
        line = node.start_point[0] + 1
        if chained := _CHAINED_ROUTE.fullmatch(callee):
            yield _Route(chained["method"].upper(), chained["url"], line)

        arguments = argument_list.named_children
        if len(arguments) < 2 or arguments[0].type != "string":
            continue
        receiver, _, method = callee.rpartition(".")
        url = source_of(arguments[0])[1:-1]  # without its quotes
        # The receiver matters: `axios.get("/x", options)` is a client's call, and no route.
        if method in _METHODS and url.startswith("/") and re.search(_SERVER_NAME, receiver):
            yield _Route(method.upper(), url, line)
