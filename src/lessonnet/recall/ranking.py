"""Finding the lessons that are relevant to a query, best first."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from lessonnet.matching.bm25 import TextQuery
from lessonnet.matching.triggers.kind import TriggerInput
from lessonnet.matching.triggers.registry import TRIGGER_KINDS
from lessonnet.recall.index.reader import LessonRow, RecallIndex
from lessonnet.recall.query import Query
from lessonnet.recall.scopes import is_in_scope
from lessonnet.recall.text import without_injected

MAX_QUERY_CHARACTERS = 100_000
MAX_MATCHES = 50
HALF_LIFE_DAYS = 90

_SHORTLIST_SIZE = 24
_MAX_SCORED = 100
_MAX_TRIGGERS_COUNTED = 3
_EMBEDDING_WEIGHT = 1.25
_UNRELATED_COSINE = 0.13
_SECONDS_PER_DAY = 86_400


class Match(NamedTuple):
    lesson: LessonRow
    score: float
    triggered: bool
    """Whether a trigger fired, as opposed to its being found by text search alone."""


def rank(index: RecallIndex, query: Query) -> list[Match]:
    """Return the lessons whose triggers fire or whose text is relevant, best first."""
    index.limit_to_scope(partial(is_in_scope, _with_defaults(query, index)))
    text = _cleaned(query.text)
    fired = count_fired(index, TriggerInput(f"{text}\n{_cleaned(query.trigger_text)}", query.tools))
    text_query = TextQuery(text, index)
    shortlist = index.search(text_query.rarest_features(), _SHORTLIST_SIZE)
    found = [*shortlist, *fired]
    bonuses = _embedding_bonuses(index, text, found)

    def promise(lesson: LessonRow) -> tuple[bool, int, float, str]:
        return lesson.id not in shortlist, -fired[lesson.id], -lesson.confidence, lesson.path

    # A common keyword can fire thousands of lessons, of which only the likeliest are scored.
    candidates = sorted(index.recallable([*found, *bonuses]), key=promise)[:_MAX_SCORED]
    weights = index.packed_weights(lesson.id for lesson in candidates)

    matches = []
    for lesson in candidates:
        relevance = text_query.score(weights[lesson.id]) + bonuses.get(lesson.id, 0.0)
        triggers = fired[lesson.id]
        if triggers or relevance >= text_query.threshold:
            relevance += min(triggers, _MAX_TRIGGERS_COUNTED)
            score = round(relevance * _evidence_factor(lesson), 3)
            matches.append(Match(lesson, score, triggered=triggers > 0))
    matches.sort(key=lambda match: (-match.score, match.lesson.path))
    return matches[:MAX_MATCHES]


def count_fired(index: RecallIndex, given: TriggerInput) -> Counter[int]:
    """Count the triggers that fire, by the id of their lesson."""
    kinds = {kind.name: kind for kind in TRIGGER_KINDS}
    keys: set[str] = set()
    for kind in TRIGGER_KINDS:
        keys.update(kind.lookup_keys(given))
    return Counter(
        lesson_id
        for lesson_id, kind_name, trigger in index.triggers(keys)
        if kinds[kind_name].fires(trigger, given)
    )


def _with_defaults(query: Query, index: RecallIndex) -> Query:
    settings = index.state.recall
    return query._replace(
        role=query.role or settings.role, task_type=query.task_type or settings.task_type
    )


def _cleaned(text: str) -> str:
    """Return text that SQLite can take, cut to its two ends and less what lessonnet wrote."""
    if len(text) > MAX_QUERY_CHARACTERS:
        half = MAX_QUERY_CHARACTERS // 2
        text = f"{text[:half]}\n{text[-half:]}"
    return without_injected(text.encode(errors="replace").decode().replace("\0", " "))


def _embedding_bonuses(index: RecallIndex, text: str, found: Sequence[int]) -> dict[int, float]:
    """Return what nearness in meaning adds to the `found` lessons, and to the nearest others."""
    model_folder = index.state.recall.semantic
    if not model_folder or not text.strip():
        return {}

    from lessonnet.matching.embeddings import cosine, load_embedder

    asked = load_embedder(model_folder).embed(text)
    bonuses = {
        lesson_id: _EMBEDDING_WEIGHT * (cosine(embedding, asked) - _UNRELATED_COSINE)
        for lesson_id, embedding in index.embeddings()
    }
    nearest = sorted(bonuses, key=bonuses.__getitem__, reverse=True)[:_SHORTLIST_SIZE]
    return {lesson_id: bonuses[lesson_id] for lesson_id in (*found, *nearest)}


def _evidence_factor(lesson: LessonRow) -> float:
    """Weigh confidence and recency. They order relevant lessons, and never make one relevant."""
    days = max(0, (time.time() - lesson.confirmed) // _SECONDS_PER_DAY)
    recency = 0.6 + 0.4 * 0.5 ** (days / HALF_LIFE_DAYS)
    return float((0.5 + lesson.confidence) * recency)
