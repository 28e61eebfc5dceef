"""The SQLite index of a fetched network. It answers every question without running git."""

import json
import re
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from lessonnet.errors import DamagedCacheError, LessonnetError
from lessonnet.files import LOCK_WAIT_SECONDS
from lessonnet.network.identity import AgentDirectory
from lessonnet.network.mirror import Head
from lessonnet.protocol.layout import AGENTS, ROOT
from lessonnet.protocol.lesson import ACTIVE
from lessonnet.protocol.manifest import MANIFEST_FILE, SIGNATURE_FILE
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.records import Capabilities, Vote
from lessonnet.protocol.tombstones import Tombstone
from lessonnet.trust.evidence import Evidence, weigh

INDEX_FILE = "index-7.sqlite"
"""A change to index.sql, or to what is read into it, takes a new number."""
CLASH, SET_ASIDE = 1, 2
"""Why a lesson is `hidden`."""

_ENTRY = (
    "path, ref, lesson_id, title, revision, claim, status, created, updated, "
    "snapshot, stated_rate, rate, confidence, adopters, disputed"
)
_LISTED = "hidden = 0 AND status = 'active'"
_ADMITTED = "agent NOT IN (SELECT agent FROM aside)"
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")


@dataclass(frozen=True, slots=True)
class IndexedLesson:
    path: str
    ref: Ref
    lesson_id: str
    title: str
    revision: str
    claim: float
    status: str
    created: str
    updated: str
    snapshot: int
    """The adoption count that the file states."""
    stated_rate: float | None
    success_rate: float | None
    confidence: float
    adopters: int
    disputed: bool

    @property
    def active(self) -> bool:
        return self.status == ACTIVE


class EvidenceSummary(NamedTuple):
    confidence: float
    adopters: int
    disputed: bool


@dataclass(frozen=True)
class Problem:
    """A file in the network that was skipped."""

    path: str
    ref: Ref | None
    reason: str


@dataclass(frozen=True)
class NetworkIndex:
    db: sqlite3.Connection

    @cached_property
    def config(self) -> NetworkConfig:
        (stored,) = self.db.execute("SELECT stored FROM charter").fetchone() or ("null",)
        return NetworkConfig.of(json.loads(stored) or {})

    @property
    def head(self) -> Head | None:
        """What was indexed last. None until the network has been fetched."""
        row = self.db.execute("SELECT branch, tip FROM state").fetchone()
        return Head(*row) if row else None

    def check(self) -> None:
        """Reads the whole file."""
        if (verdict := self.db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)

    @property
    def base(self) -> str:
        """Where to write an agent's directory: at the root only if other agents' are there."""
        (legacy,) = self.db.execute(
            "SELECT EXISTS (SELECT 1 FROM state WHERE base = ?) "
            "AND (EXISTS (SELECT 1 FROM lessons) OR EXISTS (SELECT 1 FROM tombstones))",
            (ROOT,),
        ).fetchone()
        return ROOT if legacy else AGENTS

    def size(self) -> tuple[int, int]:
        """How many lessons are listed, and by how many agents."""
        row = self.db.execute(
            "SELECT total(lessons), count(*) FROM listed WHERE lessons"
        ).fetchone()
        return int(row[0]), row[1]

    def recount(self, agent: str) -> None:
        """By agent, so that no sync goes through every lesson."""
        query = (
            f"REPLACE INTO listed SELECT ?1, count(*) FROM lessons WHERE {_LISTED} AND agent = ?1"
        )
        self.db.execute(query, [agent])

    def entries(self, agent: str | None = None, category: str | None = None) -> list[IndexedLesson]:
        where, values = _filters(agent, category)
        return self._entries(f"FROM lessons WHERE {where} ORDER BY ref", values)

    def search(
        self, text: str, agent: str | None, category: str | None, limit: int
    ) -> list[IndexedLesson]:
        """Lessons with all the words, or failing that with any, best first."""
        where, values = _filters(agent, category)
        words = list(map(_pattern, re.findall(r"[^\W_]+", text)))
        for operator in (" AND ", " OR ") if words else ():
            if found := self._entries(
                # CROSS JOIN keeps the text match as the outer loop, whatever the filters.
                "FROM texts CROSS JOIN lessons ON id = texts.rowid "
                f"WHERE texts MATCH ? AND {where} ORDER BY bm25(texts, 8, 4, 1), ref LIMIT ?",
                [operator.join(words), *values, min(limit, sys.maxsize)],
            ):
                return found
        return []

    def about(self, word: str, limit: int) -> list[str]:
        """The refs of lessons that have a word in their name, rule or triggers."""
        rows = self.db.execute(
            "SELECT ref FROM texts CROSS JOIN lessons ON id = texts.rowid "
            f"WHERE texts MATCH ? AND {_LISTED} LIMIT ?",
            [f'{{name summary}}: "{word}"', limit],
        )
        return [ref for (ref,) in rows]

    def sample(self, size: int) -> list[str]:
        """Refs in the order of their revisions, which are as good as random."""
        query = (
            "SELECT ref FROM lessons WHERE +hidden = 0 AND +status = ? ORDER BY revision LIMIT ?"
        )
        return [ref for (ref,) in self.db.execute(query, (ACTIVE, size))]

    def named(self, name: str) -> list[IndexedLesson]:
        """The lessons with this ref or this `lesson_id`, active or not."""
        rest = "FROM lessons WHERE (ref = ?1 OR lesson_id = ?1) AND +hidden = 0 ORDER BY ref"
        return self._entries(rest, [name])

    def entry(self, ref: str) -> IndexedLesson | None:
        return next(iter(self._entries("FROM lessons WHERE ref = ? AND +hidden = 0", [ref])), None)

    def passing(self, confidence: float, adopters: int) -> list[IndexedLesson]:
        """The lessons above both thresholds, best first."""
        return self._entries(
            f"FROM lessons WHERE {_LISTED} AND adopters > ? AND confidence > ? "
            "ORDER BY confidence DESC, adopters DESC, ref",
            [adopters, confidence],
        )

    def failing(self, confidence: float, adopters: int, limit: int) -> list[IndexedLesson]:
        """The other lessons, most adopted first."""
        return self._entries(
            f"FROM lessons WHERE {_LISTED} AND NOT (adopters > ? AND confidence > ?) "
            "ORDER BY adopters DESC, confidence DESC LIMIT ?",
            [adopters, confidence, limit],
        )

    def untested(self, confidence: float, limit: int) -> list[IndexedLesson]:
        """Those that others are trying come first, so that a trial gathers enough runs to end."""
        return self._entries(
            f"FROM lessons WHERE {_LISTED} AND confidence >= ? "
            "ORDER BY holders DESC, confidence DESC, revision LIMIT ?",
            [confidence, limit],
        )

    def votes_on(self, author: str, revision: str) -> dict[str, Vote]:
        """Each agent's vote, summed over its machines. A rename keeps a revision, and so these."""
        votes: dict[str, Vote] = {}
        for agent, stored in self.db.execute(
            f"SELECT agent, vote FROM votes WHERE author = ? AND revision = ? AND {_ADMITTED} "
            "ORDER BY path",
            (author, revision),
        ):
            vote = Vote.from_json(json.loads(stored))
            votes[agent] = votes[agent] + vote if agent in votes else vote
        return votes

    def evidence(self, author: str, revision: str, claim: float) -> Evidence:
        return weigh(claim, author, self.votes_on(author, revision), self.config)

    def evidence_summary(self, ref: Ref, revision: str, claim: float) -> EvidenceSummary:
        """A popular lesson has a thousand votes, which indexing has weighed already."""
        entry = self.entry(ref)
        if entry and (entry.revision, entry.claim) == (revision, claim):
            return EvidenceSummary(entry.confidence, entry.adopters, entry.disputed)
        evidence = self.evidence(ref.agent, revision, claim)
        return EvidenceSummary(evidence.confidence, evidence.adoption_count, evidence.disputed)

    def records_of(self, agent: str) -> dict[str, list[Vote]]:
        """An agent's votes, by the path of their record."""
        records: dict[str, list[Vote]] = {}
        for path, stored in self.db.execute(
            f"SELECT path, vote FROM votes WHERE agent = ? AND {_ADMITTED}", [agent]
        ):
            records.setdefault(path, []).append(Vote.from_json(json.loads(stored)))
        return records

    def capabilities(self, agent: str | None = None) -> dict[str, dict[str, Capabilities]]:
        """By agent, and then by the path of its record."""
        found: dict[str, dict[str, Capabilities]] = {}
        query = f"SELECT * FROM capabilities WHERE agent = coalesce(?, agent) AND {_ADMITTED}"
        for path, name, stored in self.db.execute(query, [agent]):
            found.setdefault(name, {})[path] = Capabilities(**json.loads(stored))
        return found

    def agents(self) -> set[str]:
        """Everyone who has published a lesson or a vote."""
        rows = self.db.execute(
            "SELECT agent FROM listed WHERE lessons "
            "UNION SELECT DISTINCT agent FROM votes UNION SELECT agent FROM capabilities"
        )
        return {agent for (agent,) in rows}

    def refs(self, prefix: str = "") -> list[str]:
        rows = self.db.execute(
            f"SELECT ref FROM lessons WHERE {_LISTED} AND ref BETWEEN ? AND ? ORDER BY ref",
            _starting(prefix),
        )
        return [ref for (ref,) in rows]

    def texts(self, refs: Sequence[str]) -> Iterator[tuple[IndexedLesson, str]]:
        """Each lesson with its text, from one reading, so that the two agree."""
        rows = self.db.execute(
            f"SELECT {_ENTRY}, head || body FROM lessons JOIN texts ON texts.rowid = id "
            "WHERE ref IN (SELECT value FROM json_each(?)) AND +hidden = 0 ORDER BY ref",
            [json.dumps(refs)],
        )
        return ((_entry(row[:-1]), row[-1]) for row in rows)

    def published_by(self, agent: str) -> list[IndexedLesson]:
        rest = "FROM lessons WHERE ref BETWEEN ? AND ? AND +hidden = 0"
        return self._entries(rest, _starting(f"{agent}/"))

    def tombstones(self, prefix: str) -> dict[Ref, Tombstone]:
        if self.set_aside(prefix.partition("/")[0]):
            return {}
        rows = self.db.execute(
            "SELECT ref, reason, revision, created, retired, renamed_to FROM tombstones "
            "WHERE ref BETWEEN ? AND ?",
            _starting(prefix),
        )
        return {
            Ref(ref): Tombstone(reason, revision, created, retired, Ref(new) if new else None)
            for ref, reason, revision, created, retired, new in rows
        }

    def tombstone(self, ref: str) -> Tombstone | None:
        return self.tombstones(ref).get(Ref(ref))

    def successor(self, ref: Ref, revision: str = "") -> Ref:
        """Where a lesson is now, or where it was last, after any number of renames.

        A new lesson under the old name takes the tombstone's place, and then `revision` tells.
        """
        if (entry := self.entry(ref)) and entry.revision != revision:
            rest = "FROM lessons WHERE revision = ? AND agent = ? AND +hidden = 0 AND created <= ?"
            moved = self._entries(rest, [revision, ref.agent, entry.created])
            return moved[0].ref if moved else ref
        seen = {ref}
        while not self.entry(ref) and (stone := self.tombstone(ref)):
            if stone.renamed_to is None or stone.renamed_to in seen:
                break
            seen.add(ref := stone.renamed_to)
        return ref

    def problems(self) -> list[Problem]:
        rows = self.db.execute(
            "SELECT path, ref, reason FROM problems UNION ALL "
            "SELECT path, ref, 'another file has the same ref, ' || ref FROM lessons "
            f"WHERE hidden = {CLASH} ORDER BY path"
        )
        return [Problem(path, Ref(ref) if ref else None, reason) for path, ref, reason in rows] + [
            Problem(f"{self.base}{agent}", None, f"set aside, because {reason}")
            for agent, reason in self.db.execute("SELECT * FROM aside ORDER BY agent").fetchall()
            if agent not in self.config.revoked_agents
        ]

    def report(self, path: str, ref: Ref | None, reason: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO problems VALUES (?, ?, ?)", (path, ref, reason))

    def set_aside(self, agent: str) -> str | None:
        """Why none of an agent's files are used."""
        row = self.db.execute("SELECT reason FROM aside WHERE agent = ?", [agent]).fetchone()
        return str(row[0]) if row else None

    def refusal(self, name: str) -> str | None:
        """Why the lesson with this ref or `lesson_id` is in the network, and yet not listed."""
        for agent, revision in self.db.execute(
            "SELECT agent, revision FROM lessons "
            f"WHERE (ref = ?1 OR lesson_id = ?1) AND +hidden = {SET_ASIDE}",
            [name],
        ).fetchall():
            aside = f"{agent}'s directory is set aside, because {self.set_aside(agent)}"
            return self.config.revocation(agent, revision) or aside
        return None

    def directory(self, agent: str) -> AgentDirectory:
        files = self.db.execute("SELECT name, digest, data FROM files WHERE agent = ?", [agent])
        rows = files.fetchall()
        whole = {name: data for name, _, data in rows}
        digests = {name: digest for name, digest, data in rows if data is None}
        return AgentDirectory(agent, digests, whole.get(MANIFEST_FILE), whole.get(SIGNATURE_FILE))

    def kept(self, path: str) -> bytes | None:
        row = self.db.execute("SELECT data FROM files WHERE path = ?", [path]).fetchone()
        return bytes(row[0]) if row else None

    def _entries(self, rest: str, values: Sequence[object]) -> list[IndexedLesson]:
        return [_entry(row) for row in self.db.execute(f"SELECT {_ENTRY} {rest}", values)]


@contextmanager
def open_index(path: Path, wait: float = LOCK_WAIT_SECONDS) -> Iterator[NetworkIndex]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=wait)) as db:
            if db.execute("PRAGMA user_version").fetchone() == (0,):
                db.executescript(Path(__file__).with_suffix(".sql").read_text("utf-8"))
            db.execute("PRAGMA cache_size = -65536")  # KiB
            db.execute("PRAGMA cell_size_check = ON")  # finds more damaged pages, not all
            try:
                yield NetworkIndex(db)
            except (TypeError, ValueError, LookupError, AttributeError):
                NetworkIndex(db).check()  # SQLite reads a zeroed row as nulls
                raise
    except sqlite3.DatabaseError as error:
        damaged = getattr(error, "sqlite_errorname", _DAMAGE[0]).startswith(_DAMAGE)
        kind = DamagedCacheError if damaged else LessonnetError
        raise kind(f"cannot use the index {path}: {error}") from error


def _entry(row: Sequence[Any]) -> IndexedLesson:
    values: tuple[Any, ...] = (row[0], Ref(row[1]), *row[2:-1], bool(row[-1]))
    return IndexedLesson(*values)


def _pattern(word: str) -> str:
    """A word matches all that start with it, but for a letter or two, which would be most words."""
    return f'"{word}"' if len(word) < 3 and word.isascii() else f'"{word}"*'


def _starting(prefix: str) -> tuple[str, str]:
    return prefix, prefix + chr(0x10FFFF)


def _filters(agent: str | None, category: str | None) -> tuple[str, list[str]]:
    where, values = _LISTED, []
    if agent:
        where += " AND agent = ?"
        values.append(agent.lower())
    if category:
        where += " AND category || '/' BETWEEN ? AND ?"
        values += _starting(category.lower().strip("/") + "/")
    return where, values
