"""Bringing the index to a new commit, by reading only the files that changed."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple

from lessonnet.errors import FormatError
from lessonnet.git.repository import FileChange, Repository
from lessonnet.network.admission import admit_agents, admit_network_config, mark_lessons
from lessonnet.network.index import NetworkIndex
from lessonnet.network.mirror import Head
from lessonnet.network.pins import Pins
from lessonnet.network.rows import File, LessonRows, Row, next_batch, read_file
from lessonnet.progress import Progress, no_progress
from lessonnet.protocol.layout import AGENTS, ROOT, AgentPath, locate, size_limit
from lessonnet.protocol.manifest import digest
from lessonnet.protocol.names import Ref, check_agent
from lessonnet.protocol.network_config import NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE
from lessonnet.protocol.records import RECORD_FILE, parse_record
from lessonnet.protocol.tombstones import RETIRED_FILE, parse_tombstones

_BY_PATH = ("files", "tombstones", "votes", "capabilities", "problems")
_MAINTAINERS = ""
"""The owner of the files at the root."""


def update_index(
    index: NetworkIndex, repository: Repository, head: Head, pins: Pins, progress: Progress
) -> None:
    """One transaction, so a reader sees the old commit or the new one and a kill loses nothing."""
    db = index.db
    old_tip, old_base = db.execute("SELECT tip, base FROM state").fetchone() or (None, None)
    base = AGENTS if head.commit and repository.folders(head.commit, AGENTS) else ROOT
    with db:
        if head.commit is None or base != old_base:
            old_tip = None
            for table in ("lessons", "texts", "aside", "listed", *_BY_PATH):
                db.execute(f"DELETE FROM {table}")
        db.execute("DELETE FROM state")
        db.execute("INSERT INTO state VALUES (?, ?, ?)", (head.branch, head.commit, base))
        update = _Update(index, base, is_first=old_tip is None)
        if head.commit:
            update.apply(repository, repository.changes(old_tip, head.commit), progress)
        update.admit(pins, everyone=old_tip is None)
        update.weigh()
        pins.save()


@contextmanager
def supposing(index: NetworkIndex) -> Iterator[None]:
    """Whatever is done to the index in here is undone."""
    try:
        yield
    finally:
        index.db.rollback()


def suppose(
    index: NetworkIndex, repository: Repository, agent: str, changes: Sequence[FileChange]
) -> None:
    """Show an agent its own directory with some changes made, and nothing of it set aside."""
    if changes or index.set_aside(agent) or index.config.revoked_revisions:
        update = _Update(index, index.base)
        update.apply(repository, changes, no_progress)
        index.db.execute("DELETE FROM aside WHERE agent = ?", [agent])
        mark_lessons(index, agent, revoked=())
        update.weigh()


class _Update:
    def __init__(self, index: NetworkIndex, base: str, is_first: bool = False) -> None:
        self._index = index
        self._db = index.db
        self._base = base
        self._is_first = is_first
        self._owners: set[str] = set()
        self._to_weigh: set[tuple[str, str]] = set()

    def apply(
        self, repository: Repository, changes: Sequence[FileChange], progress: Progress
    ) -> None:
        from concurrent.futures import ThreadPoolExecutor  # commands that only read need none

        files = [(change, place) for change in changes if (place := self._take(change))]
        sizes = repository.sizes([change.blob for change, _ in files])
        files = [(it, place) for it, place in files if self._fits(it.path, place, sizes[it.blob])]
        contents = repository.read([change.blob for change, _ in files])
        unread = (
            read_file(change.path, place, data, self._base)
            for (change, place), data in zip(files, contents, strict=True)
        )
        most = self._db.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // 5
        batch, done = next_batch(unread, most), 0
        with ThreadPoolExecutor(1) as beside:
            while batch:
                texts = [text for file in batch if (text := self._add(file))]
                following = beside.submit(next_batch, unread, most)
                self._add_texts(texts)
                progress("Indexing", done := done + len(batch), len(files))
                batch = following.result()

    def admit(self, pins: Pins, everyone: bool) -> None:
        if everyone or _MAINTAINERS in self._owners:
            admit_network_config(self._index, pins)
            rows = self._db.execute(
                "SELECT DISTINCT agent FROM files UNION SELECT agent FROM aside"
            )
            self._owners.update(pins.seals, (agent for (agent,) in rows))
            self._to_weigh.update(self._db.execute("SELECT DISTINCT revision, author FROM votes"))
        for agent in admit_agents(self._index, sorted(self._owners - {_MAINTAINERS}), pins):
            votes = self._db.execute("SELECT revision, author FROM votes WHERE agent = ?", [agent])
            self._to_weigh.update(votes)

    def weigh(self) -> None:
        for revision, author in self._to_weigh:
            for row, claim in self._db.execute(
                "SELECT id, claim FROM lessons WHERE revision = ? AND agent = ?", (revision, author)
            ).fetchall():
                found = self._index.evidence(author, revision, claim)
                self._db.execute(
                    "UPDATE lessons SET (confidence, adopters, disputed, holders, rate) "
                    "= (?, ?, ?, ?, ?) WHERE id = ?",
                    (
                        *(found.confidence, found.adoption_count, found.disputed),
                        *(sum(voter.holds for voter in found.voters), found.success_rate, row),
                    ),
                )

    def _take(self, change: FileChange) -> AgentPath | None:
        """Forget what was at a path, and say whether there is something to read there now."""
        place = locate(change.path, self._base)
        if change.path in (NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE):
            place = AgentPath(_MAINTAINERS, (change.path,))
        elif place is None or not (place.is_signed or place.is_seal):
            return None
        if not self._is_first:
            self._forget(change.path)
        try:
            self._owners.add(place.agent and check_agent(place.agent))
        except FormatError as error:
            if not change.deleted:
                self._report(change.path, place, str(error))
            return None
        if not change.regular and not change.deleted:
            self._keep(change.path, place, None)
            self._report(change.path, place, "a symlink or a submodule, not a regular file")
        return place if change.regular else None

    def _fits(self, path: str, place: AgentPath, size: int) -> bool:
        limit, refusal = size_limit(place)
        if size <= limit:
            return True
        self._keep(path, place, None)
        self._report(path, place, refusal)
        return False

    def _keep(self, path: str, place: AgentPath, data: bytes | None) -> None:
        """Keep what verifying needs. A file that is not read matches no digest and no format."""
        summed = "" if data is None else digest(data)
        whole = None if place.is_signed else b"\0" if data is None else data
        row = (path, place.agent, place.file, summed, whole)
        self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", row)

    def _forget(self, path: str) -> None:
        if row := self._db.execute("SELECT id FROM lessons WHERE path = ?", [path]).fetchone():
            self._db.execute("DELETE FROM lessons WHERE id = ?", row)
            self._db.execute("DELETE FROM texts WHERE rowid = ?", row)
        self._to_weigh.update(
            self._db.execute("SELECT revision, author FROM votes WHERE path = ?", [path])
        )
        for table in _BY_PATH:
            self._db.execute(f"DELETE FROM {table} WHERE path = ?", [path])

    def _report(self, path: str, place: AgentPath, reason: str) -> None:
        try:
            ref = Ref.of(place.agent, place.path) if place.is_lesson else None
        except FormatError:
            ref = None
        self._index.report(path, ref, reason)

    def _add(self, file: File) -> Row | None:
        """Gives a lesson's row for the text index."""
        path, place, data, content = file
        self._keep(path, place, data)
        try:
            if isinstance(content, FormatError):
                raise content
            if content:
                return self._add_lesson(content)
            if place.file == RETIRED_FILE:
                self._add_tombstones(path, place.agent, data)
            elif RECORD_FILE.fullmatch(place.file):
                self._add_record(path, place.agent, data)
        except FormatError as error:
            self._report(path, place, str(error))
        return None

    def _add_lesson(self, rows: LessonRows) -> Row:
        query = f"INSERT OR REPLACE INTO lessons VALUES (NULL, {'?, ' * 14}0, 0, 0, NULL, 0)"
        number = self._db.execute(query, rows.listing).lastrowid
        if not self._is_first:  # then every vote is new, and has this weighed by itself
            self._to_weigh.add((rows.revision, rows.author))
        return number, *rows.text

    def _add_texts(self, rows: Sequence[Row]) -> None:
        """In one statement, so that FTS5 writes its index once, and Python is free meanwhile."""
        if rows:
            values = ", ".join(["(?, ?, ?, ?, ?)"] * len(rows))
            query = f"INSERT INTO texts (rowid, name, summary, body, head) VALUES {values}"
            self._db.execute(query, [value for row in rows for value in row])

    def _add_record(self, path: str, agent: str, data: bytes) -> None:
        votes, capabilities = parse_record(data)
        if capabilities:
            row = (path, agent, json.dumps(vars(capabilities)))
            self._db.execute("INSERT INTO capabilities VALUES (?, ?, ?)", row)
        for vote in votes:
            self._db.execute(
                "INSERT INTO votes VALUES (?, ?, ?, ?, ?)",
                (path, agent, vote.ref.agent, vote.revision, json.dumps(vote.to_json())),
            )
            self._to_weigh.add((vote.revision, vote.ref.agent))

    def _add_tombstones(self, path: str, agent: str, data: bytes) -> None:
        self._db.executemany(
            "INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(path, ref, *astuple(stone)) for ref, stone in parse_tombstones(data, agent).items()],
        )
