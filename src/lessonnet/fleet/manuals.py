"""Manuals that are derived from the code. Each statement has a count and a place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import LessonnetError, UsageError
from lessonnet.files import write_atomically
from lessonnet.fleet.interfaces import CI_FILE, ci_in, protos_in, routes_in
from lessonnet.git.run import git
from lessonnet.git.trees import FolderTree
from lessonnet.learn.code import MAX_SOURCE_BYTES, Fact, facts_in, is_parsed
from lessonnet.learn.observation import clipped
from lessonnet.trust.secrets import redact

FOLDER = "manuals"
MARK = "<!-- Written by `lessonnet fleet manuals`, format 1. Change the code, and run it again. -->"
MAX_STATEMENTS = 40

MANUALS = {
    "API_CONVENTIONS.md": {
        "methods": "HTTP methods",
        "prefixes": "Path prefixes",
        "parameters": "How a path names its parameters",
        "routes": "Routes, as written where they are declared",
        "proto package": "Proto packages",
        "proto service": "gRPC services",
        "proto rpc": "gRPC methods",
        "proto message": "Proto messages",
    },
    "ERROR_HANDLING.md": {
        "error types": "The project's own errors",
        "raises": "What is raised",
        "catches": "What is caught",
        "handlers": "What a handler does",
        "chaining": "Raising inside a handler, with `from` or plain",
        "loggers": "How a logger is made",
        "output": "Where messages go",
        "levels": "Log levels",
        "log arguments": "How a log message gets its values",
    },
    "DEPLOYMENT_WORKFLOW.md": {
        "triggers": "What starts CI",
        "branches": "Branches",
        "tags": "Tags",
        "stages": "Stages",
        "jobs": "Jobs",
        "environments": "Environments",
        "runners": "Runners and images",
        "commands": "Commands",
        "actions": "Actions",
        "secrets": "Secrets, by name",
        "unreadable": "Files that could not be read",
    },
}


@dataclass(frozen=True)
class Manuals:
    stale: list[str] = field(default_factory=list)
    """Those that were written, or with `check` would be."""
    statements: dict[str, int] = field(default_factory=dict)


def update_manuals(root: Path, *, check: bool) -> Manuals:
    topics: dict[str, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for fact in _facts(root):
        topics[fact.topic.removeprefix("python ").removeprefix("script ")][fact.variant].append(
            fact
        )
    result = Manuals()
    for name, sections in MANUALS.items():
        lines = [
            line for topic, title in sections.items() for line in _section(title, topics[topic])
        ]
        result.statements[path := f"{FOLDER}/{name}"] = sum(it.startswith("- `") for it in lines)
        title = name.removesuffix(".md").replace("_", " ").capitalize().replace("Api", "API")
        text = "\n".join(
            [MARK, f"# {title}", *(lines or ["", "No evidence was found in the code."]), ""]
        )
        old = (root / path).read_text("utf-8-sig", "replace") if (root / path).exists() else MARK
        if old != text:
            result.stale.append(path)
            if not check and MARK not in old:
                raise LessonnetError(f"{path} was written by hand; move it, and run this again")
            if not check:
                write_atomically(root / path, text)
    return result


def _facts(root: Path) -> Iterator[Fact]:
    listing = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)
    if not listing.ok:
        raise UsageError(
            f"{root} is not in a git repository, which says what files are the project's"
        )
    paths = sorted(set(listing.output.decode(errors="replace").split("\0")))
    tree = FolderTree(root)
    wanted = [it for it in paths if is_parsed(it) or it.endswith(".proto") or CI_FILE.fullmatch(it)]
    files = [it for it in tree.files(*wanted) if it.regular and it.size <= MAX_SOURCE_BYTES]
    for file, data in zip(files, tree.read(files), strict=True):
        readers = (
            (facts_in, routes_in)
            if is_parsed(file.path)
            else (protos_in if file.path.endswith(".proto") else ci_in,)
        )
        yield from (fact for read in readers for fact in read(file.path, data))


def _section(title: str, variants: dict[str, list[Fact]]) -> Iterable[str]:
    total = sum(map(len, variants.values()))
    ranked = sorted(variants.items(), key=lambda it: (-len(it[1]), _place(it[1])))
    if ranked:
        yield from ("", f"## {title}", "")
    for variant, uses in ranked[:MAX_STATEMENTS]:
        path, line = _place(uses)
        yield f"- {_code(variant)}: {len(uses)} of {total}, as at {_code(f'{path}:{line}')}"
    if rest := len(ranked[MAX_STATEMENTS:]):
        path, line = _place(ranked[MAX_STATEMENTS][1])
        yield f"- {rest} more, as at {_code(f'{path}:{line}')}"


def _place(uses: list[Fact]) -> tuple[str, int]:
    return min((it.path, it.line) for it in uses)


def _code(text: str) -> str:
    return (
        "`" + "".join(filter(str.isprintable, clipped(redact(text), 200))).replace("`", "'") + "`"
    )
