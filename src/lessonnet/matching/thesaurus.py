"""The groups of synonyms in thesaurus.txt.

Each group is a *sense*. A sense is named `~` and the group's number, so that it can stand among
terms without being mistaken for one.
"""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from lessonnet.matching.words import stem


def senses(term: str) -> list[str]:
    """Return the senses of a term that `stem` made."""
    return _senses_by_snowball_term().get(term, [])


def senses_by_term(stem_all: Callable[[list[str]], Iterable[str]]) -> dict[str, list[str]]:
    """Map each term in the thesaurus to its senses, stemming its words with `stem_all`."""
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    groups = [line.split() for line in text.splitlines() if not line.startswith("#")]
    by_term: dict[str, list[str]] = {}
    for number, group in enumerate(groups):
        for term in set(stem_all(group)):
            by_term.setdefault(term, []).append(f"~{number}")
    return by_term


@cache
def _senses_by_snowball_term() -> dict[str, list[str]]:
    return senses_by_term(lambda words: map(stem, words))
