"""Reducing English words to their stems, so that `pushed` finds `push`."""

from functools import lru_cache


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return the Snowball stem of a lower-case word."""
    from Stemmer import Stemmer

    stemmer = Stemmer("english", 0)  # a new one each time, as threads cannot share one
    return str(stemmer.stemWord(word))
