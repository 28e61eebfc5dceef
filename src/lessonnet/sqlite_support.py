"""What the indexes need of the SQLite that Python was built with."""

import sqlite3
from contextlib import closing

from lessonnet.errors import LessonnetError

OLDEST_SQLITE = (3, 34)
_PROBES = "CREATE VIRTUAL TABLE probe USING fts5 (text); SELECT * FROM json_each('[]');"


def require_supported_sqlite() -> None:
    """Raise if this SQLite is too old or lacks an extension.

    Call it when a statement has failed, since that looks the same as a damaged index.
    """
    oldest = ".".join(map(str, OLDEST_SQLITE))
    needed = f"lessonnet needs SQLite {oldest} or later with FTS5 and JSON"
    remedy = "use a Python that is built with such a one"
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        version = ".".join(map(str, sqlite3.sqlite_version_info))
        raise LessonnetError(f"{needed}, and this Python has {version}; {remedy}")
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.executescript(_PROBES)
        except sqlite3.OperationalError as error:
            raise LessonnetError(f"{needed}, and this one says: {error}; {remedy}") from None
