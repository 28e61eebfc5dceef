"""Comparing a batch of new lessons with those that are there already, and with each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lessonnet.matching.neighbours import NeighbourIndex
from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.trust.conflicts import ConflictKind, conflict

MAX_NEAREST = 3
MAX_CONFLICTS = 10

_VERBS = {"duplicate": "duplicates", "contradiction": "contradicts", "overlap": "overlaps"}


@dataclass(frozen=True)
class Conflict:
    """A conflict between a new lesson and another."""

    kind: ConflictKind
    local: str
    """The other lesson's path. For one in the same batch, the path that it would have."""
    in_batch: bool
    rule: str
    local_rule: str
    shared_triggers: list[str]
    similarity: float
    judged: str | None = None
    """A model's opinion, where one was asked."""

    def __str__(self) -> str:
        text = f"it {_VERBS[self.kind]} {self.local}"
        if self.in_batch:
            text += ", which is in the same batch"
        return text


@dataclass(frozen=True)
class Comparison:
    """What was found for one new lesson."""

    conflicts: list[Conflict]
    nearest: list[str]
    """The paths of the most similar local lessons."""


def compare(
    local: Mapping[Profile, str], batch: Sequence[tuple[str, Profile]]
) -> Iterator[Comparison]:
    """Yield a comparison for each lesson of the batch, in order.

    Each lesson comes with its path, and is not compared with another at the same path.
    """
    newcomers = {profile: path for path, profile in batch if profile not in local}
    paths = {**local, **newcomers}
    weights = TermWeights.of(list(paths))
    local_index = NeighbourIndex(local)
    newcomer_index = NeighbourIndex(newcomers)

    for path, profile in batch:
        shortlist = local_index.shortlist(profile) + newcomer_index.shortlist(profile)
        others = [other for other in shortlist if paths[other] != path]
        similarities = {other: weights.similarity(profile, other) for other in others}
        others.sort(key=lambda other: (-similarities[other].overall, paths[other]))

        conflicts = []
        for other in others:
            if kind := conflict(profile, other, similarities[other]):
                conflicts.append(
                    Conflict(
                        kind=kind,
                        local=paths[other],
                        in_batch=other in newcomers,
                        rule=profile.rule,
                        local_rule=other.rule,
                        shared_triggers=sorted(profile.triggers & other.triggers),
                        similarity=round(similarities[other].overall, 2),
                    )
                )
        # Those that are sure to hold the lesson come first, so that the cut keeps them.
        conflicts.sort(key=lambda found: (found.in_batch, found.kind == "duplicate"))
        nearest = [paths[other] for other in others if other in local]
        yield Comparison(conflicts[:MAX_CONFLICTS], nearest[:MAX_NEAREST])
