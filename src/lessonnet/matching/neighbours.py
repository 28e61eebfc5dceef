"""Finding which of many lessons are worth comparing with one."""

from collections import defaultdict
from collections.abc import Iterable

from lessonnet.matching.similarity import Profile

_SKETCH_KEYS = 8
_SHORTLIST = 40


class NeighbourIndex:
    """Finds a lesson's likely neighbours by its rarest terms, at a cost that has a ceiling."""

    def __init__(self, profiles: Iterable[Profile], budget: int = 3000) -> None:
        self._budget = budget
        self._profiles = list(profiles)
        self._postings: dict[str | int, list[tuple[Profile, float]]] = defaultdict(list)
        for profile in self._profiles:
            for key, weight in _weights(profile):
                self._postings[key].append((profile, weight))

    def shortlist(self, profile: Profile) -> list[Profile]:
        scores: dict[Profile, float] = defaultdict(float)
        budget = self._budget
        shared = [(self._postings[key], weight) for key, weight in _weights(profile)]
        for postings, weight in sorted(shared, key=lambda pair: len(pair[0])):
            mine = weight / max(1, len(postings)) ** 0.5
            for other, theirs in postings[:budget]:
                scores[other] += mine * theirs
            budget = max(0, budget - len(postings))
        for other in self._profiles[:_SHORTLIST]:
            scores.setdefault(other, 0.0)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_SHORTLIST]


def _weights(profile: Profile) -> list[tuple[str | int, float]]:
    return [*profile.subject.items(), *((key, 2.0) for key in profile.sketch[:_SKETCH_KEYS])]
