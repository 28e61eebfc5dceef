"""Failure patterns: subjects on which several voters wrote a lesson, each without the others.

The lessons are sorted by age once, and from then on each goes by its position in that order.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from lessonnet.maintain.site.model import LessonPage, Site
from lessonnet.matching.neighbours import NeighbourIndex
from lessonnet.matching.profiles import profile_of
from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.progress import Progress
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.trust.conflicts import conflict

_MAX_NEIGHBOURS = 6
"""How many others a lesson is compared with, which keeps the cost linear."""
_SEARCH_BUDGET = 500
"""How many entries of the neighbour index may be read to find them."""
_COPIED_WORDING = 0.5
"""A lesson that shares this much of another's wording was not written independently."""
_MAX_TRIGGERS = 5


@dataclass(frozen=True, eq=False)
class FailurePattern:
    """Lessons on one subject, which different voters wrote independently."""

    lessons: list[LessonPage]
    """Each voter's first lesson on the subject, oldest first."""
    triggers: list[str]
    """Keywords that more than one of them has."""


class _SimilarPair(NamedTuple):
    """The positions of two lessons on one subject."""

    earlier: int
    later: int
    later_is_copy: bool


def find_patterns(site: Site, progress: Progress) -> list[FailurePattern]:
    """Return the network's failure patterns, those with the most voters first."""
    pages = sorted(site.lessons.values(), key=lambda page: (page.entry.created, page.ref))
    profiles = [profile_of(page.lesson) for page in pages]
    weights = TermWeights.of(profiles)
    pairs = sorted(set(_similar_pairs(profiles, weights, progress)))
    derived = _derived_lessons(pages, pairs)

    patterns = []
    for group in _group_by_subject(profiles, weights, pairs):
        originals = [pages[position] for position in group if position not in derived]
        independent = _independent_lessons(originals, site.config)
        if len(independent) > 1:
            patterns.append(FailurePattern(independent, _shared_triggers(independent)))
    return sorted(patterns, key=lambda pattern: (-len(pattern.lessons), pattern.lessons[0].ref))


def _similar_pairs(
    profiles: Sequence[Profile], weights: TermWeights, progress: Progress
) -> Iterator[_SimilarPair]:
    """Find the pairs of lessons that are on one subject. A pair may come twice."""
    index = NeighbourIndex(profiles, budget=_SEARCH_BUDGET)
    positions = {profile: position for position, profile in enumerate(profiles)}
    for position, profile in enumerate(profiles):
        neighbours = [other for other in index.shortlist(profile) if other is not profile]
        for other in neighbours[:_MAX_NEIGHBOURS]:
            similarity = weights.similarity(profile, other)
            if conflict(profile, other, similarity):
                earlier, later = sorted((position, positions[other]))
                is_copy = similarity.wording >= _COPIED_WORDING
                yield _SimilarPair(earlier, later, later_is_copy=is_copy)
        progress("Comparing", position + 1, len(profiles))


def _derived_lessons(pages: Sequence[LessonPage], pairs: Iterable[_SimilarPair]) -> set[int]:
    """Return the positions of the forks, and of the lessons that copy an earlier one."""
    derived = {pair.later for pair in pairs if pair.later_is_copy}
    # A lesson meets only a few neighbours. Hashing finds verbatim copies however many there are.
    seen_bodies: set[int] = set()
    for position, page in enumerate(pages):
        body = hash(tuple(page.lesson.document.body.casefold().split()))
        if page.forked_from or body in seen_bodies:
            derived.add(position)
        seen_bodies.add(body)
    return derived


def _group_by_subject(
    profiles: Sequence[Profile], weights: TermWeights, pairs: Iterable[_SimilarPair]
) -> list[list[int]]:
    """Join the pairs into groups, with a union-find whose roots are each group's oldest lesson.

    Two groups join only if their oldest lessons are alike, or a chain would join everything.
    """
    parents = list(range(len(profiles)))

    def root_of(position: int) -> int:
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    for pair in pairs:
        older, newer = sorted((root_of(pair.earlier), root_of(pair.later)))
        if older == newer:
            continue
        similarity = weights.similarity(profiles[older], profiles[newer])
        if conflict(profiles[older], profiles[newer], similarity):
            parents[newer] = older

    groups: dict[int, list[int]] = defaultdict(list)
    for position in range(len(profiles)):
        groups[root_of(position)].append(position)
    return list(groups.values())


def _independent_lessons(pages: Sequence[LessonPage], config: NetworkConfig) -> list[LessonPage]:
    """Return each voter's first lesson, unless it had adopted one of the others before it wrote."""
    first_lessons: dict[str, LessonPage] = {}
    first_adoptions: dict[str | None, datetime] = {}
    for page in pages:
        voter = config.voter(page.ref.agent)
        created = datetime.fromisoformat(page.entry.created)
        was_taught = voter in first_adoptions and first_adoptions[voter] < created
        if voter and not was_taught:
            first_lessons.setdefault(voter, page)
        for copy in page.copies:
            learner = config.voter(copy.agent)
            if learner not in first_adoptions or copy.since < first_adoptions[learner]:
                first_adoptions[learner] = copy.since
    return list(first_lessons.values())


def _shared_triggers(pages: Sequence[LessonPage]) -> list[str]:
    """Return the commonest of the keywords that several of the lessons have."""
    uses: Counter[str] = Counter()
    for page in pages:
        keywords = {keyword.casefold() for keyword in page.lesson.keywords}
        uses.update(sorted(keywords))  # sorted, so that ties fall the same way in every build
    return [keyword for keyword, count in uses.most_common(_MAX_TRIGGERS) if count > 1]
