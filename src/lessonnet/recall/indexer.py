"""Bringing the recall index up to date, by reading only the files that changed."""

import json
import os
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import locked
from lessonnet.matching.profiles import profile_of
from lessonnet.matching.similarity import Profile
from lessonnet.matching.stems import Stemmer
from lessonnet.matching.words import EVERYDAY_WORDS, synonyms
from lessonnet.protocol.names import Ref
from lessonnet.recall.entries import Entry, read_entry
from lessonnet.recall.search import pack, unpack, weights_of
from lessonnet.recall.standing import index_file, standings
from lessonnet.recall.store import UNDER_TEST, Stamps, Store, signature, stamps_of, stamps_under
from lessonnet.recall.triggers import triggers_of
from lessonnet.workspace.ledger.tally import TALLY_FILE
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import Settings, load_settings

BATCH = 1000
"""Files to a transaction, so that a hook which its host cuts short still gets somewhere."""

_TABLES = """
BEGIN;
CREATE TABLE state (state);
CREATE TABLE files (file BLOB PRIMARY KEY, stamp, lesson, problem) WITHOUT ROWID;
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY, path, network, ref, revision TEXT, adopted, claim, written,
    roles, tasks, withhold, confidence, confirmed, harm, rule, probation
);
CREATE INDEX lessons_by_revision ON lessons (revision);
CREATE TABLE details (id INTEGER PRIMARY KEY, weights, profile);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector);
CREATE TABLE triggers (key TEXT, lesson INTEGER, literal, regex);
CREATE INDEX triggers_by_key ON triggers (key, lesson, literal, regex);
CREATE INDEX triggers_by_lesson ON triggers (lesson);
CREATE VIRTUAL TABLE texts USING fts5 (head, rest, content = '', tokenize = "ascii tokenchars '~'");
CREATE TABLE terms (term TEXT PRIMARY KEY, spread, subjects, lessons) WITHOUT ROWID;
CREATE TABLE vocabulary (term TEXT PRIMARY KEY, senses, everyday) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""


def refresh(db: sqlite3.Connection, store: Store) -> dict[str, Any]:
    """Each file's stamp is taken before it is read, so an edit in between is seen next time."""
    with locked(store.path.with_name(f"{store.path.name}.lock")), closing(Stemmer()) as stemmer:
        if db.execute("PRAGMA user_version").fetchone() == (0,):
            db.executescript(_TABLES)
        watched = stamps_of([str(store.root / SETTINGS_FILE)])
        networks = load_settings(store.root, agent=store.agent, lessons=store.lessons)
        settings = networks[0]
        evidence = [str(settings.local / TALLY_FILE), *(str(index_file(it)) for it in networks)]
        watched |= stamps_of(evidence)
        stamps = stamps_under(str(settings.lessons))
        _Update(db, settings, stemmer, store.under_test).apply(stamps)
        with db:
            # A benchmark must get the same text each time, whatever is learned meanwhile.
            weighed = store.under_test or _weigh(db, networks)
            state = {
                "budget": settings.recall.budget,
                "role": settings.recall.role or "",
                "task_type": settings.recall.task_type or "",
                "semantic": _model_folder(settings),
                "hooks": {
                    k: v for k, v in settings.hooks._asdict().items() if v and k != "check_timeout"
                },
                "agent": settings.agent,
                "root": str(store.root),
                "lessons": str(settings.lessons),
                "size": db.execute("SELECT count(*) FROM lessons").fetchone()[0],
                "watched": [str(store.root / SETTINGS_FILE), *evidence],
                "signature": signature(stamps | watched) if weighed else "",
            }
            db.execute("DELETE FROM state")
            db.execute("INSERT INTO state VALUES (?)", [json.dumps(state)])
        return state


def _model_folder(settings: Settings) -> str:
    folder = settings.recall.semantic
    return str(settings.root / Path(folder).expanduser()) if folder else ""


def _weigh(db: sqlite3.Connection, networks: list[Settings]) -> bool:
    query = "SELECT id, network, ref, revision, claim, adopted, written FROM lessons"
    try:
        with standings(networks) as known:
            rows = [
                (it.confidence, it.harm, max(it.confirmed, written), lesson)
                for lesson, network, ref, revision, claim, adopted, written in db.execute(query)
                for it in [known.of(network, Ref(ref), revision, claim, adopted)]
            ]
    except LessonnetError:
        return False  # a network's index is busy or damaged, so the last standings serve for now
    db.executemany(
        "UPDATE lessons SET (confidence, harm, confirmed) = (?1, ?2, ?3) "
        "WHERE id = ?4 AND (confidence, harm, confirmed) IS NOT (?1, ?2, ?3)",
        rows,
    )
    return True


class _Update:
    def __init__(
        self, db: sqlite3.Connection, settings: Settings, stemmer: Stemmer, under_test: bool
    ) -> None:
        self._under_test = under_test
        self._db, self._settings, self._stemmer = db, settings, stemmer
        self._senses: dict[str, list[str]] = defaultdict(list)
        for number, group in enumerate(synonyms()):
            for term in set(stemmer.stems(group)):
                self._senses[term].append(f"~{number}")
        self._spread: Counter[str] = Counter()
        """In hundredths of a lesson: a word that is only in the body counts for part of one."""
        self._subjects: Counter[str] = Counter()
        self._lessons: Counter[str] = Counter()

    def apply(self, stamps: Stamps) -> None:
        db, settings = self._db, self._settings
        # What an entry depends on beside its file.
        terms = (
            settings.root,
            settings.agent,
            settings.recall.withhold,
            _model_folder(settings),
        )
        wanted = {os.fsencode(file): ascii((stamp, terms)) for file, stamp in stamps.items()}
        known = dict(db.execute("SELECT file, stamp FROM files"))
        changed = sorted(file for file in {*wanted, *known} if wanted.get(file) != known.get(file))
        for start in range(0, len(changed), BATCH):
            with db:
                for file in changed[start : start + BATCH]:
                    self._forget(file)
                    if file in wanted:
                        self._read(file, wanted[file], stamps[os.fsdecode(file)][0] / 1e9)
                self._flush()

    def _read(self, name: bytes, stamp: str, written: float) -> None:
        file, lesson, problem = Path(os.fsdecode(name)), None, None
        try:
            if entry := read_entry(file, self._settings):
                lesson = self._add(file, entry, written)
        except FormatError as error:
            problem = str(error)
        self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (name, stamp, lesson, problem))

    def _add(self, file: Path, entry: Entry, written: float) -> int | None:
        db, lesson, settings = self._db, entry.lesson, self._settings
        path = settings.relative(file) if file.is_relative_to(settings.root) else str(file)
        if self._under_test:  # the folder's own name differs in each run, which would be noise
            path = f"${UNDER_TEST}/{file.relative_to(settings.lessons).as_posix()}"
        scopes = (f",{','.join(it)}," if it else "" for it in (lesson.roles, lesson.task_types))
        row = db.execute(
            f"INSERT INTO lessons VALUES (NULL{', ?' * 15})",
            (
                *(path, entry.network, entry.ref, lesson.revision, entry.adopted, entry.claim),
                *(written, *scopes, entry.withhold, entry.claim, written, None),
                entry.rule,
                entry.probation,
            ),
        ).lastrowid
        weights = weights_of(lesson, entry.ref.file[:-3], self._stemmer, self._senses)
        profile = profile_of(lesson)
        details = pack(weights), json.dumps(profile.to_json())
        db.execute("INSERT INTO details VALUES (?, ?, ?)", (row, *details))
        db.execute(
            "INSERT INTO texts (rowid, head, rest) VALUES (?, ?, ?)", (row, *_texts(weights))
        )
        db.executemany(
            "INSERT INTO triggers VALUES (?, ?, ?, ?)",
            [(key, row, literal, regex) for key, literal, regex in triggers_of(lesson)],
        )
        self._count(weights, profile, 1)
        if folder := _model_folder(settings):
            from lessonnet.recall.semantic import embed

            gist = f"{lesson.title}. {lesson.rule} {lesson.section('context')}"
            db.execute("INSERT INTO vectors VALUES (?, ?)", (row, embed(folder, gist)))
        return row

    def _forget(self, file: bytes) -> None:
        db = self._db
        for row, stored, profile in db.execute(
            "SELECT id, weights, profile FROM files JOIN details ON id = lesson WHERE file = ?",
            [file],
        ).fetchall():
            self._count(weights := unpack(stored), Profile.from_json(json.loads(profile)), -1)
            db.execute(
                "INSERT INTO texts (texts, rowid, head, rest) VALUES ('delete', ?, ?, ?)",
                (row, *_texts(weights)),
            )
            for table in ("lessons", "details", "vectors"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", [row])
            db.execute("DELETE FROM triggers WHERE lesson = ?", [row])
        db.execute("DELETE FROM files WHERE file = ?", [file])

    def _count(self, weights: dict[str, float], profile: Profile, sign: int) -> None:
        for term, weight in weights.items():
            if " " not in term:
                self._lessons[term] += sign
                self._spread[term] += sign * max(1, min(100, round(200 * weight)))
        for term in profile.subject:
            self._subjects[term] += sign

    def _flush(self) -> None:
        self._db.executemany(
            "INSERT INTO terms VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
            "SET spread = spread + ?2, subjects = subjects + ?3, lessons = lessons + ?4",
            [
                (it, self._spread[it], self._subjects[it], self._lessons[it])
                for it in {*self._spread, *self._subjects}
            ],
        )
        self._spread.clear()
        self._subjects.clear()
        self._lessons.clear()
        everyday = set(self._stemmer.stems(EVERYDAY_WORDS.split()))
        self._db.executemany(
            "INSERT OR IGNORE INTO vocabulary VALUES (?, ?, ?)",
            [
                (it, " ".join(self._senses.get(it, ())), it in everyday)
                for it in {*self._senses, *everyday}
            ],
        )


def _texts(weights: dict[str, float]) -> tuple[str, str]:
    """The terms that say what a lesson is about, and the rest."""
    terms = [term for term in weights if " " not in term]
    return (
        " ".join(term for term in terms if weights[term] >= 0.3),
        " ".join(term for term in terms if weights[term] < 0.3),
    )
