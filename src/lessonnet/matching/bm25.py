"""Ranked text search by BM25F, scaled so that one threshold serves a library of any size.

A lesson is reduced once to a weight for each of its *features*: its terms, their senses, and its
pairs of adjacent terms. A query is then scored against those weights.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

from lessonnet.matching.porter import PorterStemmer
from lessonnet.matching.words import content_words

if TYPE_CHECKING:
    from lessonnet.protocol.lesson import Lesson

THRESHOLD = 0.6
"""The score at which a lesson is relevant. One shared word is too few, unless it is the query."""
MAX_QUERY_WORDS = 300

_SHORT_QUERY_TERMS = 15
_THRESHOLD_GROWTH = 0.35
_PRIOR_LESSONS = 20
"""Added to a library's size, so that among a handful of lessons no term looks rare or common."""
_MAX_POSTINGS = 600
_SATURATION = 2
"""BM25's k1: the frequency at which a term reaches half of its greatest weight."""

_EVERYDAY_DISCOUNT = 0.7
_SYNONYM_DISCOUNT = 0.6
_FURTHER_MATCH_DISCOUNT = 0.9
"""Each match counts for less than the last, so that many weak ones cannot pass for a strong one."""
_BEST_MATCH_PENALTY = 0.3
"""Keeps a single word from carrying a query of several."""
_PAIR_BONUS = 0.2
_MAX_PAIRS = 3


class Corpus(Protocol):
    """What a query needs to know of the library. Each method leaves out what it does not have."""

    @property
    def size(self) -> int: ...

    def senses_of(self, terms: Collection[str]) -> Mapping[str, Sequence[str]]: ...

    def everyday_among(self, terms: Collection[str]) -> Collection[str]: ...

    def frequencies_of(self, features: Collection[str]) -> Mapping[str, tuple[int, float]]:
        """Return how many lessons have each feature, and that count by `share_of_lesson`."""


def feature_weights(
    lesson: "Lesson", name: str, stemmer: PorterStemmer, senses: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """Weigh each of a lesson's features from 0 to 1. A pair only has to be there, and weighs 0."""
    description = lesson.description if lesson.description != lesson.rule else ""
    fields = (
        # The text, its weight, and the usual number of terms in it.
        (f"{lesson.title} {name}", 2.0, 8),
        (f"{lesson.rule} {description}", 2.0, 24),
        (" ".join(lesson.keywords), 2.0, 18),
        (f"{lesson.section('context')} {lesson.section('detection')}", 1.0, 40),
        (lesson.document.body, 0.3, 300),
    )
    frequencies: dict[str, float] = {}
    pairs: list[str] = []
    for text, field_weight, usual_length in fields:
        terms = stemmer.stems(content_words(text))
        per_occurrence = field_weight / (0.5 + 0.5 * len(terms) / usual_length)
        for term, count in Counter(terms).items():
            frequencies[term] = frequencies.get(term, 0.0) + per_occurrence * count
        if field_weight >= 1:  # a whole body would have too many pairs
            pairs += [f"{first} {second}" for first, second in pairwise(terms)]
    for term, frequency in list(frequencies.items()):
        for sense in senses.get(term, ()):
            frequencies[sense] = max(frequencies.get(sense, 0.0), frequency)

    weights = {
        feature: min(0.99, round(frequency / (frequency + _SATURATION), 2))
        for feature, frequency in frequencies.items()
    }
    return weights | dict.fromkeys(pairs, 0.0)


def is_pair(feature: str) -> bool:
    return " " in feature


def share_of_lesson(weight: float) -> int:
    """Return, in hundredths, how far a lesson counts towards making a feature common.

    A word that is only in the body counts for a part of one lesson.
    """
    return max(1, min(100, round(200 * weight)))


def pack_weights(weights: Mapping[str, float]) -> str:
    """Write weights as lines of `feature=NN`, in which one can be found without parsing all."""
    return "".join(f"\n{feature}={round(100 * weight):02}" for feature, weight in weights.items())


def unpack_weights(packed: str) -> dict[str, float]:
    weights = {}
    for line in packed.split("\n")[1:]:
        feature, _, hundredths = line.rpartition("=")
        weights[feature] = int(hundredths) / 100
    return weights


class TextQuery:
    """One text, ready to be scored against the lessons of a library."""

    def __init__(self, text: str, corpus: Corpus) -> None:
        terms = _query_terms(text)
        senses = corpus.senses_of(terms)
        everyday = corpus.everyday_among(terms)
        all_senses = [sense for of_term in senses.values() for sense in of_term]

        self._library_size = corpus.size
        self._pairs = set(pairwise(terms))
        self._frequencies = corpus.frequencies_of({*terms, *all_senses})
        self._term_count = len(set(terms))
        # For each feature, the query's terms that it stands for and what it is worth to each.
        self._uses: dict[str, list[tuple[str, float]]] = {}
        for term in dict.fromkeys(terms):
            ways = self._worth_by_feature(term, senses.get(term, ()), is_everyday=term in everyday)
            for feature, worth in ways.items():
                if feature in self._frequencies:  # or no lesson has it
                    self._uses.setdefault(feature, []).append((term, worth))

    @property
    def threshold(self) -> float:
        """The score that a lesson needs. A long text has more in common with any, by chance."""
        relative_length = max(1.0, self._term_count / _SHORT_QUERY_TERMS)
        return float(THRESHOLD * relative_length**_THRESHOLD_GROWTH)

    def rarest_features(self) -> list[str]:
        """Return the features to look lessons up by, so few that the cost has a ceiling."""
        by_rarity = sorted((count, feature) for feature, (count, _) in self._frequencies.items())
        chosen: list[str] = []
        postings = 0
        for count, feature in by_rarity:
            postings += count
            if chosen and postings > _MAX_POSTINGS:
                break
            chosen.append(feature)
        return chosen

    def score(self, packed_weights: str) -> float:
        """Score a lesson by its weights, as `pack_weights` wrote them."""
        weights = _look_up(packed_weights, self._uses)
        best_by_term: dict[str, float] = {}
        for feature, weight in weights.items():
            for term, worth in self._uses[feature]:
                best_by_term[term] = max(best_by_term.get(term, 0.0), worth * weight)
        matches = sorted(best_by_term.values(), reverse=True)

        score = sum(match * _FURTHER_MATCH_DISCOUNT**rank for rank, match in enumerate(matches))
        if matches and self._term_count > 2:
            score -= _BEST_MATCH_PENALTY * matches[0]
        possible_pairs = [
            f"{first} {second}"
            for first, second in self._pairs
            if first in weights and second in weights
        ]
        return score + _PAIR_BONUS * min(_MAX_PAIRS, len(_look_up(packed_weights, possible_pairs)))

    def _worth_by_feature(
        self, term: str, senses: Sequence[str], *, is_everyday: bool
    ) -> dict[str, float]:
        """Return what it is worth to match a term itself, and to match each of its senses."""
        worth = self._rarity(term)
        if is_everyday:
            worth *= _EVERYDAY_DISCOUNT
        by_feature = {term: worth}
        for sense in senses:
            by_feature[sense] = _SYNONYM_DISCOUNT * min(worth, self._rarity(sense))
        return by_feature

    def _rarity(self, feature: str) -> float:
        """Return the inverse document frequency, scaled to be 1 for a feature of one lesson."""
        size = self._library_size + _PRIOR_LESSONS + 1
        _, weighted_count = self._frequencies.get(feature, (0, 0.0))
        return math.log(size / (max(1.0, weighted_count) + 0.5)) / math.log(size / 1.5)


def _look_up(packed: str, features: Iterable[str]) -> dict[str, float]:
    """Find the weights of a few features, which is quicker than unpacking all of a lesson's."""
    weights = {}
    for feature in features:
        label = f"\n{feature}="
        position = packed.find(label)
        if position >= 0:
            start = position + len(label)
            weights[feature] = int(packed[start : start + 2]) / 100
    return weights


def _query_terms(text: str) -> list[str]:
    words = content_words(text)
    if len(words) > MAX_QUERY_WORDS:  # an error's cause is at one end or the other
        half = MAX_QUERY_WORDS // 2
        words = words[:half] + words[-half:]
    with closing(PorterStemmer()) as stemmer:
        return stemmer.stems(words)
