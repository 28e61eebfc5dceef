"""Choosing which of the relevant lessons fit the budget, and fit with each other."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lessonnet.recall import text
from lessonnet.recall.index.reader import LessonRow, RecallIndex
from lessonnet.recall.query import Query
from lessonnet.recall.ranking import REMIND, Match

if TYPE_CHECKING:
    from lessonnet.recall.stored_profiles import StoredProfiles

MAX_FOUND_BY_SEARCH = 3


class Choice(NamedTuple):
    lesson: LessonRow
    score: float
    line: str
    """What the agent is told."""
    action: str = REMIND

    @classmethod
    def of(cls, match: Match, index: RecallIndex, query: Query, action: str = REMIND) -> "Choice":
        lesson = match.lesson
        path = _path_from(query.cwd, index.root, lesson)
        return cls(lesson, match.score, text.line(lesson.rule, lesson.confidence, path), action)

    def as_reminder(self) -> "Choice":
        """Return this with a stop made a reminder, for a run that could not get past the stop."""
        return self._replace(action=REMIND) if self.action == "stop" else self


def choose(
    index: RecallIndex, query: Query, matches: Iterable[Match], earlier: Collection[str] = ()
) -> list[Choice]:
    """Return the best reminders that fit. `earlier` are the revisions that this run has had."""
    considered = consider(index, query, matches, earlier)
    return [choice for _, choice in considered if isinstance(choice, Choice)]


def consider(
    index: RecallIndex, query: Query, matches: Iterable[Match], earlier: Collection[str]
) -> Iterator[tuple[Match, Choice | str]]:
    """Yield each match with its choice, or with the reason that it is left out."""
    budget = index.state.recall.budget if query.budget is None else query.budget
    tokens_left = budget - text.tokens(text.HEADING)
    characters_left = query.max_characters - len(text.HEADING)
    searches_left = MAX_FOUND_BY_SEARCH
    conflict_filter = ConflictFilter(index, earlier)

    for match in matches:
        lesson = match.lesson
        is_repeat = lesson.revision in earlier
        if reason := _why_not_consider(match, query, searches_left):
            yield match, reason
            continue
        if is_repeat and not any(hit.kind == "errors" for hit in match.hits):
            yield match, "this session has had it"
        else:
            choice = Choice.of(match, index, query)
            cost = text.tokens(choice.line)
            if cost > tokens_left or len(choice.line) > characters_left:
                yield match, "it does not fit in the budget"
                continue
            if not is_repeat and not conflict_filter.admit(lesson.id, is_exact=match.is_exact):
                yield match, "it repeats or contradicts a lesson that comes before it"
                continue
            yield match, choice
            tokens_left -= cost
            characters_left -= len(choice.line)
        # One that the run has had counts too, or asking again would dig up ever weaker matches.
        if not match.hits:
            searches_left -= 1


def _why_not_consider(match: Match, query: Query, searches_left: int) -> str | None:
    if match.lesson.path in query.skip:
        return "the host shows it by itself"
    if match.hits:
        return None
    if not match.lesson.searchable:
        return "it names its mistake, and has no `examples` or `keywords` to be found by"
    if not match.is_relevant:
        return "its text is not near enough"
    if not searches_left:
        return f"text search shows at most {MAX_FOUND_BY_SEARCH} lessons"
    return None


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
        self._earlier = index.ids_of(earlier_revisions)
        self._admitted: list[int] = []

    def admit(self, lesson_id: int, *, is_exact: bool) -> bool:
        """Add a lesson to the run unless it conflicts, and say whether it was added.

        One whose very mistake has just been seen is not kept out by what was said before.
        """
        others = self._admitted if is_exact else self._admitted + self._earlier
        if any(self._profiles.conflict(lesson_id, other_id) for other_id in others):
            return False
        self._admitted.append(lesson_id)
        return True

    @cached_property
    def _profiles(self) -> "StoredProfiles":
        """Loaded on first use, since most prompts have no second lesson to compare."""
        from lessonnet.recall.stored_profiles import StoredProfiles

        return StoredProfiles(self._index)
