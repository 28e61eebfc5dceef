"""`recall --explain`: what matched in each lesson that came close, and what became of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lessonnet.recall.choice import consider
from lessonnet.recall.firing import PATHS, Hit, find_hits
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.index.reader import LessonRow, RecallIndex
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query
from lessonnet.recall.ranking import REMIND, Match, hits_within_paths, rank
from lessonnet.recall.recall import completed, run_of
from lessonnet.recall.runs import Run
from lessonnet.recall.scopes import scope_that_excludes
from lessonnet.recall.stops import still_refusing

MAX_NEAR_MISSES = 5
MAX_EXCLUDED = 20


@dataclass(frozen=True)
class Explanation:
    """Why one lesson was or was not shown."""

    path: str
    matched: list[str]
    """Each trigger that fired, and what text search made of it."""
    score: float
    shown: bool
    reason: str


def explain(location: IndexLocation, query: Query, session: str | None) -> list[Explanation]:
    """Say what `recall` would do with each lesson that comes close. Nothing is recorded."""
    run = run_of(location, session)
    with fresh_index(location) as index:
        query = completed(query._replace(warn=None), index, run)
        hits = find_hits(index, query)
        matches = rank(index, query, hits)
        near_misses = [match for match in matches if not match.is_relevant]
        matches = [match for match in matches if match.is_relevant] + near_misses[:MAX_NEAR_MISSES]
        fates = _fates(index, query, matches, run)
        explanations = [
            Explanation(match.lesson.path, _matched(match), match.score, *fates[match.lesson.id])
            for match in matches
        ]
        return explanations + _excluded(index, query, hits)


def _fates(
    index: RecallIndex, query: Query, matches: Sequence[Match], run: Run | None
) -> dict[int, tuple[bool, str]]:
    """Return whether each lesson is shown and why, by its id."""
    fates = {
        match.lesson.id: (False, "it has stopped this call before, or several just now")
        for match in matches
        if match.action != REMIND
    }
    refusing = still_refusing(query, matches, run)
    for match in refusing:
        fates[match.lesson.id] = (True, f"it {match.action}s the call")
    reminders = [match for match in matches if match.action == REMIND]
    for match, choice in consider(index, query, reminders, run.revisions_met() if run else ()):
        lesson = match.lesson
        if isinstance(choice, str):
            fates[lesson.id] = (False, choice)
        elif refusing:
            fates[lesson.id] = (False, "another lesson refuses the call")
        elif run and run.withholds(index.state.agent, lesson.revision, lesson.withhold or 0):
            fates[lesson.id] = (False, "this session goes without it, for its trial")
        else:
            fates[lesson.id] = (True, "a trigger fired" if match.hits else "its text is relevant")
    return fates


def _excluded(
    index: RecallIndex, query: Query, hits: Mapping[int, Sequence[Hit]]
) -> list[Explanation]:
    """Explain the lessons whose triggers fired, and that could not be recalled all the same."""
    explanations = []
    for lesson in sorted(index.lessons(hits), key=lambda lesson: lesson.path):
        fired = [hit for hit in hits[lesson.id] if hit.kind != PATHS]  # those were only guesses
        if fired and (reason := _why_excluded(lesson, fired, query)):
            described = [_describe(hit) for hit in fired]
            explanations.append(Explanation(lesson.path, described, 0.0, False, reason))
    return explanations[:MAX_EXCLUDED]


def _why_excluded(lesson: LessonRow, hits: Sequence[Hit], query: Query) -> str | None:
    if lesson.harm:
        return lesson.harm
    if scope := scope_that_excludes(query, json.loads(lesson.scopes or "{}")):
        return f"this is outside its `{scope}`"
    if not hits_within_paths(lesson, hits, query):
        return "the file is outside its `paths`"
    return None


def _matched(match: Match) -> list[str]:
    described = [_describe(hit) for hit in match.hits]
    return [*described, match.relevance.summary] if match.relevance else described


def _describe(hit: Hit) -> str:
    return f"{hit.kind}: {hit.written}"
