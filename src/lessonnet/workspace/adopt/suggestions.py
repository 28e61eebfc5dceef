"""Suggesting what a user may have meant by a name that fits no lesson."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from lessonnet.errors import UnknownLessonError

_MAX_NAME_CHARACTERS = 200
_MAX_SUGGESTIONS = 3
_MIN_SIMILARITY = 0.6
_MAX_GAP_TO_BEST = 0.15
"""A ref that is this much less similar than the best one is not suggested beside it."""
_SUBSTRING_SIMILARITY = 0.7
"""The least similarity of a ref that contains the whole name."""


def unknown_lesson_error(
    name: str, refs: Sequence[str], remedy: str = "try `lessonnet sync`, then `search`"
) -> UnknownLessonError:
    """Return the error for a name that is none of `refs`. It gives the nearest, or the remedy."""
    nearest = _nearest_refs(name.lower(), refs)
    hint = f"did you mean {' or '.join(nearest)}?" if nearest else remedy
    return UnknownLessonError(f"no lesson is named {name[:_MAX_NAME_CHARACTERS]}; {hint}")


def _nearest_refs(name: str, refs: Sequence[str]) -> list[str]:
    """Return the few refs that are most like `name`, the best first."""
    if not refs:
        return []
    # One matcher serves every ref, because it caches what it learns about `b`.
    matcher = SequenceMatcher(b=name[:_MAX_NAME_CHARACTERS], autojunk=False)
    similarity = {ref: _similarity(name, ref, matcher) for ref in refs}
    cutoff = max(_MIN_SIMILARITY, max(similarity.values()) - _MAX_GAP_TO_BEST)
    ranked = sorted(refs, key=lambda ref: (-similarity[ref], ref))
    return [ref for ref in ranked[:_MAX_SUGGESTIONS] if similarity[ref] >= cutoff]


def _similarity(name: str, ref: str, matcher: SequenceMatcher[str]) -> float:
    """Return how like `name` is to a ref, to the ref without its agent, or to its slug alone."""
    _, _, without_agent = ref.partition("/")
    _, _, slug = ref.rpartition("/")
    best = _SUBSTRING_SIMILARITY if name in ref else 0.0
    for form in (ref, without_agent, slug):
        matcher.set_seq1(form)
        if matcher.quick_ratio() >= _MIN_SIMILARITY:  # a cheap upper bound on the ratio
            best = max(best, matcher.ratio())
    return best
