"""What a file defines and uses: the stuff of a refactoring's structural check."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from lessonnet.learn.code import python_nodes, script_nodes, source_of

_DEFINITIONS = ("function_declaration", "class_declaration", "method_definition")


@dataclass(frozen=True)
class Check:
    path: str
    name: str
    defined: bool
    """True: it is defined there, and the changed files use it. False: it is gone from there."""

    def __str__(self) -> str:
        if self.defined:
            return f"`{self.path}` defines `{self.name}`, and the code uses it"
        return f"`{self.path}` no longer defines `{self.name}`"


class Outline:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.defined: set[tuple[str, str]] = set()
        self.used: set[str] = set()
        for path, data in files.items():
            (self._read_python if path.endswith(".py") else self._read_script)(path, data)

    def holds(self, check: Check) -> bool:
        there = (check.path, check.name) in self.defined
        return there and check.name in self.used if check.defined else not there

    def _read_python(self, path: str, data: bytes) -> None:
        for node in python_nodes(data):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                self.defined.add((path, node.name))
            elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self.used.add(node.id if isinstance(node, ast.Name) else node.attr)

    def _read_script(self, path: str, data: bytes) -> None:
        for node in script_nodes(path, data):
            if node.type in _DEFINITIONS:
                self.defined.add((path, source_of(node, "name")))
            elif (
                node.type.endswith("identifier")
                and node.parent
                and node.parent.type not in _DEFINITIONS
            ):
                self.used.add(source_of(node))


def checks_between(old: Outline, new: Outline) -> list[Check]:
    """None unless some definition is new and in use: deleting code is not restructuring it."""
    gained = [
        Check(path, name, True)
        for path, name in sorted(new.defined - old.defined)
        if name in new.used
    ]
    lost = [Check(path, name, False) for path, name in sorted(old.defined - new.defined)]
    return gained[:3] + lost[:3] if gained else []
