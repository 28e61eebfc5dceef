"""How alike lessons are, in subject and in wording. No model is involved."""

import heapq
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from lessonnet.protocol.lesson import Lesson
from lessonnet.trust.words import senses, terms, words

MAX_RULE_CHARACTERS = 1000
_SENSE_WEIGHT = 0.8
_SKETCH_SIZE = 64
_SKETCH_KEYS = 8
_MAX_POSTINGS = 3000
_SHORTLIST = 40
_PRIOR_LESSONS = 10
_SECTION_HEADING = re.compile(r"(?m)^##.*")


@dataclass(frozen=True, eq=False)
class Profile:
    """What is compared of one lesson."""

    rule: str
    triggers: frozenset[str]
    subject: dict[str, float]
    """Weight by term, over the fields that say when the lesson applies and what it asks."""
    sketch: tuple[int, ...]
    """The lowest hashes of the body's runs of three words: a fair sample of its wording."""

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        rule = lesson.rule[:MAX_RULE_CHARACTERS]
        subject: dict[str, float] = defaultdict(float)
        for text, weight in (
            (lesson.title, 1.0),
            (rule, 1.0),
            (" ".join(lesson.keywords), 1.0),
            (lesson.section("context")[:MAX_RULE_CHARACTERS], 0.5),
        ):
            for term in dict.fromkeys(terms(text)):
                subject[term] += weight
        for term, weight in list(subject.items()):
            for sense in senses(term):
                subject[sense] = max(subject[sense], _SENSE_WEIGHT * weight)
        body = words(_SECTION_HEADING.sub("", lesson.document.body))
        runs = {" ".join(body[at : at + 3]) for at in range(len(body) - 2)}
        sketch = heapq.nsmallest(_SKETCH_SIZE, (zlib.crc32(run.encode()) for run in runs))
        triggers = frozenset(" ".join(k.casefold().split()) for k in lesson.keywords)
        subject |= {f'"{trigger}"': 1.5 for trigger in triggers}  # these fire at the same moment
        return cls(rule, triggers, dict(subject), tuple(sketch))

    @property
    def keys(self) -> list[str | int]:
        return [*self.subject, *self.sketch[:_SKETCH_KEYS]]

    def weight(self, key: str | int) -> float:
        return self.subject[key] if isinstance(key, str) else 2.0


@dataclass(frozen=True)
class Likeness:
    subject: float
    """The cosine of the two subjects, with terms weighted by their rarity."""
    wording: float
    """The share of runs of words that the two bodies have in common."""

    @property
    def overall(self) -> float:
        return max(self.subject, self.wording)


class Scale:
    """Weighs terms by how rare they are among some lessons. A handful all weigh about the same."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._size = len(profiles) + _PRIOR_LESSONS
        self._lessons_with = Counter(term for profile in profiles for term in profile.subject)
        self._vectors: dict[Profile, dict[str, float]] = {}

    def likeness(self, one: Profile, other: Profile) -> Likeness:
        left, right = self._vector(one), self._vector(other)
        cosine = sum(left[term] * right[term] for term in left.keys() & right.keys())
        sample = sorted({*one.sketch, *other.sketch})[:_SKETCH_SIZE]
        common = set(one.sketch).intersection(other.sketch, sample)
        return Likeness(round(cosine, 6), len(common) / len(sample) if sample else 0.0)

    def _vector(self, profile: Profile) -> dict[str, float]:
        if profile not in self._vectors:
            # Two lessons having a term is what is being looked for, so it does not count as common.
            weights = {
                term: weight * math.log(self._size / max(2, self._lessons_with[term]))
                for term, weight in profile.subject.items()
            }
            length = math.hypot(*weights.values())
            self._vectors[profile] = {term: weight / length for term, weight in weights.items()}
        return self._vectors[profile]


class Shelf:
    """Finds a lesson's likely neighbours by its rarest terms, at a cost that has a ceiling."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        self._profiles = list(profiles)
        self._postings: dict[str | int, list[Profile]] = defaultdict(list)
        for profile in self._profiles:
            for key in profile.keys:
                self._postings[key].append(profile)

    def shortlist(self, profile: Profile) -> list[Profile]:
        scores: dict[Profile, float] = defaultdict(float)
        budget = _MAX_POSTINGS
        for key in sorted(profile.keys, key=lambda key: len(self._postings[key])):
            postings = self._postings[key]
            for other in postings[:budget]:
                scores[other] += profile.weight(key) * other.weight(key) / len(postings) ** 0.5
            budget = max(0, budget - len(postings))
        for other in self._profiles[:_SHORTLIST]:
            scores.setdefault(other, 0.0)
        return heapq.nlargest(_SHORTLIST, scores, key=scores.__getitem__)
