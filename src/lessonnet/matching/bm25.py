"""Ranked text search by BM25F, scaled so that a match of a word which one lesson has is near 1.

A lesson is reduced once to a weight for each of its *features*: its terms, and its pairs of
adjacent terms. A query is then scored against those weights.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

from lessonnet.matching.porter import PorterStemmer
from lessonnet.matching.words import content_words

if TYPE_CHECKING:
    from lessonnet.protocol.lesson import Lesson

MAX_QUERY_WORDS = 300

_SHORT_QUERY_TERMS = 15
_LENGTH_DISCOUNT = 0.75
"""The power of its length by which a longer text's score is divided. It shares more by chance."""
_MAX_LOOKUP_WORDS = 2
_LOOKUP_BONUS = 0.9
_RARE = 0.8
"""The worth of a term that about three lessons in a hundred have, and that is no everyday word."""
_MIN_LIBRARY_SIZE = 100
"""A smaller library cannot tell which words are rare, so it is filled up with imagined lessons."""
_SHARE_WITH_EVERYDAY_TERM = 0.1
_SHARE_WITH_OTHER_TERM = 0.01
"""How many of the imagined lessons have a given term."""
_MAX_POSTINGS = 600
_SATURATION = 2
"""BM25's k1: the frequency at which a term reaches half of its greatest weight."""

_EVERYDAY_DISCOUNT = 0.7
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

    def everyday_among(self, terms: Collection[str]) -> Collection[str]: ...

    def frequencies_of(self, features: Collection[str]) -> Mapping[str, tuple[int, float]]:
        """Return how many lessons have each feature, and that count by `share_of_lesson`."""


def feature_weights(lesson: "Lesson", name: str, stemmer: PorterStemmer) -> dict[str, float]:
    """Weigh each of a lesson's features from 0 to 1. A pair only has to be there, and weighs 0."""
    description = lesson.description if lesson.description != lesson.rule else ""
    fields = (
        # The text, its weight, and the usual number of terms in it.
        (f"{lesson.title} {name}", 2.0, 8),
        (f"{lesson.rule} {description}", 2.0, 24),
        (" ".join(lesson.keywords), 2.0, 18),
        (" ".join(lesson.examples), 3.0, 40),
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
        everyday = corpus.everyday_among(terms)
        self._library_size = corpus.size
        self._frequencies = corpus.frequencies_of(set(terms))
        self._term_count = len(set(terms))
        self._pairs = {pair for pair in pairwise(terms) if not _overlap(*pair)}
        self._is_short = len(text.split(maxsplit=_MAX_LOOKUP_WORDS)) <= _MAX_LOOKUP_WORDS
        # What a match of each term is worth, for those that some lesson has.
        self._worth = {
            term: self._worth_of(term, is_everyday=term in everyday) for term in self._frequencies
        }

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
        weights = _look_up(packed_weights, self._worth)
        matches = sorted((self._worth[term] * weights[term] for term in weights), reverse=True)

        score = sum(match * _FURTHER_MATCH_DISCOUNT**rank for rank, match in enumerate(matches))
        if matches and self._term_count > 2:
            score -= _BEST_MATCH_PENALTY * matches[0]
        possible_pairs = [
            f"{first} {second}"
            for first, second in self._pairs
            if first in weights and second in weights
        ]
        score += _PAIR_BONUS * min(_MAX_PAIRS, len(_look_up(packed_weights, possible_pairs)))
        relative_length = max(1.0, self._term_count / _SHORT_QUERY_TERMS)
        score /= relative_length**_LENGTH_DISCOUNT

        # A word or two can never add up to much. If the lesson has them all, they look it up.
        if self._is_short and weights and len(weights) == self._term_count:
            rarest = max(self._worth.values())
            if rarest >= _RARE:
                score += _LOOKUP_BONUS
        return float(score)

    def _worth_of(self, term: str, *, is_everyday: bool) -> float:
        """Return the inverse document frequency, scaled to be 1 for a term of one lesson."""
        size = max(self._library_size, _MIN_LIBRARY_SIZE)
        share = _SHARE_WITH_EVERYDAY_TERM if is_everyday else _SHARE_WITH_OTHER_TERM
        _, weighted_count = self._frequencies[term]
        count = max(1.0, weighted_count + share * (size - self._library_size))
        rarity = math.log((size + 1) / (count + 0.5)) / math.log((size + 1) / 1.5)
        return rarity * _EVERYDAY_DISCOUNT if is_everyday else rarity


def _overlap(first: str, second: str) -> bool:
    """Tell whether two terms are pairs of characters from one word of an unspaced script."""
    return len(first) == len(second) == 2 and first[1] == second[0] and not first.isascii()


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


@lru_cache(maxsize=1)  # each layer asks about the same text
def _query_terms(text: str) -> tuple[str, ...]:
    words = content_words(text)
    if len(words) > MAX_QUERY_WORDS:  # an error's cause is at one end or the other
        half = MAX_QUERY_WORDS // 2
        words = words[:half] + words[-half:]
    with closing(PorterStemmer()) as stemmer:
        return tuple(stemmer.stems(words))
