"""Stemming with SQLite's Porter tokenizer, which the standard library already has."""

import sqlite3
from collections.abc import Iterable


class Stemmer:
    def __init__(self) -> None:
        self._stems: dict[str, str] = {}
        self._db = sqlite3.connect(":memory:")
        self._db.executescript(
            "CREATE VIRTUAL TABLE text USING fts5 (words, content = '', tokenize = 'porter ascii');"
            "CREATE VIRTUAL TABLE tokens USING fts5vocab (text, instance);"
        )

    def stems(self, words: Iterable[str]) -> list[str]:
        words = [word[:40] for word in words]
        if new := [word for word in dict.fromkeys(words) if word not in self._stems]:
            self._db.execute("INSERT INTO text VALUES (?)", [" ".join(new)])
            found = dict(self._db.execute("SELECT offset, term FROM tokens"))
            self._db.rollback()
            self._stems |= {word: found[at] for at, word in enumerate(new)}
        return [self._stems[word] for word in words]

    def close(self) -> None:
        self._db.close()
