"""The one way to read, write and lock a file."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from lessonnet.errors import FormatError, LessonnetError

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


def write_atomically(path: Path, text: str) -> None:
    """Leave `path` whole, old or new, wherever the process dies. Equal text is not rewritten."""
    data = text.encode()
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock that the system releases when its process dies."""
    from filelock import FileLock, Timeout  # loads asyncio, which readers need not wait for

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=LOCK_WAIT_SECONDS)
    except Timeout:
        raise LessonnetError(
            f"another lessonnet command has held {path} for {LOCK_WAIT_SECONDS} seconds; "
            "let it finish or stop it, then try again"
        ) from None
    try:
        yield
    finally:
        lock.release()
