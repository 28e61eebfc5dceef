"""Turning what a person searches for into the terms of an FTS5 query.

FTS5 takes a whole clause of Chinese or Thai for one word. So such text is also indexed with its
characters set apart, and each pair of characters is searched for as a phrase.
"""

import re

from lessonnet.matching.words import UNSPACED, character_pairs

_MIN_PREFIX_LENGTH = 3


def search_terms(text: str) -> list[str]:
    """Return a quoted term for each word, so that nothing typed can be taken for an operator."""
    if text.isascii():
        return [_search_term(word) for word in re.findall("[a-zA-Z0-9]+", text)]
    terms = []
    for run, word in re.findall(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)", text):
        if word:
            terms.append(_search_term(word))
        elif letters := "".join(filter(str.isalnum, run)):  # FTS5 leaves out vowel signs too
            terms += [f'"{" ".join(pair)}"' for pair in character_pairs(letters)]
    return terms


def spaced_out(text: str) -> str:
    """Return a text with its unspaced characters set apart, or nothing if it has none."""
    if text.isascii():
        return ""
    spaced, count = re.subn(f"[{UNSPACED}]", r" \g<0> ", text)
    return spaced if count else ""


def _search_term(word: str) -> str:
    """Return the FTS5 term that matches every word that starts with this one.

    One or two ASCII letters must match whole, because they start too many words.
    """
    if len(word) < _MIN_PREFIX_LENGTH and word.isascii():
        return f'"{word}"'
    return f'"{word}"*'
