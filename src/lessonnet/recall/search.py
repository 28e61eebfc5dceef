"""Ranked text search: BM25F, scaled so that one bar serves a library of any size."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import pairwise
from typing import TYPE_CHECKING

from lessonnet.matching.stems import Stemmer
from lessonnet.matching.words import content_words
from lessonnet.recall.store import Catalogue

if TYPE_CHECKING:
    from lessonnet.protocol.lesson import Lesson

BAR = 0.6
"""One word in common does not reach it, unless that word is most of the text."""
MAX_WORDS = 300
SHORTLIST = 24

_PRIOR_LESSONS = 20
_EVERYDAY, _SYNONYM, _PAIR = 0.7, 0.6, 0.2
_DECAY, _LONE_WORD = 0.9, 0.3
_SHORT_TEXT = 15
_MAX_POSTINGS = 600


def weights_of(
    lesson: "Lesson", name: str, stemmer: Stemmer, senses: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """From 0 to 1 for each term, each sense, and each pair of adjacent terms outside the body."""
    description = lesson.description if lesson.description != lesson.rule else ""
    frequencies: dict[str, float] = {}
    pairs: dict[str, float] = {}
    for text, weight, usual_length in (
        (f"{lesson.title} {name}", 2.0, 8),
        (f"{lesson.rule} {description}", 2.0, 24),
        (" ".join(lesson.keywords), 2.0, 18),
        (f"{lesson.section('context')} {lesson.section('detection')}", 1.0, 40),
        (lesson.document.body, 0.3, 300),
    ):
        terms = stemmer.stems(content_words(text))
        each = weight / (0.5 + 0.5 * len(terms) / usual_length)
        for term, count in Counter(terms).items():
            frequencies[term] = frequencies.get(term, 0.0) + each * count
        pairs |= {" ".join(pair): 0.0 for pair in pairwise(terms) if weight >= 1}
    for term, frequency in list(frequencies.items()):
        for sense in senses.get(term, ()):
            frequencies[sense] = max(frequencies.get(sense, 0.0), frequency)
    return {term: min(0.99, round(it / (it + 2), 2)) for term, it in frequencies.items()} | pairs


def pack(weights: Mapping[str, float]) -> str:
    return "".join(f"\n{term}={round(100 * weight):02}" for term, weight in weights.items())


def unpack(packed: str) -> dict[str, float]:
    return {line[:-3]: int(line[-2:]) / 100 for line in packed.split("\n")[1:]}


class Search:
    def __init__(self, catalogue: Catalogue, text: str) -> None:
        self._catalogue = catalogue
        words = content_words(text)
        if len(words) > MAX_WORDS:  # an error's cause is at one end or the other
            words[MAX_WORDS // 2 : -MAX_WORDS // 2] = []
        with closing(Stemmer()) as stemmer:
            terms = stemmer.stems(words)
        self._pairs = {" ".join(pair) for pair in pairwise(terms)}
        known = catalogue.among("SELECT * FROM vocabulary WHERE term IN {}", terms)
        senses = {term: names.split() for term, names, _ in known}
        everyday = {term for term, _, common in known if common}
        names = {*terms, *(name for names in senses.values() for name in names)}
        query = "SELECT term, spread, lessons FROM terms WHERE term IN {} AND lessons > 0"
        found = catalogue.among(query, names)
        self._spread: dict[str, float] = {term: spread for term, spread, _ in found}
        self._lessons_with: dict[str, int] = {term: lessons for term, _, lessons in found}
        self._worth = {}
        for term in dict.fromkeys(terms):
            rarity = self._rarity(term) * (_EVERYDAY if term in everyday else 1)
            self._worth[term] = {term: rarity} | {
                name: _SYNONYM * min(rarity, self._rarity(name)) for name in senses.get(term, ())
            }

    @property
    def bar(self) -> float:
        """A long text has more in common with any lesson, by chance."""
        return float(BAR * max(1.0, len(self._worth) / _SHORT_TEXT) ** 0.35)

    def shortlist(self, allowed: str, values: Sequence[object]) -> list[int]:
        """By the rarest terms, so that the cost has a ceiling. `allowed` is an SQL condition."""
        chosen: list[str] = []
        postings = 0
        for name in sorted(self._spread, key=lambda name: (self._lessons_with[name], name)):
            postings += self._lessons_with[name]
            if postings <= _MAX_POSTINGS or not chosen:
                chosen.append(f'"{name}"')
        query = (
            "SELECT id FROM texts CROSS JOIN lessons ON id = texts.rowid "
            f"WHERE texts MATCH ? AND {allowed} ORDER BY bm25(texts, 5, 1), path LIMIT {SHORTLIST}"
        )
        rows = self._catalogue.db.execute(query, [" OR ".join(chosen), *values]) if chosen else ()
        return [lesson for (lesson,) in rows]

    def scores(self, lessons: Sequence[int]) -> dict[int, float]:
        rows = self._catalogue.among("SELECT id, weights FROM details WHERE id IN {}", lessons)
        return {lesson: self._score(self._relevant(weights)) for lesson, weights in rows}

    def _relevant(self, packed: str) -> dict[str, float]:
        """Finding a few terms in the text is quicker than unpacking all of it."""
        places = ((name, packed.find(f"\n{name}=")) for name in (*self._spread, *self._pairs))
        return {name: int(packed[at + len(name) + 2 :][:2]) / 100 for name, at in places if at >= 0}

    def _score(self, weights: dict[str, float]) -> float:
        matches = sorted(
            (
                max(worth * weights.get(name, 0.0) for name, worth in names.items())
                for names in self._worth.values()
                if not weights.keys().isdisjoint(names)
            ),
            reverse=True,
        )
        score = sum(match * _DECAY**rank for rank, match in enumerate(matches))
        if matches and len(self._worth) > 2:
            score -= _LONE_WORD * matches[0]
        return score + _PAIR * min(3, len(self._pairs & weights.keys()))

    def _rarity(self, name: str) -> float:
        size = self._catalogue.state["size"] + _PRIOR_LESSONS + 1
        lessons_with = max(1.0, self._spread.get(name, 0) / 100)
        return math.log(size / (lessons_with + 0.5)) / math.log(size / 1.5)
