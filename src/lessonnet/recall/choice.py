"""Choosing which of the relevant lessons fit the budget, and fit with each other."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lessonnet.recall import text
from lessonnet.recall.index.reader import LessonRow, RecallIndex
from lessonnet.recall.query import Query
from lessonnet.recall.ranking import rank

if TYPE_CHECKING:
    from lessonnet.recall.stored_profiles import StoredProfiles

MAX_FOUND_BY_SEARCH = 3


class Choice(NamedTuple):
    lesson: LessonRow
    score: float
    line: str
    """What the agent is told."""


def choose(index: RecallIndex, query: Query, earlier: Collection[str] = ()) -> list[Choice]:
    """Return the best lessons that fit. `earlier` are the revisions that this run has had."""
    budget = index.state.recall.budget if query.budget is None else query.budget
    tokens_left = budget - text.tokens(text.HEADING)
    characters_left = query.max_characters - len(text.HEADING)
    searches_left = MAX_FOUND_BY_SEARCH
    root = Path(index.state.root)
    conflict_filter = ConflictFilter(index, earlier)

    chosen = []
    for lesson, score, triggered in rank(index, query):
        if lesson.path in query.skip or not (triggered or searches_left):
            continue
        if lesson.revision not in earlier:
            line = text.line(lesson.rule, lesson.confidence, _path_from(query.cwd, root, lesson))
            cost = text.tokens(line)
            if cost > tokens_left or len(line) > characters_left:
                continue
            if not conflict_filter.admit(lesson.id):
                continue
            chosen.append(Choice(lesson, score, line))
            tokens_left -= cost
            characters_left -= len(line)
        # One that the run has had counts too, or asking again would dig up ever weaker matches.
        if not triggered:
            searches_left -= 1
    return chosen


def _path_from(cwd: Path | None, root: Path, lesson: LessonRow) -> str:
    """Return a path by which an agent in `cwd` finds a lesson's file."""
    starts_with_variable = lesson.path.startswith("$")
    if cwd in (None, root) or starts_with_variable:
        return lesson.path
    return str(root / lesson.path)


class ConflictFilter:
    """Keeps out of a run each lesson that repeats or contradicts one that the run has."""

    def __init__(self, index: RecallIndex, earlier_revisions: Collection[str]) -> None:
        self._index = index
        self._admitted = index.ids_of(earlier_revisions)

    def admit(self, lesson_id: int) -> bool:
        """Add a lesson to the run unless it conflicts, and say whether it was added."""
        if any(self._profiles.conflict(lesson_id, other_id) for other_id in self._admitted):
            return False
        self._admitted.append(lesson_id)
        return True

    @cached_property
    def _profiles(self) -> "StoredProfiles":
        """Loaded on first use, since most prompts have no second lesson to compare."""
        from lessonnet.recall.stored_profiles import StoredProfiles

        return StoredProfiles(self._index)
