"""Whether two lessons conflict, and how.

Whether is decided by their subjects. The kind is a reading of their rules that only guides the
person who looks: contradictions are more alike than reworded duplicates, so nothing is merged.
"""

import re
from dataclasses import dataclass
from typing import Literal, Self

from lessonnet.trust.similarity import Likeness, Profile
from lessonnet.trust.words import terms, words

Kind = Literal["duplicate", "contradiction", "overlap"]

SAME_SUBJECT = 0.32
SAME_SUBJECT_AND_TRIGGER = 0.15
_UNRELATED = 0.05
_COMPARABLE, _ALIKE, _SAME = 0.4, 0.5, 0.8
"""Shares of wording, or of a rule's terms, that two lessons have in common."""

_CLAUSE_END = re.compile(r"[,;:()—]|\.\s|\b(?:but|unless|because|since|so)\b")
_NEGATION = re.compile(
    r"\b(?:never|not|no|avoid|without|cannot|instead of|rather than)\b(?!-)|n['\u2019]t\b"
)
_NUMBERS = frozenset(words("one two three four five six seven eight nine ten twelve twenty"))
_OPPOSITES = (
    *(("before", "after"), ("first", "last"), ("enable", "disable"), ("on", "off")),
    *(("include", "exclude"), ("allow", "forbid"), ("above", "below"), ("least", "most")),
)


@dataclass(frozen=True)
class _Rule:
    words: frozenset[str]
    asked: frozenset[str]
    forbidden: frozenset[str]
    """The terms between a negation and the end of its clause."""

    @classmethod
    def of(cls, text: str) -> Self:
        asked, forbidden = set(), set()
        for clause in _CLAUSE_END.split(text.lower()):
            first, *negated = _NEGATION.split(clause, maxsplit=1)
            asked.update(terms(first))
            forbidden.update(terms(" ".join(negated)))
        return cls(frozenset(words(text)), frozenset(asked), frozenset(forbidden))

    @property
    def numbers(self) -> set[str]:
        return {word for word in self.words if word.isdecimal() or word in _NUMBERS}

    def agreement(self, other: "_Rule") -> float:
        """Dice's coefficient of the two rules' terms."""
        mine, theirs = self.asked | self.forbidden, other.asked | other.forbidden
        return 2 * len(mine & theirs) / max(1, len(mine) + len(theirs))

    def forbids(self, other: "_Rule") -> bool:
        clashing = (self.forbidden & other.asked) - other.forbidden
        return bool(clashing) and len(clashing) >= 0.6 * len(self.forbidden)

    def differs_in_a_detail(self, other: "_Rule") -> bool:
        mine, theirs = self.words - other.words, other.words - self.words
        return bool(self.numbers & mine and other.numbers & theirs) or any(
            mine & {*pair} and theirs & {*pair} for pair in _OPPOSITES
        )


def conflict(one: Profile, other: Profile, likeness: Likeness) -> Kind | None:
    if likeness.subject < _UNRELATED and likeness.wording < _ALIKE:
        return None
    left, right = _Rule.of(one.rule), _Rule.of(other.rule)
    agreement = left.agreement(right)
    opposed = left != right and (
        left.forbids(right)
        or right.forbids(left)
        or (agreement >= _COMPARABLE and left.differs_in_a_detail(right))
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
