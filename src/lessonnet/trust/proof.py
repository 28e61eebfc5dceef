"""The guard: whether a benchmark shows that a change helps, and breaks nothing.

A metric that came out the same in every repeat is held to the strict rule. One that did not is
judged by paired repeats: its gain must be significant, and no case of it may collapse.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, variance
from typing import Literal

SCORE = "score"
REPEATS = 8
"""With fewer, chance makes one of twenty noisy cases look collapsed too often."""
SIGNIFICANT = 2.0
COLLAPSE = 0.5
_CERTAIN = 6.0
_ROUNDING = 1e-9

Scores = Mapping[tuple[str, str], float]
"""One run's, by case and metric."""
ProofVerdict = Literal["kept", "regressed", "no gain", "failed"]


@dataclass(frozen=True)
class Case:
    case: str
    metric: str
    before: float
    after: float


@dataclass(frozen=True)
class Proof:
    kept: bool
    verdict: ProofVerdict
    reason: str
    cases: list[Case]
    noisy: bool
    repeats: int


def failed(reason: str) -> Proof:
    return Proof(False, "failed", reason, [], False, 0)


def first_repeats(cases: int) -> int:
    """How many it takes to notice noise. A few cases agree by chance more easily than many."""
    return 2 if cases >= 15 else 3 if cases >= 6 else 4


def is_noisy(runs: Sequence[Scores]) -> bool:
    return any(run != runs[0] for run in runs)


def decide(
    before: Sequence[Scores],
    after: Sequence[Scores],
    lower_is_better: Collection[str] = (),
    held_out: Collection[str] = (),
) -> Proof:
    """The runs are paired by seed. A gain in `held_out` cases does not count; a loss does."""
    keys = sorted({key for run in (*before, *after) for key in run})
    for case, metric in keys:
        if any((case, metric) not in run for run in (*before, *after)):
            return failed(f"some runs report no {metric} for the case {case}")
    cases = [
        Case(*key, *(round(fmean(run[key] for run in arm), 6) for arm in (before, after)))
        for key in keys
    ]
    gains: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for case, metric in keys:
        sign = -1 if metric in lower_is_better else 1
        gains[metric][case] = [
            sign * (new[case, metric] - old[case, metric])
            for old, new in zip(before, after, strict=True)
        ]
    varying = {
        key[1]
        for key in keys
        for arm in (before, after)
        if any(run[key] != arm[0][key] for run in arm)
    }

    def proof(verdict: ProofVerdict, reason: str) -> Proof:
        return Proof(verdict == "kept", verdict, reason, cases, bool(varying), len(before))

    if reason := next(_regressions(cases, gains, varying), None):
        return proof("regressed", reason)
    counted = [gain for case, gain in gains[SCORE].items() if case not in held_out]
    total = sum(map(fmean, counted))
    if total <= _ROUNDING:
        return proof("no gain", "the total did not improve")
    if _strength(counted) < SIGNIFICANT:
        return proof(
            "no gain", f"a gain of {total:.3g} is within the noise of {len(before)} repeats"
        )
    return proof("kept", f"the total rose by {total:.3g}, and no case regressed")


def _regressions(
    cases: list[Case], gains: Mapping[str, Mapping[str, list[float]]], varying: set[str]
) -> Iterator[str]:
    for it in cases:
        if _has_regressed(gains[it.metric][it.case], it, it.metric in varying):
            yield f"the case {it.case} regressed: {it.metric} {it.before:g}, then {it.after:g}"
    for metric in sorted(varying):
        # Chance gets a try at each metric, so a side one must fall further.
        if _strength(gains[metric].values()) < -(SIGNIFICANT if metric == SCORE else 3.0):
            yield f"the total {metric} regressed"


def _has_regressed(gains: list[float], case: Case, noisy: bool) -> bool:
    loss = -fmean(gains)
    if not noisy or loss <= _ROUNDING:
        return loss > _ROUNDING
    scale = max(1.0, abs(case.before), abs(case.after))
    return loss >= COLLAPSE * scale - _ROUNDING or _strength([gains]) < -_CERTAIN


def _strength(cases: Collection[list[float]]) -> float:
    """The total gain in standard errors, with each case as a stratum."""
    total = sum(map(fmean, cases))
    error = math.sqrt(sum(variance(gains) / len(gains) for gains in cases if gains[1:]))
    return total / max(error, _ROUNDING)
