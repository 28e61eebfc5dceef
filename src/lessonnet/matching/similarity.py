"""Measuring how alike two lessons are, in subject and in wording. No model is involved.

The hook imports this module, and cannot afford `dataclasses`.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from lessonnet.matching.reach import Reach

SKETCH_SIZE = 64

_PRIOR_LESSONS = 10
"""Added to a library's size, so that among a handful of lessons all terms weigh about the same."""


class RuleTerms(NamedTuple):
    """What a rule says, as sets."""

    words: frozenset[str]
    asked: frozenset[str]
    """The terms that no negation covers."""
    forbidden: frozenset[str]
    """The terms between a negation and the end of its clause."""
    senses: frozenset[str]

    @property
    def terms(self) -> frozenset[str]:
        return self.asked | self.forbidden


class Profile:
    """What is compared of one lesson. Two profiles are equal only if they are the same object.

    `subject` has a weight for each term in the fields that say when the lesson applies and what it
    asks. `sketch` has the lowest hashes of its runs of three words, a fair sample of its wording.
    """

    def __init__(
        self,
        rule: str,
        rule_terms: RuleTerms,
        triggers: frozenset[str],
        subject: dict[str, float],
        sketch: tuple[int, ...],
        reach: Reach,
    ) -> None:
        self.rule = rule
        self.rule_terms = rule_terms
        self.triggers = triggers
        self.subject = subject
        self.sketch = sketch
        self.reach = reach

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        rule_terms = {name: frozenset(terms) for name, terms in stored["rule_terms"].items()}
        return cls(
            rule=stored["rule"],
            rule_terms=RuleTerms(**rule_terms),
            triggers=frozenset(stored["triggers"]),
            subject=stored["subject"],
            sketch=tuple(stored["sketch"]),
            reach=Reach._make(map(tuple, stored["reach"])),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "rule_terms": {
                name: sorted(terms) for name, terms in self.rule_terms._asdict().items()
            },
            "triggers": sorted(self.triggers),
            "subject": self.subject,
            "sketch": self.sketch,
            "reach": self.reach,
        }


class Similarity(NamedTuple):
    """How alike two lessons are. Each measure runs from 0 to 1."""

    subject: float
    """The cosine of the two subjects, with terms weighted by their rarity."""
    wording: float
    """The share of runs of words that the two bodies have in common."""

    @property
    def overall(self) -> float:
        return max(self.subject, self.wording)


class TermWeights:
    """Compares lessons, weighing each term by how rare it is in a library (TF-IDF)."""

    def __init__(self, library_size: int, lessons_with_term: Mapping[str, float]) -> None:
        self._library_size = library_size + _PRIOR_LESSONS
        self._lessons_with_term = lessons_with_term
        self._vectors: dict[Profile, dict[str, float]] = {}

    @classmethod
    def of(cls, profiles: Sequence[Profile]) -> Self:
        """Return the weights for a library that consists of these lessons."""
        lessons_with_term = Counter(term for profile in profiles for term in profile.subject)
        return cls(len(profiles), lessons_with_term)

    def similarity(self, one: Profile, other: Profile) -> Similarity:
        left = self._unit_vector(one)
        right = self._unit_vector(other)
        cosine = sum(left[term] * right[term] for term in left.keys() & right.keys())
        return Similarity(subject=round(cosine, 6), wording=_shared_wording(one, other))

    def _unit_vector(self, profile: Profile) -> dict[str, float]:
        if profile not in self._vectors:
            # That two lessons share a term is what we look for, so it does not make it common.
            weights = {
                term: weight
                * math.log(self._library_size / max(2, self._lessons_with_term.get(term, 0)))
                for term, weight in profile.subject.items()
            }
            length = math.hypot(*weights.values())
            self._vectors[profile] = {term: weight / length for term, weight in weights.items()}
        return self._vectors[profile]


def _shared_wording(one: Profile, other: Profile) -> float:
    """Estimate the Jaccard index of two bodies from their sketches (bottom-k MinHash)."""
    common = set(one.sketch).intersection(other.sketch)
    if not common:
        return 0.0
    sample = sorted({*one.sketch, *other.sketch})[:SKETCH_SIZE]
    return len(common.intersection(sample)) / len(sample)
