"""A stemmer that needs only the standard library, so that the hook can afford it.

Its stems differ from those of `words.stem`, and the two must never be mixed.
"""

import _sqlite3 as sqlite3  # `sqlite3` also loads `datetime`, a twentieth of the hook's time
from collections.abc import Iterable

MAX_WORD_LENGTH = 40


class PorterStemmer:
    """Stems words with the Porter tokenizer that is built into SQLite."""

    def __init__(self) -> None:
        self._stems: dict[str, str] = {}
        self._db = sqlite3.connect(":memory:")
        self._db.executescript(
            "CREATE VIRTUAL TABLE text USING fts5 (words, content = '', tokenize = 'porter ascii');"
            "CREATE VIRTUAL TABLE tokens USING fts5vocab (text, instance);"
        )

    def stems(self, words: Iterable[str]) -> list[str]:
        """Return the stem of each word, in order."""
        words = [word[:MAX_WORD_LENGTH] for word in words]
        new_words = [word for word in dict.fromkeys(words) if word not in self._stems]
        if new_words:
            self._learn(new_words)
        return [self._stems[word] for word in words]

    def close(self) -> None:
        self._db.close()

    def _learn(self, words: list[str]) -> None:
        """Index the words as one text, and read back what the tokenizer made of each."""
        self._db.execute("INSERT INTO text (words) VALUES (?)", [" ".join(words)])
        stem_at = dict(self._db.execute("SELECT offset, term FROM tokens"))
        self._db.rollback()
        for position, word in enumerate(words):
            self._stems[word] = stem_at[position]
