"""Finding which of many lessons are worth comparing with one."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

from lessonnet.trust.similarity import Profile

_SKETCH_KEYS = 8
_SHORTLIST = 40


class Shelf:
    """Finds a lesson's likely neighbours by its rarest terms, at a cost that has a ceiling."""

    def __init__(self, profiles: Iterable[Profile], budget: int = 3000) -> None:
        self._budget = budget
        self._profiles = list(profiles)
        self._postings: dict[str | int, list[Profile]] = defaultdict(list)
        for profile in self._profiles:
            for key in _keys(profile):
                self._postings[key].append(profile)

    def shortlist(self, profile: Profile) -> list[Profile]:
        scores: dict[Profile, float] = defaultdict(float)
        budget = self._budget
        for key in sorted(_keys(profile), key=lambda key: len(self._postings[key])):
            postings = self._postings[key]
            mine = _weight(profile, key) / max(1, len(postings)) ** 0.5
            for other in postings[:budget]:
                scores[other] += mine * _weight(other, key)
            budget = max(0, budget - len(postings))
        for other in self._profiles[:_SHORTLIST]:
            scores.setdefault(other, 0.0)
        return heapq.nlargest(_SHORTLIST, scores, key=scores.__getitem__)


def _keys(profile: Profile) -> list[str | int]:
    return [*profile.subject, *profile.sketch[:_SKETCH_KEYS]]


def _weight(profile: Profile, key: str | int) -> float:
    return profile.subject[key] if isinstance(key, str) else 2.0
