"""Setting a batch of lessons beside those that are there already, and beside each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lessonnet.matching.neighbours import NeighbourIndex
from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.trust.conflicts import ConflictKind, conflict

NEAREST = 3
MAX_CONFLICTS = 10


@dataclass(frozen=True)
class Conflict:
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
        verb = {
            "duplicate": "duplicates",
            "contradiction": "contradicts",
            "overlap": "overlaps",
        }
        batch = ", which is in the same batch" if self.in_batch else ""
        return f"it {verb[self.kind]} {self.local}{batch}"


@dataclass(frozen=True)
class Comparison:
    conflicts: list[Conflict]
    nearest: list[str]


def compare(
    local: Mapping[Profile, str], batch: Sequence[tuple[str, Profile]]
) -> Iterator[Comparison]:
    """Each lesson comes with its path, and is not compared with one at the same path."""
    peers = {profile: path for path, profile in batch if profile not in local}
    scale, shelves = (
        TermWeights.of([*local, *peers]),
        (NeighbourIndex(local), NeighbourIndex(peers)),
    )
    paths = {**local, **peers}
    for path, profile in batch:
        others = [it for shelf in shelves for it in shelf.shortlist(profile) if paths[it] != path]
        likeness = {other: scale.likeness(profile, other) for other in others}
        others.sort(key=lambda other: (-likeness[other].overall, paths[other]))
        conflicts = [
            Conflict(
                kind=kind,
                local=paths[other],
                in_batch=other in peers,
                rule=profile.rule,
                local_rule=other.rule,
                shared_triggers=sorted(profile.triggers & other.triggers),
                similarity=round(likeness[other].overall, 2),
            )
            for other in others
            if (kind := conflict(profile, other, likeness[other]))
        ]
        conflicts.sort(key=lambda found: (found.in_batch, found.kind == "duplicate"))
        nearest = [local[other] for other in others if other in local]
        yield Comparison(conflicts[:MAX_CONFLICTS], nearest[:NEAREST])
