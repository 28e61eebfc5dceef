"""Reading the decision graphs that Loomkin and Deciduous export."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonnet.learn.observation import clipped
from lessonnet.learn.streams import JsonFile, text_of, value_at

NODES_KEY = "nodes"
"""The top-level key that shows a JSON document to be a decision graph."""

_MAX_NAME_CHARACTERS = 110
_TITLE_PREFIX = re.compile(
    r"(?i)^(?:(?:option|approach) \w: |choos(?:e|ing) |use |implement\w* |reconsidering: )+"
)


@dataclass(frozen=True, eq=False)
class Node:
    """A goal, decision, option, action, outcome, observation or revisit."""

    id: str
    kind: str
    title: str
    description: str
    status: str
    confidence: float
    """From 0 to 100."""
    role: str

    @property
    def name(self) -> str:
        """Its title as a rule cites it: in quotes, and without a prefix such as "Option A: "."""
        title = _TITLE_PREFIX.sub("", self.title) or self.title
        return f'"{clipped(title, _MAX_NAME_CHARACTERS)}"'


@dataclass(frozen=True)
class Edge:
    """An arrow from one node to another, such as "chosen", "rejected" or "supersedes"."""

    start: Node
    end: Node
    kind: str
    rationale: str


class DecisionGraph:
    """The nodes of an exported graph that have a title, and the edges between them."""

    def __init__(self, path: Path) -> None:
        file = JsonFile(path)
        self.file_name = path.name
        nodes = map(_parse_node, file.objects_under(NODES_KEY))
        by_id = {node.id: node for node in nodes if node.title}
        self.nodes = list(by_id.values())

        self._edges: dict[Node, list[Edge]] = defaultdict(list)
        for raw in file.objects_under("edges"):
            if edge := _parse_edge(raw, by_id):
                self._edges[edge.start].append(edge)
                self._edges[edge.end].append(edge)

    def edges_at(self, node: Node) -> list[Edge]:
        """Return the edges that start or end at a node."""
        return self._edges[node]

    def edges_from(self, node: Node) -> list[Edge]:
        return [edge for edge in self._edges[node] if edge.start is node]

    def causes_of(self, node: Node) -> list[Node]:
        """Return the nodes that led to a node. One that it merely replaced is not among them."""
        return [
            edge.start
            for edge in self._edges[node]
            if edge.end is node and edge.kind != "supersedes"
        ]


def _parse_node(raw: dict[str, Any]) -> Node:
    return Node(
        id=str(raw.get("id")),
        kind=text_of(raw.get("node_type")).lower(),
        title=text_of(raw.get("title")).strip(),
        description=text_of(raw.get("description")),
        status=text_of(raw.get("status")).lower(),
        confidence=_confidence(raw),
        role=text_of(raw.get("agent_name")),
    )


def _confidence(raw: dict[str, Any]) -> float:
    """Return a node's confidence, which is either in its metadata or a field of its own."""
    metadata = None
    with suppress(ValueError, RecursionError):
        metadata = json.loads(text_of(raw.get("metadata_json")))
    confidence = value_at(metadata, "confidence") or raw.get("confidence")
    return confidence if isinstance(confidence, int | float) else 0


def _parse_edge(raw: dict[str, Any], nodes_by_id: dict[str, Node]) -> Edge | None:
    """Return an edge, unless it does not join two different nodes of the graph."""
    start = nodes_by_id.get(str(raw.get("from_node_id")))
    end = nodes_by_id.get(str(raw.get("to_node_id")))
    if start is None or end is None or start is end:
        return None
    return Edge(
        start=start,
        end=end,
        kind=text_of(raw.get("edge_type")).lower(),
        rationale=text_of(raw.get("rationale")),
    )
