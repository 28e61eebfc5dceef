"""Turning what a person searches for into the terms of an FTS5 query."""

import re

_MIN_PREFIX_LENGTH = 3


def search_terms(text: str) -> list[str]:
    """Return a quoted term for each word, so that nothing typed can be taken for an operator."""
    return [_search_term(word) for word in re.findall(r"[^\W_]+", text)]


def _search_term(word: str) -> str:
    """Return the FTS5 term that matches every word that starts with this one.

    One or two ASCII letters must match whole, because they start too many words.
    """
    if len(word) < _MIN_PREFIX_LENGTH and word.isascii():
        return f'"{word}"'
    return f'"{word}"*'
