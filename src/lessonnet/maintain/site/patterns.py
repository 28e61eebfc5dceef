"""Failure patterns: subjects on which several voters wrote a lesson, each without the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from lessonnet.maintain.site.model import LessonPage, Site
from lessonnet.matching.neighbours import NeighbourIndex
from lessonnet.matching.profiles import profile_of
from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.progress import Progress
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.trust.conflicts import conflict

NEIGHBOURS = 6
"""How many others a lesson is compared with, which keeps the cost linear."""
COPIED = 0.5
"""Nobody arrives alone at this share of another's wording."""
_TRIGGERS = 5


@dataclass(frozen=True, eq=False)
class Pattern:
    lessons: list[LessonPage]
    """Each voter's first lesson on the subject, oldest first."""
    triggers: list[str]
    """Keywords that more than one of them has."""


def find_patterns(site: Site, progress: Progress) -> list[Pattern]:
    """Those with the most voters come first."""
    pages = sorted(site.lessons.values(), key=lambda page: (page.entry.created, page.ref))
    profiles = [profile_of(page.lesson) for page in pages]
    scale = TermWeights.of(profiles)
    pairs = sorted(set(_alike(profiles, scale, progress)))
    derived = {at for at, page in enumerate(pages) if page.forked_from}
    derived |= {later for _, later, copied in pairs if copied} | _repeats(pages)
    patterns = []
    for group in _groups(profiles, scale, pairs):
        own = [at for at in group if at not in derived]
        finders = _finders([pages[at] for at in own], site.charter)
        if len(finders) > 1:
            patterns.append(Pattern(finders, _shared_triggers(finders)))
    return sorted(patterns, key=lambda it: (-len(it.lessons), it.lessons[0].ref))


def _alike(
    profiles: Sequence[Profile], scale: TermWeights, progress: Progress
) -> Iterator[tuple[int, int, bool]]:
    """The places of two lessons on one subject, earlier first, and whether the later is a copy."""
    shelf, places = (
        NeighbourIndex(profiles, budget=500),
        {profile: at for at, profile in enumerate(profiles)},
    )
    for at, profile in enumerate(profiles):
        for other in [it for it in shelf.shortlist(profile) if it is not profile][:NEIGHBOURS]:
            likeness = scale.likeness(profile, other)
            if conflict(profile, other, likeness):
                yield min(at, places[other]), max(at, places[other]), likeness.wording >= COPIED
        progress("Comparing", at + 1, len(profiles))


def _repeats(pages: Sequence[LessonPage]) -> set[int]:
    """Verbatim copies, however many there are and whatever their frontmatter says."""
    first: dict[int, int] = {}
    bodies = (hash(tuple(page.lesson.document.body.casefold().split())) for page in pages)
    return {at for at, body in enumerate(bodies) if first.setdefault(body, at) != at}


def _groups(
    profiles: Sequence[Profile], scale: TermWeights, pairs: Sequence[tuple[int, int, bool]]
) -> list[list[int]]:
    """Two groups join only if their oldest lessons are alike, or a chain would join everything."""
    leaders = list(range(len(profiles)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    for one, other, _ in pairs:
        first, second = sorted((leader(one), leader(other)))
        left, right = profiles[first], profiles[second]
        if first != second and conflict(left, right, scale.likeness(left, right)):
            leaders[second] = first
    groups: dict[int, list[int]] = defaultdict(list)
    for at in range(len(profiles)):
        groups[leader(at)].append(at)
    return list(groups.values())


def _finders(pages: Sequence[LessonPage], charter: NetworkConfig) -> list[LessonPage]:
    """One lesson for each voter, unless it had adopted one of the others before it wrote."""
    found: dict[str, LessonPage] = {}
    taught: dict[str | None, datetime] = {}
    for page in pages:
        voter, created = charter.voter(page.ref.agent), datetime.fromisoformat(page.entry.created)
        if voter and taught.get(voter, created) >= created:
            found.setdefault(voter, page)
        for copy in page.copies:
            learner = charter.voter(copy.agent)
            taught[learner] = min(copy.since, taught.get(learner, copy.since))
    return list(found.values())


def _shared_triggers(pages: Sequence[LessonPage]) -> list[str]:
    uses = Counter(
        word for page in pages for word in sorted({it.casefold() for it in page.lesson.keywords})
    )
    return [word for word, count in uses.most_common(_TRIGGERS) if count > 1]
