"""The groups of synonyms in thesaurus.txt, by which two lessons are compared.

Each group is a *sense*. A sense is named `~` and the group's number, so that it can stand among
terms without being mistaken for one.
"""

from functools import cache
from pathlib import Path

from lessonnet.matching.words import stem


def senses(term: str) -> list[str]:
    """Return the senses of a term that `stem` made."""
    return _senses_by_term().get(term, [])


@cache
def _senses_by_term() -> dict[str, list[str]]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    groups = [line.split() for line in text.splitlines() if not line.startswith("#")]
    by_term: dict[str, list[str]] = {}
    for number, group in enumerate(groups):
        for term in set(map(stem, group)):
            by_term.setdefault(term, []).append(f"~{number}")
    return by_term
