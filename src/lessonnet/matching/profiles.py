"""Reading from a lesson what is compared of it."""

import re
import zlib
from collections import defaultdict

from lessonnet.matching.similarity import SKETCH_SIZE, Profile, RuleTerms
from lessonnet.matching.words import senses, terms, words
from lessonnet.protocol.lesson import Lesson

MAX_RULE_CHARACTERS = 1000

_SENSE_WEIGHT = 0.8
_SECTION_HEADING = re.compile(r"(?m)^##.*")
_CLAUSE_END = re.compile(r"[,;:()—]|\.\s|\b(?:but|unless|because|since|so)\b")
_NEGATION = re.compile(
    r"\b(?:never|not|no|avoid|without|cannot|instead of|rather than)\b(?!-)|n['\u2019]t\b"
)


def profile_of(lesson: Lesson) -> Profile:
    rule = lesson.rule[:MAX_RULE_CHARACTERS]
    subject: dict[str, float] = defaultdict(float)
    for text, weight in (
        (lesson.title, 1.0),
        (rule, 1.0),
        (" ".join(lesson.keywords), 1.0),
        (lesson.section("context")[:MAX_RULE_CHARACTERS], 0.5),
    ):
        for term in dict.fromkeys(terms(text)):
            subject[term] += weight
    for term, weight in list(subject.items()):
        for sense in senses(term):
            subject[sense] = max(subject[sense], _SENSE_WEIGHT * weight)
    body = words(_SECTION_HEADING.sub("", lesson.document.body))
    runs = set(map(" ".join, zip(body, body[1:], body[2:], strict=False)))
    sketch = sorted(map(zlib.crc32, map(str.encode, runs)))[:SKETCH_SIZE]
    triggers = frozenset(" ".join(k.casefold().split()) for k in lesson.keywords)
    subject |= {f'"{trigger}"': 1.5 for trigger in triggers}  # these fire at the same moment
    return Profile(rule, _reading(rule), triggers, dict(subject), tuple(sketch))


def _reading(rule: str) -> RuleTerms:
    asked, forbidden = set(), set()
    for clause in _CLAUSE_END.split(rule.lower()):
        first, *negated = _NEGATION.split(clause, maxsplit=1)
        asked.update(terms(first))
        forbidden.update(terms(" ".join(negated)))
    meanings = {sense for term in asked | forbidden for sense in senses(term)}
    return RuleTerms(*map(frozenset, (words(rule), asked, forbidden, meanings)))
