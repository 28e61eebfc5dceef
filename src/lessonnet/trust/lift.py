"""Lift: how much more often runs succeed with a lesson than when it is withheld at random.

Each voter's two arms are compared with each other, and the differences are pooled. The interval
is a normal-mixture confidence sequence: it may be looked at after every run, and the chance that
it ever leaves out the truth stays within `ALPHA`.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import median, median_low
from typing import Literal

from lessonnet.protocol.records import Vote

ALPHA = 0.05
_VARIANCE = 0.25
"""The most that a success or a failure can have."""
_MIXTURE = 2.0
"""Makes the interval tightest at about the number of runs that a lift of 0.2 takes to show."""
_WIDEST = 0.5
_CLIQUE = 5
"""How many voters may lie in concert: as many as cannot pass the default thresholds alone."""

TrialVerdict = Literal["helps", "harms", "unclear", "not enough runs"]


@dataclass(frozen=True, slots=True)
class Lift:
    verdict: TrialVerdict
    lift: float | None
    low: float | None
    high: float | None
    shown: int
    withheld: int
    voters: int
    robust: bool
    """Whether the verdict is `helps` or `harms` with any one voter left out."""


def has_both_arms(vote: Vote) -> bool:
    sound = vote.shown_successes <= vote.shown and vote.withheld_successes <= vote.withheld
    return sound and vote.shown > 0 and vote.withheld > 0


def lift_of(votes: Iterable[Vote]) -> Lift:
    """One vote for each voter."""
    return pooled_lift([[vote] for vote in votes])


def pooled_lift(fleets: Collection[Sequence[Vote]]) -> Lift:
    """Each voter's agents. They may withhold at different rates, so their arms are never added."""
    votes = [vote for fleet in fleets for vote in fleet]
    runs = sum(vote.shown for vote in votes), sum(vote.withheld for vote in votes)
    trials = [_trial(fleet) for fleet in fleets if any(map(has_both_arms, fleet))]
    if not trials:
        return Lift("not enough runs", None, None, None, *runs, 0, robust=False)
    trials = _capped(_reined_in(trials))
    weight, total = sum(w for w, _ in trials), sum(w * difference for w, difference in trials)
    sign = _sign(total, weight)
    robust = sign != 0 and all(_sign(total - w * d, weight - w) == sign for w, d in trials)
    lift, radius = total / weight, _boundary(weight) / weight
    undecided: TrialVerdict = "unclear" if radius < _WIDEST else "not enough runs"
    verdict: TrialVerdict = "helps" if sign > 0 else "harms" if sign < 0 else undecided
    low, high = max(-1.0, lift - radius), min(1.0, lift + radius)
    return Lift(verdict, round(lift, 4), round(low, 4), round(high, 4), *runs, len(trials), robust)


def _trial(fleet: Sequence[Vote]) -> tuple[float, float]:
    """One voter's weight and difference."""
    weight = total = 0.0
    for it in filter(has_both_arms, fleet):
        weight += (own := it.shown * it.withheld / (it.shown + it.withheld))
        total += own * (it.shown_successes / it.shown - it.withheld_successes / it.withheld)
    return weight, total / weight


def _reined_in(trials: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """A result counts as no further from the middle voter's than chance could have put it."""
    if len(trials) <= 2 * _CLIQUE:  # the middle voter may be one of a clique
        return trials
    middle = median(difference for _, difference in trials)
    reach = [_boundary(weight) / weight for weight, _ in trials]
    return [
        (weight, min(max(difference, middle - radius), middle + radius))
        for (weight, difference), radius in zip(trials, reach, strict=True)
    ]


def _capped(trials: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Claiming more runs cannot outweigh everyone else, nor can a clique that claims together."""
    weights = sorted((weight for weight, _ in trials), reverse=True)
    cap = max(25.0, 3 * median_low(weights))
    if len(weights) > _CLIQUE:
        cap = min(cap, weights[_CLIQUE])
    return [(min(weight, cap), difference) for weight, difference in trials]


def _sign(total: float, weight: float) -> int:
    return 0 if abs(total) <= _boundary(max(weight, 0.0)) else 1 if total > 0 else -1


def _boundary(weight: float) -> float:
    spread = _VARIANCE * weight + _MIXTURE
    return math.sqrt(spread * math.log(spread / (_MIXTURE * ALPHA**2)))
