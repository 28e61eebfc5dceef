"""Facts about a project's CI: its triggers, jobs, commands, runners and secrets' names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from lessonnet.learn.code import Fact

CI_FILE = re.compile(
    r"(?:\.github/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.travis|azure-pipelines)\.ya?ml"
)
MAX_CI_BYTES = 256 * 1024

_TOPIC_BY_KEY = {
    "run": "commands",
    "script": "commands",
    "command": "commands",
    "uses": "actions",
    "runs-on": "runners",
    "image": "runners",
    "environment": "environments",
    "stages": "stages",
    "branches": "branches",
    "tags": "tags",
}
_UNESCAPED_LINE_BREAK = r"(?<!\\)\n"
_WORTH_LISTING = r"\s*(?!(?:done|fi|else|esac)$)[\w./$*]"
"""A line that is not blank, a comment, punctuation or the shell's end of a block."""


class _Line(NamedTuple):
    text: str
    number: int


def ci_facts(path: str, data: bytes) -> Iterator[Fact]:
    """Yield the facts in a CI file, or one that says that the file cannot be read.

    They come from the parser's nodes, which know their lines and leave aliases unexpanded.
    """
    try:
        top = yaml.compose(data[:MAX_CI_BYTES], Loader=yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        yield Fact("unreadable", path, path, 1)
        return

    pending = [("", top)]
    visited = set()  # an alias leads to a node again, and may lead in a circle
    while pending:
        parent_key, node = pending.pop()
        if id(node) in visited:
            continue
        visited.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += [(parent_key, item) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                pending.append((str(key.value), value))
                for topic, line in _topics_of(key, value, parent_key, at_top=node is top):
                    yield Fact(topic, line.text, path, line.number)


def _topics_of(
    key: yaml.Node, value: yaml.Node, parent_key: str, *, at_top: bool
) -> Iterator[tuple[str, _Line]]:
    """Yield what one entry of a mapping says, each line with its topic."""
    name = str(key.value)
    children = {}
    if isinstance(value, yaml.MappingNode):
        children = {str(child_key.value): child for child_key, child in value.value}

    # GitHub and CircleCI put jobs under `jobs`. GitLab puts them at the top, each with a script.
    if parent_key == "jobs" or (at_top and "script" in children):
        needs = ", ".join(line.text for line in _lines_in(children.get("needs")))
        job = f"{name}, after {needs}" if needs else name
        yield "jobs", _Line(job, key.start_mark.line + 1)
    elif at_top and name == "on":
        for line in _triggers_in(value):
            yield "triggers", line
    elif name in _TOPIC_BY_KEY:
        # An image or an environment may be a mapping, with its name inside.
        for line in _lines_in(children.get("name", value)):
            yield _TOPIC_BY_KEY[name], line

    for line in _lines_in(value):
        for secret in re.findall(r"\bsecrets\.(\w+)", line.text):
            yield "secrets", _Line(secret, line.number)


def _triggers_in(node: yaml.Node) -> Iterator[_Line]:
    """Yield the events under GitHub's `on`, which may be one, a list, or a mapping's keys."""
    if isinstance(node, yaml.MappingNode):
        for event, _ in node.value:
            yield from _lines_in(event)
    else:
        yield from _lines_in(node)


def _lines_in(node: yaml.Node | None) -> Iterator[_Line]:
    """Yield the lines of a scalar, or of the scalars in a list. A backslash continues a line."""
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    for item in items:
        if not isinstance(item, yaml.ScalarNode):
            continue
        number = item.start_mark.line + 1
        if item.style in ("|", ">"):
            number += 1  # a block's text starts on the line below its indicator
        for text in re.split(_UNESCAPED_LINE_BREAK, item.value):
            if re.match(_WORTH_LISTING, text):
                yield _Line(" ".join(part.strip() for part in text.split("\\\n")), number)
            number += text.count("\n") + 1
