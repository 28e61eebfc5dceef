"""Comparing a few lessons with a whole network, at a cost that does not grow with it."""

from collections import Counter
from collections.abc import Collection, Mapping

from lessonnet.matching.profiles import MAX_RULE_CHARACTERS, profile_of
from lessonnet.matching.words import terms, words
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.trust.comparison import Comparison, compare

BACKGROUND = 80
"""How many unrelated lessons show which words are rare. A smaller network is read whole."""
SHORTLIST = 8
_TOO_COMMON = 200
_MAX_WORDS = 60


def compare_with_network(
    index: NetworkIndex, lessons: Mapping[str, Lesson], replaced: Collection[str]
) -> dict[str, Comparison]:
    """Lessons go by their refs. Those in `replaced` are on their way out of the network."""
    if not lessons:
        return {}
    refs = set(index.sample(BACKGROUND))
    for lesson in lessons.values():
        refs.update(_shortlist(index, lesson))
    others = index.texts(sorted(refs - {*lessons, *replaced}))
    known = {profile_of(parse_lesson(text)): str(entry.ref) for entry, text in others}
    batch = [(ref, profile_of(lesson)) for ref, lesson in lessons.items()]
    return dict(zip(lessons, compare(known, batch), strict=True))


def _shortlist(index: NetworkIndex, lesson: Lesson) -> list[str]:
    subject = " ".join((lesson.title, lesson.rule[:MAX_RULE_CHARACTERS], *lesson.keywords))
    scores: Counter[str] = Counter()
    for word in [word for word in dict.fromkeys(words(subject)) if terms(word)][:_MAX_WORDS]:
        if len(found := index.about(word, _TOO_COMMON)) < _TOO_COMMON:
            scores.update(dict.fromkeys(found, _TOO_COMMON // (1 + len(found)) + 5))
    return [ref for ref, _ in scores.most_common(SHORTLIST)]
