"""Whether two lessons conflict, and how.

Whether is decided by their subjects. The kind is a reading of their rules that only guides the
person who looks: contradictions are more alike than reworded duplicates, so nothing is merged.
"""

from typing import Literal

from lessonnet.matching.similarity import Profile, RuleTerms, Similarity

ConflictKind = Literal["duplicate", "contradiction", "overlap"]

SAME_SUBJECT = 0.32
SAME_SUBJECT_AND_TRIGGER = 0.15
_UNRELATED = 0.05
_TOUCHING, _COMPARABLE, _ALIKE, _SAME = 0.15, 0.4, 0.5, 0.8
"""Shares of wording, or of a rule's terms, that two lessons have in common."""

_NUMBERS = "one two three four five six seven eight nine ten twelve twenty"
_OPPOSITES = (
    *(("before", "after"), ("first", "last"), ("enable", "disable"), ("on", "off")),
    *(("include", "exclude"), ("allow", "forbid"), ("above", "below"), ("least", "most")),
)


def conflict(one: Profile, other: Profile, likeness: Similarity) -> ConflictKind | None:
    if likeness.subject < _UNRELATED and likeness.wording < _ALIKE:
        return None
    left, right = one.reading, other.reading
    agreement = _agreement(left, right)
    opposed = left != right and (
        _forbids(left, right)
        or _forbids(right, left)
        or (agreement >= _COMPARABLE and _differ_in_a_detail(left, right))
    )
    bar = SAME_SUBJECT_AND_TRIGGER if one.triggers & other.triggers else SAME_SUBJECT
    # Alike bodies may only share a template, so their rules must be alike too.
    copied = likeness.wording >= _SAME or (likeness.wording >= _ALIKE and agreement >= _ALIKE)
    same_rule = agreement >= _SAME and len(left.asked | left.forbidden) >= 3
    if not (likeness.subject >= bar or copied or same_rule):
        return None
    if opposed:
        return "contradiction"
    return "duplicate" if left == right or same_rule else "overlap"


def exclude_each_other(one: Profile, other: Profile, likeness: Similarity) -> bool:
    """Whether two lessons may repeat or contradict each other. One trigger is not enough."""
    kind = conflict(one, other, likeness)
    if kind in ("contradiction", "duplicate"):
        return True
    touch = _agreement(one.reading, other.reading) >= _TOUCHING or bool(
        one.reading.senses & other.reading.senses
    )
    return touch and (kind is not None or bool(one.triggers & other.triggers))


def _agreement(one: RuleTerms, other: RuleTerms) -> float:
    """Dice's coefficient of the two rules' terms."""
    mine, theirs = one.asked | one.forbidden, other.asked | other.forbidden
    return 2 * len(mine & theirs) / max(1, len(mine) + len(theirs))


def _forbids(one: RuleTerms, other: RuleTerms) -> bool:
    clashing = (one.forbidden & other.asked) - other.forbidden
    return bool(clashing) and len(clashing) >= 0.6 * len(one.forbidden)


def _differ_in_a_detail(one: RuleTerms, other: RuleTerms) -> bool:
    mine, theirs = one.words - other.words, other.words - one.words
    return (_has_a_number(mine) and _has_a_number(theirs)) or any(
        mine & {*pair} and theirs & {*pair} for pair in _OPPOSITES
    )


def _has_a_number(words: frozenset[str]) -> bool:
    return any(map(str.isdecimal, words)) or not words.isdisjoint(_NUMBERS.split())
