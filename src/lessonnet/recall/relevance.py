"""Text search: the chance that each lesson is relevant to a prompt or an error.

The chance comes from a logistic regression on a few signals. benchmarks/calibration.py fits the
coefficients and finds the cuts.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

from lessonnet.errors import UsageError
from lessonnet.matching.bm25 import TextQuery
from lessonnet.recall.index.reader import RecallIndex
from lessonnet.recall.query import Query
from lessonnet.recall.text import cleaned

_SHORTLIST_SIZE = 24
_MAX_SIGNATURES = 3
_SMALL_LIBRARY = 100
_PARAPHRASE_COSINE = 0.6
"""Most labelled prompts that are this near to a lesson are relevant to it. They all share words
with it too, so the regression cannot learn that a paraphrase needs none."""


class Signals(NamedTuple):
    """What is known of a lesson and a text. A *lag* is how far it is behind the best lesson."""

    words: float
    """The score of the words that they share."""
    words_lag: float
    has_examples: float
    """1 for a lesson with examples, which give it more words to share with any text."""
    is_error: float
    """1 for an error, which has words in common with many lessons that are not about it."""
    crowding: float
    """The logarithm of the library's size in hundreds, or 0. More lessons, more coincidences."""
    meaning: float = 0.0
    """The cosine of their embeddings."""
    meaning_lag: float = 0.0


class Calibration(NamedTuple):
    intercept: float
    coefficients: Signals
    cut: float
    """The least chance at which a lesson is shown."""
    cut_with_examples: float
    """The same for a lesson that has examples."""

    def chance(self, signals: Signals) -> float:
        terms = zip(self.coefficients, signals, strict=True)
        log_odds = self.intercept + sum(coefficient * signal for coefficient, signal in terms)
        if signals.meaning >= _PARAPHRASE_COSINE and not signals.is_error:
            log_odds = max(log_odds, 0.0)
        return (1 + math.tanh(log_odds / 2)) / 2  # the logistic function, which cannot overflow


BY_WORDS = Calibration(
    intercept=-6.03,
    coefficients=Signals(
        words=4.78, words_lag=-1.19, has_examples=-0.43, is_error=-2.41, crowding=-0.47
    ),
    cut=0.15,
    cut_with_examples=0.21,
)
BY_MEANING = Calibration(
    intercept=-6.33,
    coefficients=Signals(
        words=3.31,
        words_lag=-0.68,
        has_examples=-0.49,
        is_error=-2.67,
        crowding=-0.78,
        meaning=6.45,
        meaning_lag=-4.34,
    ),
    cut=0.15,
    cut_with_examples=0.24,
)


class Relevance(NamedTuple):
    score: float
    """The chance that the lesson is relevant."""
    is_enough: bool
    """Whether the lesson may be shown on this ground alone."""
    summary: str
    """What `recall --explain` says of the score."""


def search_text(index: RecallIndex, query: Query, fired: Collection[int]) -> dict[int, Relevance]:
    """Return the relevance of the lessons nearest to a query, and of those whose triggers fired.

    The caller leaves out those that are out of scope, or are not `searchable`.
    """
    relevances = {}
    for lesson_id, signals in gather_signals(index, query, fired).items():
        calibration = BY_MEANING if signals.meaning else BY_WORDS
        chance = calibration.chance(signals)
        cut = calibration.cut_with_examples if signals.has_examples else calibration.cut
        summary = f"its chance of relevance is {chance:.0%}, and needs {cut:.0%}"
        relevances[lesson_id] = Relevance(chance, chance >= cut, summary)
    return relevances


def gather_signals(index: RecallIndex, query: Query, fired: Collection[int]) -> dict[int, Signals]:
    """Return the signals of the `fired` lessons, and of the nearest in words or in meaning."""
    text = _text_to_search(query)
    if not text.strip():
        return {}
    text_query = TextQuery(text, index)
    meanings = _meanings(index, query, text)
    candidates = {
        *fired,
        *index.search(text_query.rarest_features(), _SHORTLIST_SIZE),
        *sorted(meanings, key=meanings.__getitem__, reverse=True)[:_SHORTLIST_SIZE],
    }
    scores = {
        lesson_id: text_query.score(weights)
        for lesson_id, weights in index.packed_weights(candidates).items()
    }
    best_score = max(scores.values(), default=0.0)
    best_meaning = max(meanings.values(), default=0.0)
    with_examples = index.with_examples(candidates)
    crowding = crowding_of(index.size)

    gathered = {}
    for lesson_id, score in scores.items():
        signals = Signals(
            words=score,
            words_lag=best_score - score,
            has_examples=lesson_id in with_examples,
            is_error=query.failed,
            crowding=crowding,
        )
        if meaning := meanings.get(lesson_id):
            signals = signals._replace(meaning=meaning, meaning_lag=best_meaning - meaning)
        gathered[lesson_id] = signals
    return gathered


def crowding_of(library_size: int) -> float:
    return math.log(max(1.0, library_size / _SMALL_LIBRARY))


def _text_to_search(query: Query) -> str:
    """Return a prompt whole, and of a failure only the signatures of its first few errors."""
    if not query.failed:
        return cleaned(query.text)
    from lessonnet.matching.signatures import signatures

    return "\n".join(signatures(cleaned(query.output))[:_MAX_SIGNATURES])


def _meanings(index: RecallIndex, query: Query, text: str) -> dict[int, float]:
    """Return each lesson's nearness in meaning, or nothing if no model can read the text."""
    folder = index.state.recall.semantic
    if not folder:
        return {}
    from lessonnet.matching.embeddings import cosines, load_embedder

    try:
        embedder = load_embedder(folder)
    except UsageError as error:
        if query.warn:
            query.warn(f"searched by words alone: {error}")
        return {}
    if not embedder.can_read(text):
        return {}
    embeddings = index.embeddings()
    nearness = cosines(embedder.embed(text), list(embeddings.values()))
    return dict(zip(embeddings, nearness, strict=True))
