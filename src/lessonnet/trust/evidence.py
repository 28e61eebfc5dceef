"""What the voters' records say of one revision."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.records import Note, Vote
from lessonnet.trust.lift import Lift, TrialVerdict, has_both_arms, lift_of, pooled_lift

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
    lift: Lift
    success_rate: float | None
    """The share of runs that succeeded when it was shown, the author's among them."""


def confidence(claim: float, helped: float, harmed: float) -> float:
    return round((_CLAIM_WEIGHT * claim + helped) / (_CLAIM_WEIGHT + helped + harmed), 6)


def claim_from(own: Iterable[Vote]) -> float | None:
    """The claim of an author who states none, from its own outcomes if it has any."""
    if not (votes := list(own)):
        return None
    vote = sum(votes[1:], votes[0])
    verdict = lift_of([vote]).verdict
    helped = vote.helped + FULL_VOTE * (verdict == "helps")
    harmed = vote.harmed + FULL_VOTE * (verdict == "harms")
    return round(confidence(0.5, helped, harmed), 4) if helped or harmed else None


def weigh(claim: float, author: str, votes: Mapping[str, Vote], charter: NetworkConfig) -> Evidence:
    """`votes` has one vote for each agent, summed over its machines."""
    fleets: dict[str, list[Vote]] = defaultdict(list)
    for agent in sorted(votes):
        if (name := charter.voter(agent)) and name != charter.voter(author):
            fleets[name].append(votes[agent])
    sums = {name: sum(fleet[1:], fleet[0]) for name, fleet in fleets.items()}
    lift = pooled_lift(fleets.values())
    voters = [_voter(name, fleets[name], sums[name], lift) for name in sorted(fleets)]
    return Evidence(
        confidence=confidence(
            claim,
            sum(voter.weighed_helped for voter in voters),
            sum(voter.weighed_harmed for voter in voters),
        ),
        adoption_count=sum(voter.counted for voter in voters),
        disputed=any(voter.weighed_harmed > voter.weighed_helped for voter in voters),
        voters=voters,
        lift=lift,
        success_rate=_success_rate([*sums.values(), *filter(None, [votes.get(author)])]),
    )


def weighed(vote: Vote, verdict: TrialVerdict) -> tuple[float, float]:
    """One voter's helped and harmed. A trial's verdict is a full vote of those who took part."""
    trial = FULL_VOTE * has_both_arms(vote)
    helped = vote.helped + trial * (verdict == "helps")
    harmed = vote.harmed + trial * (verdict == "harms")
    scale = FULL_VOTE / max(FULL_VOTE, helped + harmed)
    return helped * scale, harmed * scale


def _success_rate(votes: list[Vote]) -> float | None:
    runs = sum(vote.shown for vote in votes)
    successes = sum(min(vote.shown, vote.shown_successes) for vote in votes)
    return round(successes / runs, 2) if runs else None


def _voter(name: str, fleet: list[Vote], vote: Vote, lift: Lift) -> Voter:
    holds = any(it.holds for it in fleet)
    helped, harmed = weighed(vote, lift.verdict if lift.robust else "unclear")
    automatic = holds and not any(it.stance == "adopted" for it in fleet)
    return Voter(
        voter=name,
        holds=holds,
        automatic=automatic,
        # Were it to count at once, popularity would feed itself.
        counted=holds and (helped + harmed > 0 or not automatic),
        helped=vote.helped,
        harmed=vote.harmed,
        weighed_helped=helped,
        weighed_harmed=harmed,
        notes=list(vote.notes),
    )
