"""Learning from a decision graph: what was revisited, replaced or given up, and what worked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lessonnet.learn.graphs import DecisionGraph, Node
from lessonnet.learn.observation import Observation, Signal, clipped, phrases, sentence
from lessonnet.matching.words import content_words

MIN_CONFIDENCE = 80
"""How sure an outcome must be, out of 100, to show that something worked."""

_MANY_OUTCOMES = 10
_NEARLY_ALL = 0.8
_MAX_REJECTED_OPTIONS = 3
_MAX_REASON_CHARACTERS = 140
_MAX_CONTEXT_CHARACTERS = 400

_BOILERPLATE = frozenset(
    {"option", "alternative", "approach", "considered", "chosen", "rejected", "implemented"}
    | {"decision", "resolved", "proceeding", "implementation"}
)
_WENT_WRONG = re.compile(r"(?i)(?<!\b0 )(?<!no )\b(?:failed|fails|broke|did not|didn't)\b")


class _Option(NamedTuple):
    """An option of a decision, and why it was chosen or rejected."""

    node: Node
    reason: str


def graph_observations(graph: DecisionGraph) -> Iterator[Observation]:
    """Yield the lessons of a graph: first what to avoid, and then what worked."""
    return _LessonFinder(graph).observations()


class _LessonFinder:
    """One search of a graph. It remembers the nodes that a lesson covers, so as not to repeat."""

    def __init__(self, graph: DecisionGraph) -> None:
        self._graph = graph
        self._covered: set[Node] = set()

    def observations(self) -> Iterator[Observation]:
        for find in (self._revisited, self._superseded, self._rejected, self._abandoned):
            for node in self._graph.nodes:
                if node not in self._covered and (observation := find(node)):
                    yield observation

        outcomes = [node for node in self._graph.nodes if node.kind == "outcome"]
        confident = [node for node in outcomes if node.confidence >= MIN_CONFIDENCE]
        # Where nearly every outcome claims to be sure, the claim says nothing.
        is_inflated = len(outcomes) >= _MANY_OUTCOMES and (
            len(confident) >= _NEARLY_ALL * len(outcomes)
        )
        for outcome in confident:
            if observation := self._worked(outcome, chosen_only=is_inflated):
                yield observation

    def _revisited(self, revisit: Node) -> Observation | None:
        """Return the lesson of a revisit: what fell short, why, and what came next."""
        if revisit.kind != "revisit":
            return None
        causes = self._graph.causes_of(revisit)
        findings = [cause for cause in causes if cause.kind == "observation"]
        examined: list[Node] = []
        for finding in findings:
            examined += self._graph.causes_of(finding)
        # Best is what a finding was about, then any cause, and last the revisit itself.
        subject = [*examined, *causes, revisit][0]

        if findings:
            reason = findings[0].title
        elif subject is revisit:
            reason = revisit.description
        else:
            reason = revisit.description or revisit.title

        rule = _with_reason(f"{subject.name} was incomplete and had to be revisited", reason)
        if onward := self._graph.edges_from(revisit):
            rule += f" Go on to {onward[0].end.name}."
        self._covered.add(subject)
        return self._observation(subject, kind="revisited", rule=rule)

    def _superseded(self, node: Node) -> Observation | None:
        """Return the lesson of a node that was replaced, naming its successor if an edge does."""
        for edge in self._graph.edges_from(node):
            if edge.kind == "supersedes":
                self._covered.add(node)
                claim = f"Use {edge.end.name} instead of {node.name}, which it replaced"
                rule = _with_reason(claim, edge.rationale)
                return self._observation(node, kind="superseded", rule=rule)
        if node.status != "superseded":
            return None
        rule = _with_reason(f"Do not build on {node.name}, which was replaced", node.description)
        return self._observation(node, kind="superseded", rule=rule)

    def _rejected(self, decision: Node) -> Observation | None:
        """Return the lesson of a decision that rejected options, if it says why or what won."""
        if decision.kind == "option":
            return None
        rejected = self._options(decision, "rejected")
        if not rejected:
            return None
        self._covered.update(option.node for option in rejected)

        advice = []
        if chosen := self._options(decision, "chosen"):
            winner = chosen[0]
            self._covered.add(winner.node)
            advice.append(_with_reason(f"choose {winner.node.name}", winner.reason))
        elif not any(_says_something(option.reason) for option in rejected):
            return None
        for option in rejected[:_MAX_REJECTED_OPTIONS]:
            advice.append(_with_reason(f"Do not use {option.node.name}", option.reason))

        rule = f"For {decision.name}: {' '.join(advice)}"
        return self._observation(decision, kind="rejected", rule=rule, also_about=rejected[0].node)

    def _options(self, decision: Node, edge_kind: str) -> list[_Option]:
        """Return a decision's chosen or rejected options, whichever way the edges point."""
        options = []
        for edge in self._graph.edges_at(decision):
            if edge.kind != edge_kind:
                continue
            if edge.start is decision:
                options.append(_Option(edge.end, edge.rationale))
            elif edge.start.kind == "option":
                options.append(_Option(edge.start, edge.rationale))
        return options

    def _abandoned(self, node: Node) -> Observation | None:
        """Return the lesson of a node that was abandoned, or rejected with an explanation."""
        if not (node.status == "abandoned" or (node.status == "rejected" and node.description)):
            return None
        attempt = node.name
        if goals := self._graph.causes_of(node):
            attempt += f" for {goals[0].name}"
        rule = _with_reason(f"Do not try {attempt}. It did not work", node.description)
        return self._observation(node, kind="abandoned", rule=rule)

    def _worked(self, outcome: Node, *, chosen_only: bool) -> Observation | None:
        """Return the lesson of a good outcome: the approach that led to it.

        With `chosen_only`, the outcome counts only if it came from an option that was chosen.
        """
        approaches = [
            cause
            for cause in self._graph.causes_of(outcome)
            if cause.kind in ("action", "option", "decision")
        ]
        given_up = any(
            node.status in ("abandoned", "superseded") for node in (outcome, *approaches)
        )
        if given_up or _WENT_WRONG.search(outcome.title):
            return None
        chosen = self._chosen_option_behind(approaches)
        if chosen_only and chosen is None:
            return None
        if not approaches:
            rule = sentence(f"This worked: {outcome.title}")
            return self._observation(outcome, kind="worked", rule=rule, signal="positive")

        approach = chosen or approaches[0]
        if approach in self._covered:
            return None
        self._covered.add(approach)
        rule = f"{approach.name} worked: {outcome.title}"
        if goals := self._graph.causes_of(approach):
            rule = f"For {goals[0].name}: {rule}"
        return self._observation(approach, kind="worked", rule=sentence(rule), signal="positive")

    def _chosen_option_behind(self, approaches: list[Node]) -> Node | None:
        """Return the first chosen option that is one of the approaches, or that led to one."""
        for approach in approaches:
            for node in (approach, *self._graph.causes_of(approach)):
                if self._is_chosen_option(node):
                    return node
        return None

    def _is_chosen_option(self, node: Node) -> bool:
        edges = self._graph.edges_at(node)
        return node.kind == "option" and any(edge.kind == "chosen" for edge in edges)

    def _observation(
        self,
        node: Node,
        *,
        kind: str,
        rule: str,
        also_about: Node | None = None,
        signal: Signal = "negative",
    ) -> Observation:
        """Return a lesson about a node. The name of `also_about` triggers it too."""
        title = node.name.strip('"')
        keywords = phrases(title, most=2)
        if also_about:
            keywords += phrases(also_about.name.strip('"'), most=2)
        return Observation(
            kind=kind,
            key=rule.lower(),
            title=title,
            rule=rule,
            keywords=keywords,
            signal=signal,
            confidence=0.55 if signal == "positive" else 0.5,
            sources=(f"{self._graph.file_name}#{node.id}",),
            task_type="design",
            role=node.role or "any",
            context=clipped(node.description, _MAX_CONTEXT_CHARACTERS),
        )


def _with_reason(claim: str, reason: str) -> str:
    """Finish a claim as a sentence, with the reason after a colon if that says something."""
    if not _says_something(reason):
        return f"{claim}."
    return f"{claim}: {sentence(clipped(reason, _MAX_REASON_CHARACTERS))}"


def _says_something(reason: str) -> bool:
    """Return whether a reason is more than a stock phrase, such as "Option A rejected"."""
    return any(len(word) > 1 and word not in _BOILERPLATE for word in content_words(reason))
