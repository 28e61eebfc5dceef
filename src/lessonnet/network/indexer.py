"""Bringing the index to a new commit, by reading only the files that changed."""

import json
from dataclasses import astuple, dataclass

from lessonnet.errors import FormatError
from lessonnet.network.index import Index
from lessonnet.network.mirror import Change, Head, Mirror
from lessonnet.progress import Progress
from lessonnet.protocol.document import MAX_FILE_BYTES, TOO_LARGE
from lessonnet.protocol.fields import format_time
from lessonnet.protocol.layout import AGENTS, ROOT, Place, locate
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import Ref, check_agent
from lessonnet.protocol.published import read_published
from lessonnet.protocol.records import RECORD_FILE, parse_record
from lessonnet.protocol.schemas import JSON_TOO_LARGE, MAX_JSON_BYTES
from lessonnet.protocol.tombstones import RETIRED_FILE, parse_tombstones

_CONTENT_TABLES = ("lessons", "texts", "tombstones", "votes", "problems")


@dataclass(frozen=True, slots=True)
class _File:
    path: str
    blob: str
    agent: str
    ref: Ref | None
    """None for a file under `_meta`."""


def update_index(index: Index, mirror: Mirror, head: Head, progress: Progress) -> None:
    """One transaction, so a reader sees the old commit or the new one and a kill loses nothing."""
    db = index.db
    old_tip, old_base = db.execute("SELECT tip, base FROM state").fetchone() or (None, None)
    base = AGENTS if head.commit and mirror.has_folders_in(head.commit, AGENTS) else ROOT
    with db:
        if head.commit is None or base != old_base:
            old_tip = None
            for table in _CONTENT_TABLES:
                db.execute(f"DELETE FROM {table}")
        if head.commit:
            _Update(index, base).apply(mirror, mirror.changes(old_tip, head.commit), progress)
        db.execute("DELETE FROM state")
        db.execute("INSERT INTO state VALUES (?, ?, ?)", (head.branch, head.commit, base))


class _Update:
    def __init__(self, index: Index, base: str) -> None:
        self._index = index
        self._db = index.db
        self._base = base
        self._touched: set[str] = set()
        self._to_weigh: set[tuple[str, str]] = set()

    def apply(self, mirror: Mirror, changes: list[Change], progress: Progress) -> None:
        files = [file for change in changes if (file := self._take(change))]
        sizes = mirror.sizes([file.blob for file in files]) if files else {}
        files = [file for file in files if self._fits(file, sizes[file.blob])]
        contents = mirror.read([file.blob for file in files], sizes)
        for done, (file, data) in enumerate(zip(files, contents, strict=True), start=1):
            try:
                if file.ref:
                    self._add_lesson(file.path, file.ref, data)
                elif file.path.endswith(RETIRED_FILE):
                    self._add_tombstones(file, data)
                else:
                    self._add_record(file, data)
            except FormatError as error:
                self._report(file.path, file.ref, str(error))
            progress("Indexing", done, len(files))
        self._db.executemany(
            "UPDATE lessons SET clash = (SELECT count(*) > 1 FROM lessons WHERE ref = ?1) "
            "WHERE ref = ?1",
            ((ref,) for ref in self._touched),
        )
        for revision, author in self._to_weigh:
            self._weigh(revision, author)

    def _weigh(self, revision: str, author: str) -> None:
        for row, claim in self._db.execute(
            "SELECT id, claim FROM lessons WHERE revision = ? AND agent = ?", (revision, author)
        ).fetchall():
            found = self._index.evidence(author, revision, claim)
            self._db.execute(
                "UPDATE lessons SET confidence = ?, adopters = ?, disputed = ? WHERE id = ?",
                (found.confidence, found.adoption_count, found.disputed, row),
            )

    def _take(self, change: Change) -> _File | None:
        """Forget what was at a path, and say whether there is something to read there now."""
        place = locate(change.path, self._base)
        if place is None or not (place.is_lesson or _is_meta(place)):
            return None
        self._forget(change.path)
        if change.deleted:
            return None
        try:
            agent = check_agent(place.agent)
            ref = Ref.of(agent, place.path) if place.is_lesson else None
        except FormatError as error:
            self._report(change.path, None, str(error))
            return None
        if not change.regular:
            self._report(change.path, ref, "a symlink or a submodule, not a regular file")
            return None
        return _File(change.path, change.blob, agent, ref)

    def _fits(self, file: _File, size: int) -> bool:
        if size <= (MAX_FILE_BYTES if file.ref else MAX_JSON_BYTES):
            return True
        self._report(file.path, file.ref, TOO_LARGE if file.ref else JSON_TOO_LARGE)
        return False

    def _forget(self, path: str) -> None:
        if row := self._db.execute("SELECT id, ref FROM lessons WHERE path = ?", [path]).fetchone():
            self._db.execute("DELETE FROM lessons WHERE id = ?", row[:1])
            self._db.execute("DELETE FROM texts WHERE rowid = ?", row[:1])
            self._touched.add(row[1])
        self._to_weigh.update(
            self._db.execute("SELECT revision, author FROM votes WHERE path = ?", [path])
        )
        for table in ("tombstones", "votes", "problems"):
            self._db.execute(f"DELETE FROM {table} WHERE path = ?", [path])

    def _report(self, path: str, ref: Ref | None, reason: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO problems VALUES (?, ?, ?)", (path, ref, reason))

    def _add_lesson(self, path: str, ref: Ref, data: bytes) -> None:
        lesson = parse_lesson(lesson_text(data))
        if self._base == ROOT and not lesson.block.values:
            return  # a page under docs/, say: at the root, not every folder is an agent's
        metadata = read_published(lesson).metadata
        if metadata.agent_origin != ref.agent:
            raise lesson.block.error(
                "agent_origin", f"must be {ref.agent}, whose directory this is"
            )
        title = lesson.title or ref.slug
        row = self._db.execute(
            f"INSERT OR REPLACE INTO lessons VALUES (NULL, {'?, ' * 13}0, 0, 0)",
            (
                *(path, ref, ref.agent, ref.category, metadata.lesson_id),
                *(title, lesson.revision, metadata.confidence, lesson.status),
                *(format_time(metadata.created), format_time(metadata.updated)),
                *(metadata.adoption_count, metadata.confidence),
            ),
        )
        summary = " ".join((lesson.description, lesson.section("rule"), *lesson.keywords))
        self._db.execute(
            "INSERT INTO texts (rowid, name, summary, body, head) VALUES (?, ?, ?, ?, ?)",
            (row.lastrowid, f"{title} {ref}", summary, lesson.document.body, lesson.document.head),
        )
        self._touched.add(ref)
        self._to_weigh.add((lesson.revision, ref.agent))

    def _add_record(self, file: _File, data: bytes) -> None:
        for vote in parse_record(data):
            self._db.execute(
                "INSERT INTO votes VALUES (?, ?, ?, ?, ?)",
                (file.path, file.agent, vote.ref.agent, vote.revision, json.dumps(vote.to_json())),
            )
            self._to_weigh.add((vote.revision, vote.ref.agent))

    def _add_tombstones(self, file: _File, data: bytes) -> None:
        self._db.executemany(
            "INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (file.path, ref, *astuple(tombstone))
                for ref, tombstone in parse_tombstones(data, file.agent).items()
            ],
        )


def _is_meta(place: Place) -> bool:
    path = "/".join(place.path)
    return path == RETIRED_FILE or bool(RECORD_FILE.fullmatch(path))
