"""What the voters' records say of one revision."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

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


def weigh(claim: float, author: str, votes: Mapping[str, Vote]) -> Evidence:
    """`votes` has one vote for each agent, summed over its machines."""
    voters = [_voter(agent, votes[agent]) for agent in sorted(votes) if agent != author]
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


def _voter(name: str, vote: Vote) -> Voter:
    reports = vote.helped + vote.harmed
    scale = FULL_VOTE / max(FULL_VOTE, reports)
    automatic = vote.stance == "automatic"
    return Voter(
        voter=name,
        holds=vote.holds,
        automatic=automatic,
        # Were it to count at once, popularity would feed itself.
        counted=vote.holds and (reports > 0 or not automatic),
        helped=vote.helped,
        harmed=vote.harmed,
        weighed_helped=vote.helped * scale,
        weighed_harmed=vote.harmed * scale,
        notes=list(vote.notes),
    )
