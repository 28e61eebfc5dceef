"""The one way to read, write and lock a file."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.protocol.digests import sha256_of

LOCK_WAIT_SECONDS = 600


def read_bounded(path: Path, limit: int) -> bytes:
    """Read at most one byte past `limit`: enough for a parser to refuse the file."""
    try:
        # Opening a named pipe would wait for a writer.
        if not stat.S_ISREG(path.stat().st_mode):
            raise FormatError("not a regular file")
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise FormatError(f"cannot be read: {error.strerror}") from error


def write_atomically(path: Path, text: str | bytes) -> None:
    """Leave `path` whole, old or new, wherever the process dies. Equal text is not rewritten."""
    data = text.encode() if isinstance(text, str) else text
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.is_file():
            draft.chmod(path.stat().st_mode)  # a private file stays private
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock that the system releases when its process dies.

    It is SQLite's lock on an empty file, which is portable and costs no import.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size:
        os.truncate(path, 0)
    with ExitStack() as held:
        try:
            db = held.enter_context(closing(sqlite3.connect(path, timeout=1)))
            _take(db)
        except sqlite3.Error as error:
            raise LessonnetError(
                f"cannot lock {path} ({error}); "
                "if another lessonnet command is running, let it finish or stop it"
            ) from None
        yield


def _take(db: sqlite3.Connection) -> None:
    """A second at a time, since Ctrl-C is not heard while SQLite waits."""
    for seconds_left in reversed(range(LOCK_WAIT_SECONDS)):
        try:
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("BEGIN EXCLUSIVE")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or not seconds_left:
                raise


def _host() -> str:
    # `platform.node()` gives the same, and its import would cost the hook a twentieth of its time.
    return os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")


def fingerprint(path: Path) -> str:
    """Changes when the file is touched, copied or restored, or is seen from another host."""
    found = path.stat()
    facts = f"{_host()} {found.st_ino} {found.st_ctime_ns}"
    return sha256_of(os.fsencode(facts))[:16]
