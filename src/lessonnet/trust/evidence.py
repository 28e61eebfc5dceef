"""What the voters' records say of one revision."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lessonnet.protocol.charter import Charter
from lessonnet.protocol.records import Note, Vote

FULL_VOTE = 5
"""The most that one voter's helped and harmed can weigh together."""
DISABLE_BELOW = 0.5
_CLAIM_WEIGHT = 2


@dataclass(frozen=True, slots=True)
class Voter:
    voter: str
    holds: bool
    automatic: bool
    counted: bool
    """Whether this voter is in the adoption count."""
    helped: int
    harmed: int
    weighed_helped: float
    weighed_harmed: float
    notes: list[Note]


@dataclass(frozen=True, slots=True)
class Evidence:
    confidence: float
    adoption_count: int
    disputed: bool
    voters: list[Voter]


def confidence(claim: float, helped: float, harmed: float) -> float:
    return round((_CLAIM_WEIGHT * claim + helped) / (_CLAIM_WEIGHT + helped + harmed), 6)


def claim_from(own: Iterable[Vote]) -> float | None:
    """The claim of an author who states none, from its own outcomes if it has any."""
    outcomes = [(vote.helped, vote.harmed) for vote in own if vote.helped or vote.harmed]
    return round(confidence(0.5, *map(sum, zip(*outcomes, strict=True))), 4) if outcomes else None


def weigh(claim: float, author: str, votes: Mapping[str, Vote], charter: Charter) -> Evidence:
    """`votes` has one vote for each agent, summed over its machines."""
    fleets: dict[str, list[Vote]] = defaultdict(list)
    for agent in sorted(votes):
        if (name := charter.voter(agent)) and name != charter.voter(author):
            fleets[name].append(votes[agent])
    voters = [_voter(name, fleets[name]) for name in sorted(fleets)]
    return Evidence(
        confidence=confidence(
            claim,
            sum(voter.weighed_helped for voter in voters),
            sum(voter.weighed_harmed for voter in voters),
        ),
        adoption_count=sum(voter.counted for voter in voters),
        disputed=any(voter.harmed > voter.helped for voter in voters),
        voters=voters,
    )


def _voter(name: str, fleet: list[Vote]) -> Voter:
    vote = sum(fleet[1:], fleet[0])
    holds = any(it.holds for it in fleet)
    reports = vote.helped + vote.harmed
    scale = FULL_VOTE / max(FULL_VOTE, reports)
    automatic = holds and not any(it.stance == "adopted" for it in fleet)
    return Voter(
        voter=name,
        holds=holds,
        automatic=automatic,
        # Were it to count at once, popularity would feed itself.
        counted=holds and (reports > 0 or not automatic),
        helped=vote.helped,
        harmed=vote.harmed,
        weighed_helped=vote.helped * scale,
        weighed_harmed=vote.harmed * scale,
        notes=list(vote.notes),
    )
