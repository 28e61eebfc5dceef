"""Facts about a project's routes, its proto files and its CI, each with a place."""

import ast
import re
from collections.abc import Iterator

import yaml

from lessonnet.learn.code import Fact, dotted, python_nodes, script_nodes, source_of

CI_FILE = re.compile(
    r"(?:\.github/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.travis|azure-pipelines)\.ya?ml"
)
MAX_CI_BYTES = 256 * 1024

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "all", "websocket")
_CHAINED = re.compile(r"""(?s)\w+\s*\.route\(['"](/.*?)['"]\).*\.(get|post|put|patch|delete|all)""")
_PROTO_NOISE = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"', re.S)
_PROTO = re.compile(
    r"\b(package|service|message|enum)\s+([\w.]+)\s*[;{]"
    r"|\brpc\s+(\w+)\s*\(\s*([\w. ]+?)\s*\)\s*returns\s*\(\s*([\w. ]+?)\s*\)"
)
_CI_KEYS = {
    **dict.fromkeys(("run", "script", "command"), "commands"),
    **{"uses": "actions", "runs-on": "runners", "image": "runners", "environment": "environments"},
    **{"stages": "stages", "branches": "branches", "tags": "tags"},
}


def routes_in(path: str, data: bytes) -> Iterator[Fact]:
    for method, route, line in (_python_routes if path.endswith(".py") else _script_routes)(
        path, data
    ):
        yield Fact("routes", f"{method} {route}", path, line)
        yield Fact("methods", method, path, line)
        if prefix := re.match(r"/?(?:api(?:/v\d+)?|v\d+)\b", route):
            yield Fact("prefixes", "/" + prefix[0].lstrip("/"), path, line)
        for style, form in (("{name}", r"\{\w"), ("<name>", r"<\w"), (":name", r"/:\w")):
            if re.search(form, route):
                yield Fact("parameters", style, path, line)


def protos_in(path: str, data: bytes) -> Iterator[Fact]:
    text = _PROTO_NOISE.sub(lambda it: "\n" * it[0].count("\n"), data.decode(errors="replace"))
    line, at = 1, 0
    for found in _PROTO.finditer(text):
        line, at = line + text.count("\n", at, found.start()), found.start()
        if found[1]:
            yield Fact(f"proto {found[1]}", found[2], path, line)
        else:
            yield Fact("proto rpc", f"{found[3]}({found[4]}) returns ({found[5]})", path, line)


def ci_in(path: str, data: bytes) -> Iterator[Fact]:
    """From the parser's nodes, which know their lines and leave aliases unexpanded."""
    try:
        top = yaml.compose(data[:MAX_CI_BYTES], Loader=yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        yield Fact("unreadable", path, path, 1)
        return
    pending, seen = [("", top)], set()
    while pending:
        parent, node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += ((parent, item) for item in node.value)
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            name = str(key.value)
            pending.append((name, value))
            yield from (
                Fact(topic, text, path, line)
                for topic, text, line in _ci_facts(parent, key, value, node is top)
            )


def _ci_facts(
    parent: str, key: yaml.Node, value: yaml.Node, at_top: bool
) -> Iterator[tuple[str, str, int]]:
    name = str(key.value)
    inner = {str(k.value): v for k, v in value.value} if isinstance(value, yaml.MappingNode) else {}
    if parent == "jobs" or (at_top and "script" in inner):
        needs = ", ".join(text for text, _ in _scalars(inner.get("needs")))
        yield "jobs", f"{name}, after {needs}" if needs else name, key.start_mark.line + 1
    elif at_top and name == "on":
        events = [k for k, _ in value.value] if inner else [value]
        yield from (("triggers", *it) for event in events for it in _scalars(event))
    elif topic := _CI_KEYS.get(name):
        yield from ((topic, *it) for it in _scalars(inner.get("name", value)))
    for text, line in _scalars(value):
        yield from (("secrets", secret, line) for secret in re.findall(r"\bsecrets\.(\w+)", text))


def _scalars(node: yaml.Node | None) -> Iterator[tuple[str, int]]:
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        if isinstance(item, yaml.ScalarNode):
            line = item.start_mark.line + 1 + (item.style in ("|", ">"))
            for text in re.split(r"(?<!\\)\n", item.value):
                if re.match(r"\s*(?!(?:done|fi|else|esac)$)[\w./$*]", text):
                    yield " ".join(part.strip() for part in text.split("\\\n")), line
                line += text.count("\n") + 1


def _python_routes(path: str, data: bytes) -> Iterator[tuple[str, str, int]]:
    for node in python_nodes(data):
        django = isinstance(node, ast.Call) and path.endswith("urls.py") and node.args[1:]
        for call in [node] if django else getattr(node, "decorator_list", ()):
            match call:
                case ast.Call(args=[ast.Constant(value=str(route)), *_]):
                    verb = dotted(call.func).rpartition(".")[2]
                    if django and verb in ("path", "re_path"):
                        yield "ANY", route, call.lineno
                    elif "mock" in dotted(call.func) or dotted(call.func) == "patch":
                        continue
                    elif route[:1] in ("/", "") and verb in (*_METHODS, "route", "api_route"):
                        stated = [
                            it
                            for k in call.keywords
                            if k.arg == "methods"
                            for it in ast.walk(k.value)
                        ]
                        methods = [str(it.value) for it in stated if isinstance(it, ast.Constant)]
                        default = verb if verb in _METHODS else "get"
                        yield from ((it.upper(), route, call.lineno) for it in methods or [default])


def _script_routes(path: str, data: bytes) -> Iterator[tuple[str, str, int]]:
    for node in script_nodes(path, data):
        arguments = (
            node.child_by_field_name("arguments") if node.type == "call_expression" else None
        )
        if arguments and (chained := _CHAINED.fullmatch(source_of(node, "function"))):
            yield chained[2].upper(), chained[1], node.start_point[0] + 1
        if not arguments or len(given := arguments.named_children) < 2 or given[0].type != "string":
            continue
        owner, _, verb = source_of(node, "function").rpartition(".")
        route = source_of(given[0])[1:-1]
        # `axios.get("/x", options)` is a client's call, and no route.
        if (
            verb in _METHODS
            and route[:1] == "/"
            and re.search(r"(?i)(?:app|router|server|fastify)$", owner)
        ):
            yield verb.upper(), route, node.start_point[0] + 1
