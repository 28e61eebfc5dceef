"""From the decision graphs of Loomkin and Deciduous: what was given up, replaced, or worked."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonnet.learn.observation import Observation, Signal, clipped, phrases, sentence
from lessonnet.learn.streams import items, part, text_of
from lessonnet.matching.words import content_words

CONFIDENT = 80

_BOILERPLATE = frozenset(
    {"option", "alternative", "approach", "considered", "chosen", "rejected", "implemented"}
    | {"decision", "resolved", "proceeding", "implementation"}
)
_LABEL = re.compile(
    r"(?i)^(?:(?:option|approach) \w: |choos(?:e|ing) |use |implement\w* |reconsidering: )+"
)
_WENT_WRONG = re.compile(r"(?i)(?<!\b0 )(?<!no )\b(?:failed|fails|broke|did not|didn't)\b")


@dataclass(frozen=True, eq=False)
class _Node:
    id: str
    kind: str
    title: str
    description: str
    status: str
    confidence: float
    role: str

    @property
    def name(self) -> str:
        return f'"{clipped(_LABEL.sub("", self.title) or self.title, 110)}"'


@dataclass(frozen=True)
class _Edge:
    start: _Node
    end: _Node
    kind: str
    rationale: str


class Graph:
    def __init__(self, path: Path) -> None:
        self._source = path.name
        nodes = {it.id: it for it in map(_node, items(path, "nodes")) if it.title}
        self._nodes = list(nodes.values())
        self._edges: dict[_Node, list[_Edge]] = defaultdict(list)
        for raw in items(path, "edges"):
            start, end = (nodes.get(str(raw.get(f"{side}_node_id"))) for side in ("from", "to"))
            if start and end and start is not end:
                why = text_of(raw.get("rationale"))
                edge = _Edge(start, end, text_of(raw.get("edge_type")).lower(), why)
                self._edges[start].append(edge)
                self._edges[end].append(edge)

    def observations(self) -> Iterator[Observation]:
        told: set[_Node] = set()
        for find in (self._revisited, self._superseded, self._rejected, self._abandoned):
            for node in self._nodes:
                if node not in told:
                    yield from find(node, told)
        outcomes = [node for node in self._nodes if node.kind == "outcome"]
        confident = [node for node in outcomes if node.confidence >= CONFIDENT]
        # Where nearly every outcome claims to be sure, the claim says nothing.
        telling = len(outcomes) < 10 or len(confident) < 0.8 * len(outcomes)
        for node in confident:
            yield from self._worked(node, told, telling)

    def _revisited(self, node: _Node, told: set[_Node]) -> Iterator[Observation]:
        if node.kind != "revisit":
            return
        causes = self._before(node)
        seen = [it for it in causes if it.kind == "observation"]
        old = next(iter([it for cause in seen for it in self._before(cause)] or causes), node)
        why = seen[0].title if seen else node.description or (node.title if old is not node else "")
        new = [edge.end for edge in self._edges[node] if edge.start is node]
        told.add(old)
        rule = f"{old.name} was incomplete and had to be revisited{_because(why)}"
        yield self._lesson(
            old, "revisited", rule + "".join(f" Go on to {it.name}." for it in new[:1])
        )

    def _superseded(self, node: _Node, told: set[_Node]) -> Iterator[Observation]:
        for edge in self._edges[node]:
            if edge.kind == "supersedes" and edge.start is node and node not in told:
                told.add(node)
                rule = f"Use {edge.end.name} instead of {node.name}, which it replaced"
                yield self._lesson(node, "superseded", rule + _because(edge.rationale))
        if node.status == "superseded" and node not in told:
            rule = f"Do not build on {node.name}, which was replaced{_because(node.description)}"
            yield self._lesson(node, "superseded", rule)

    def _rejected(self, node: _Node, told: set[_Node]) -> Iterator[Observation]:
        """`node` is the decision, whichever way its edges point."""
        if node.kind == "option":
            return

        def options(kind: str) -> list[tuple[_Node, str]]:
            edges = (edge for edge in self._edges[node] if edge.kind == kind)
            found = ((it.end if it.start is node else it.start, it) for it in edges)
            return [
                (other, it.rationale)
                for other, it in found
                if it.start is node or other.kind == "option"
            ]

        if rejected := options("rejected"):
            chosen = options("chosen")[:1]
            told.update(option for option, _ in rejected + chosen)
            if not chosen and all(_because(why) == "." for _, why in rejected):
                return
            rule = "".join(f"choose {option.name}{_because(why)} " for option, why in chosen)
            rule += " ".join(
                f"Do not use {option.name}{_because(why)}" for option, why in rejected[:3]
            )
            yield self._lesson(node, "rejected", f"For {node.name}: {rule}", rejected[0][0])

    def _abandoned(self, node: _Node, told: set[_Node]) -> Iterator[Observation]:
        if node.status == "abandoned" or (node.status == "rejected" and node.description):
            aim = "".join(f" for {it.name}" for it in self._before(node)[:1])
            rule = f"Do not try {node.name}{aim}. It did not work{_because(node.description)}"
            yield self._lesson(node, "abandoned", rule)

    def _worked(self, node: _Node, told: set[_Node], telling: bool) -> Iterator[Observation]:
        ways = [it for it in self._before(node) if it.kind in ("action", "option", "decision")]
        chosen = [it for way in ways for it in (way, *self._before(way)) if self._is_chosen(it)]
        way = next(iter(chosen or ways), None)
        given_up = any(it.status in ("abandoned", "superseded") for it in (node, *ways))
        if (
            (telling or chosen)
            and way not in told
            and not (given_up or _WENT_WRONG.search(node.title))
        ):
            aim = "".join(f"For {it.name}: " for it in (self._before(way) if way else [])[:1])
            rule = f"{aim}{way.name} worked: {node.title}" if way else f"This worked: {node.title}"
            told.update(filter(None, [way]))
            yield self._lesson(way or node, "worked", sentence(rule), signal="positive")

    def _is_chosen(self, node: _Node) -> bool:
        return node.kind == "option" and any(edge.kind == "chosen" for edge in self._edges[node])

    def _before(self, node: _Node) -> list[_Node]:
        return [it.start for it in self._edges[node] if it.end is node and it.kind != "supersedes"]

    def _lesson(
        self, node: _Node, kind: str, rule: str, *others: _Node, signal: Signal = "negative"
    ) -> Observation:
        names = [it.name.strip('"') for it in (node, *others)]
        return Observation(
            kind=kind,
            key=rule.lower(),
            title=names[0],
            rule=rule,
            keywords=tuple(phrase for name in names for phrase in phrases(name, 2)),
            signal=signal,
            confidence=0.55 if signal == "positive" else 0.5,
            sources=(f"{self._source}#{node.id}",),
            task_type="design",
            role=node.role or "any",
            context=clipped(node.description, 400),
        )


def _node(raw: dict[str, Any]) -> _Node:
    confidence = raw.get("confidence")
    with suppress(ValueError, RecursionError):
        confidence = part(json.loads(text_of(raw.get("metadata_json"))), "confidence") or confidence
    return _Node(
        id=str(raw.get("id")),
        kind=text_of(raw.get("node_type")).lower(),
        title=text_of(raw.get("title")).strip(),
        description=text_of(raw.get("description")),
        status=text_of(raw.get("status")).lower(),
        confidence=confidence if isinstance(confidence, int | float) else 0,
        role=text_of(raw.get("agent_name")),
    )


def _because(why: str) -> str:
    says_something = {word for word in content_words(why) if len(word) > 1} - _BOILERPLATE
    return f": {sentence(clipped(why, 140))}" if says_something else "."
