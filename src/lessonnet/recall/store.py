"""The SQLite index of a workspace's active lessons, and whether it is still true."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from lessonnet.errors import DamagedCacheError, LessonnetError
from lessonnet.files import LOCK_WAIT_SECONDS
from lessonnet.workspace.root import local_folder

INDEX_FILE = ".recall-1.sqlite"
"""A change to the tables, or to what is read into them, takes a new number."""
UNDER_TEST = "LESSONNET_LESSONS"
"""Names the folder of lessons that a benchmark is run with."""

Stamps = dict[str, tuple[int, int, int]]


class Store:
    """`lessons` and `agent` override the workspace's settings."""

    def __init__(self, root: Path, lessons: Path | None = None, agent: str | None = None) -> None:
        self.root, self.lessons, self.agent = root, lessons, agent
        self.under_test = bool(os.environ.get(UNDER_TEST)) and lessons is None
        if self.under_test:
            self.lessons = Path(os.environ[UNDER_TEST]).absolute()
            self.path = self.lessons / INDEX_FILE
        else:
            overrides = f"-{zlib.crc32(os.fsencode(f'{lessons} {agent}')):x}" * bool(
                lessons or agent
            )
            self.path = local_folder(root) / (INDEX_FILE + overrides)

    @contextmanager
    def fresh(self) -> Iterator["Catalogue"]:
        """The index, brought up to date first if any file has changed."""
        try:
            with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS)) as db:
                if not (state := self._state_if_current(db)):
                    from lessonnet.recall.indexer import refresh

                    state = refresh(db, self)
                db.execute("BEGIN")  # one reading, whatever another process does meanwhile
                yield Catalogue(db, state)
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
            if not name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise LessonnetError(f"cannot use the index {self.path}: {error}") from error
            self.path.unlink(missing_ok=True)
            raise DamagedCacheError(f"{self.path} was damaged, and is deleted") from error

    def _state_if_current(self, db: sqlite3.Connection) -> dict[str, Any] | None:
        if db.execute("PRAGMA user_version").fetchone() == (0,):
            return None
        for (stored,) in db.execute("SELECT state FROM state").fetchall():
            state: dict[str, Any] = json.loads(stored)
            if state["root"] == str(self.root) and state["signature"] == signature(
                stamps_under(state["lessons"]) | stamps_of(state["watched"])
            ):
                return state
        return None


class Catalogue:
    def __init__(self, db: sqlite3.Connection, state: dict[str, Any]) -> None:
        self.db = db
        self.state = state
        """The settings that recall needs, kept here so that no TOML is parsed."""

    def among(self, query: str, values: Iterable[object]) -> list[Any]:
        """`{}` in the query stands for the values."""
        listed = "(SELECT value FROM json_each(?))"
        return self.db.execute(query.format(listed), [json.dumps(list(values))]).fetchall()


def stamps_under(folder: str) -> Stamps:
    """One `stat` for each lesson, which is most of a recall's time in a large workspace."""
    stamps, pending = {}, [folder]
    while pending:
        parent = pending.pop() + os.sep
        with suppress(OSError), _listing(parent) as entries:
            for entry in entries:
                if (name := entry.name).endswith((".md", ".MD", ".Md")):
                    facts = entry.stat(follow_symlinks=False)
                    stamps[parent + name] = (facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size)
                elif name[0] != "." and entry.is_dir(follow_symlinks=False):
                    pending.append(parent + name)
    return stamps


@contextmanager
def _listing(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor where there are any, so that no `stat` walks the whole path again."""
    with ExitStack() as stack:
        place: int | str = folder
        if os.scandir in os.supports_fd:
            stack.callback(os.close, place := os.open(folder, os.O_RDONLY | os.O_DIRECTORY))
        yield stack.enter_context(os.scandir(place))


def stamps_of(files: Iterable[str]) -> Stamps:
    stamps = {}
    for file in files:
        with suppress(OSError):
            facts = Path(file).stat()
            stamps[file] = (facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size)
    return stamps


def signature(stamps: Stamps) -> str:
    # The hash of whole numbers, unlike that of text, is the same in every process.
    return f"{hash(tuple(stamps.values()))} {zlib.crc32(os.fsencode(' '.join(stamps)))}"
