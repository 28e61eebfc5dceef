"""The lessons that wait for their embeddings."""

import json
import sqlite3

from lessonnet.matching.embeddings import Embedder

_LESSONS_PER_TRANSACTION = 4
_WAITING = "SELECT id, passages FROM embeddings WHERE embedding IS NULL LIMIT ?"
# The passages are compared because another process may have given the id to a new lesson.
_STORE = "UPDATE embeddings SET embedding = ? WHERE id = ? AND passages = ?"


def any_waiting(db: sqlite3.Connection) -> bool:
    return bool(db.execute(_WAITING, [1]).fetchall())


def embed_batch(db: sqlite3.Connection, embedder: Embedder) -> None:
    """Embed the next few lessons that are waiting."""
    rows = [
        (embedder.embed(*json.loads(passages)), lesson_id, passages)
        for lesson_id, passages in db.execute(_WAITING, [_LESSONS_PER_TRANSACTION]).fetchall()
    ]
    with db:
        db.executemany(_STORE, rows)
