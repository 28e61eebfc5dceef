"""Comparing lessons by the profiles that the recall index keeps of them."""

from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.recall.index.reader import RecallIndex
from lessonnet.trust.conflicts import exclude_each_other


class StoredProfiles:
    """The profiles of an index's lessons, each read once and only if it is needed."""

    def __init__(self, index: RecallIndex) -> None:
        self._index = index
        self._profiles: dict[int, Profile] = {}
        # Filled as profiles are read, so that only their terms are ever looked up.
        self._lessons_with_term: dict[str, float] = {}
        self._weights = TermWeights(index.size, self._lessons_with_term)

    def conflict(self, one_id: int, other_id: int) -> bool:
        """Tell whether two lessons repeat or contradict each other."""
        one = self._profile(one_id)
        other = self._profile(other_id)
        return exclude_each_other(one, other, self._weights.similarity(one, other))

    def _profile(self, lesson_id: int) -> Profile:
        if lesson_id not in self._profiles:
            profile = Profile.from_json(self._index.stored_profile(lesson_id))
            self._profiles[lesson_id] = profile
            self._lessons_with_term.update(self._index.subjects_with(profile.subject))
        return self._profiles[lesson_id]
