"""Comparing lessons by the profiles that the recall indexes keep of them."""

from collections.abc import Iterable

from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.recall.index.reader import RecallIndex
from lessonnet.trust.conflicts import exclude_each_other

StoredLesson = tuple[RecallIndex, int]
"""An index, and a lesson's id in it."""


class StoredProfiles:
    """The profiles of some indexes' lessons, each read once and only if it is needed."""

    def __init__(self, indexes: Iterable[RecallIndex]) -> None:
        self._indexes = list(indexes)
        self._profiles: dict[StoredLesson, Profile] = {}
        # Filled as profiles are read, so that only their terms are ever looked up.
        self._lessons_with_term: dict[str, float] = {}
        library_size = sum(index.size for index in self._indexes)
        self._weights = TermWeights(library_size, self._lessons_with_term)

    def conflict(self, one: StoredLesson, other: StoredLesson) -> bool:
        """Tell whether two lessons repeat or contradict each other."""
        left = self._profile(one)
        right = self._profile(other)
        return exclude_each_other(left, right, self._weights.similarity(left, right))

    def _profile(self, lesson: StoredLesson) -> Profile:
        if lesson not in self._profiles:
            index, lesson_id = lesson
            profile = Profile.from_json(index.stored_profile(lesson_id))
            self._profiles[lesson] = profile
            counts = [each.subjects_with(profile.subject) for each in self._indexes]
            for term in profile.subject:
                self._lessons_with_term[term] = sum(count.get(term, 0) for count in counts)
        return self._profiles[lesson]
