"""Text search: how near each lesson is to a text, and whether that is near enough to speak."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lessonnet.matching.bm25 import TextQuery
from lessonnet.recall.index.reader import RecallIndex

_SHORTLIST_SIZE = 24
_EMBEDDING_WEIGHT = 1.25
_UNRELATED_COSINE = 0.13


class Relevance(NamedTuple):
    score: float
    is_enough: bool
    """Whether the lesson may be shown on this ground alone."""
    summary: str
    """What `recall --explain` says of the score."""


def search_text(index: RecallIndex, text: str, fired: Collection[int]) -> dict[int, Relevance]:
    """Return the relevance of the lessons nearest to a text, and of those whose triggers fired.

    The caller leaves out those that are out of scope, or are not `searchable`.
    """
    text_query = TextQuery(text, index)
    found = [*index.search(text_query.rarest_features(), _SHORTLIST_SIZE), *fired]
    bonuses = _embedding_bonuses(index, text, found)
    relevances = {}
    for lesson_id, weights in index.packed_weights({*found, *bonuses}).items():
        score = text_query.score(weights) + bonuses.get(lesson_id, 0.0)
        summary = f"its text scores {score:.2f}, and needs {text_query.threshold:.2f}"
        relevances[lesson_id] = Relevance(score, score >= text_query.threshold, summary)
    return relevances


def _embedding_bonuses(index: RecallIndex, text: str, found: Sequence[int]) -> dict[int, float]:
    """Return what nearness in meaning adds to the `found` lessons, and to the nearest others."""
    model_folder = index.state.recall.semantic
    if not model_folder:
        return {}

    from lessonnet.matching.embeddings import cosine, load_embedder

    asked = load_embedder(model_folder).embed(text)
    bonuses = {
        lesson_id: _EMBEDDING_WEIGHT * (cosine(embedding, asked) - _UNRELATED_COSINE)
        for lesson_id, embedding in index.embeddings()
    }
    nearest = sorted(bonuses, key=bonuses.__getitem__, reverse=True)[:_SHORTLIST_SIZE]
    return {lesson_id: bonuses[lesson_id] for lesson_id in (*found, *nearest)}
