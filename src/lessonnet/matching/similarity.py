"""How alike lessons are, in subject and in wording. No model is involved.

The hook imports this, and cannot afford `dataclasses`.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

SKETCH_SIZE = 64
_PRIOR_LESSONS = 10


class RuleTerms(NamedTuple):
    """What a rule says."""

    words: frozenset[str]
    asked: frozenset[str]
    forbidden: frozenset[str]
    """The terms between a negation and the end of its clause."""
    senses: frozenset[str]


class Profile:
    """What is compared of one lesson.

    `subject` has a weight by term, over the fields that say when the lesson applies and what it
    asks. `sketch` has the lowest hashes of its runs of three words: a fair sample of its wording.
    """

    def __init__(
        self,
        rule: str,
        reading: RuleTerms,
        triggers: frozenset[str],
        subject: dict[str, float],
        sketch: tuple[int, ...],
    ) -> None:
        self.rule, self.reading, self.triggers = rule, reading, triggers
        self.subject, self.sketch = subject, sketch

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        rule, reading, triggers, subject, sketch = stored
        return cls(
            rule, RuleTerms(*map(frozenset, reading)), frozenset(triggers), subject, (*sketch,)
        )

    def to_json(self) -> list[Any]:
        reading = [sorted(part) for part in self.reading]
        return [self.rule, reading, sorted(self.triggers), self.subject, self.sketch]


class Similarity(NamedTuple):
    subject: float
    """The cosine of the two subjects, with terms weighted by their rarity."""
    wording: float
    """The share of runs of words that the two bodies have in common."""

    @property
    def overall(self) -> float:
        return max(self.subject, self.wording)


class TermWeights:
    """Weighs terms by how rare they are among some lessons. A handful all weigh about the same."""

    def __init__(self, size: int, lessons_with: Mapping[str, float]) -> None:
        self._size = size + _PRIOR_LESSONS
        self._lessons_with = lessons_with
        self._vectors: dict[Profile, dict[str, float]] = {}

    @classmethod
    def of(cls, profiles: Sequence[Profile]) -> Self:
        return cls(len(profiles), Counter(term for profile in profiles for term in profile.subject))

    def likeness(self, one: Profile, other: Profile) -> Similarity:
        left, right = self._vector(one), self._vector(other)
        cosine = sum(left[term] * right[term] for term in left.keys() & right.keys())
        if not (common := set(one.sketch).intersection(other.sketch)):
            return Similarity(round(cosine, 6), 0.0)
        sample = sorted({*one.sketch, *other.sketch})[:SKETCH_SIZE]
        return Similarity(round(cosine, 6), len(common.intersection(sample)) / len(sample))

    def _vector(self, profile: Profile) -> dict[str, float]:
        if profile not in self._vectors:
            # Two lessons having a term is what is being looked for, so it does not count as common.
            weights = {
                term: weight * math.log(self._size / max(2, self._lessons_with.get(term, 0)))
                for term, weight in profile.subject.items()
            }
            length = math.hypot(*weights.values())
            self._vectors[profile] = {term: weight / length for term, weight in weights.items()}
        return self._vectors[profile]
