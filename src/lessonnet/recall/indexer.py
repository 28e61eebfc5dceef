"""Bringing the recall index up to date, by reading only the files that changed."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import locked
from lessonnet.matching.bm25 import feature_weights
from lessonnet.matching.embeddings import model_folder
from lessonnet.matching.porter import PorterStemmer
from lessonnet.matching.profiles import profile_of
from lessonnet.matching.words import EVERYDAY_WORDS
from lessonnet.processes import start_in_background
from lessonnet.protocol.lesson import Lesson
from lessonnet.recall.active_lessons import ActiveLesson, read_active_lesson
from lessonnet.recall.assessment import evidence_files, open_assessor
from lessonnet.recall.index.reader import IndexState, read_state
from lessonnet.recall.index.writer import NewLesson, RecallIndexWriter
from lessonnet.recall.location import BENCHMARK_LESSONS, IndexLocation
from lessonnet.recall.projects import project_settings, require_screened
from lessonnet.recall.scopes import scopes_of
from lessonnet.recall.stamps import Stamps, list_folders, signature, stamp_files, stamp_lessons
from lessonnet.workspace.allowed import allowed_file, allowed_revisions
from lessonnet.workspace.layers import PROJECT, personal_root
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import Settings, load_settings

if TYPE_CHECKING:
    from sqlite3 import Connection

FILES_PER_TRANSACTION = 250
"""Few enough that the hook can soon read what a process in the background has indexed."""
_MAX_EXAMPLES_EMBEDDED = 20


def update_index(db: "Connection", location: IndexLocation) -> IndexState:
    """Read what has changed into the index, and return its new state.

    If the location has a deadline, the index may be left partial, for the background to finish.
    """
    file = location.index_file
    if file is None:
        return _update(db, location, deadline=None)
    lock_file = file.with_name(f"{file.name}.lock")
    if location.deadline is None:
        with locked(lock_file):
            return _update(db, location, deadline=None)

    state = read_state(db)
    was_partial = state is not None and state.is_partial
    seconds_left = 0 if was_partial else max(0, location.deadline - time.monotonic())
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(lock_file, seconds_left))
        except LessonnetError:  # another process is indexing, so what it has done must serve
            if state := read_state(db):
                return state
            raise
        state = _update(db, location, location.deadline)
    if state.is_partial:
        start_in_background("lessonnet.recall.background", cwd=location.root)
    return state


def _update(db: "Connection", location: IndexLocation, deadline: float | None) -> IndexState:
    """Each file is stamped before it is read, so an edit in between is seen the next time."""
    writer = RecallIndexWriter(db)
    watched_files = _settings_files(location)
    watched_stamps = stamp_files(watched_files)
    is_project = location.kind == PROJECT
    networks = _load_networks(location)
    settings = networks[0]
    evidence = [] if is_project else evidence_files(networks)
    watched_stamps |= stamp_files(evidence)
    folders = list_folders(str(settings.lessons))
    folder_stamps = stamp_files(folders)
    lesson_stamps = stamp_lessons(str(settings.lessons))

    def save_state(*, is_partial: bool) -> IndexState:
        # A benchmark must get the same text each time, whatever is learned meanwhile.
        is_assessed = (
            is_project
            or location.in_benchmark
            or _assess_lessons(writer, networks, new_only=is_partial)
        )
        is_current = is_assessed and not is_partial
        state = IndexState(
            root=str(location.root),
            lessons_folder=str(settings.lessons),
            agent=settings.agent,
            recall=settings.recall._replace(semantic=_model_folder(settings)),
            hooks=settings.hooks,
            size=writer.count_lessons(),
            watched_files=[*watched_files, *evidence],
            signature=signature(lesson_stamps | watched_stamps) if is_current else "",
            folders=folders,
            quick_signature=signature(folder_stamps | watched_stamps) if is_current else "",
            trigger_kinds=writer.trigger_kinds(),
            scopes=writer.scope_names(),
            is_partial=is_partial,
        )
        writer.set_state(state)
        return state

    with closing(PorterStemmer()) as stemmer:
        indexer = _FileIndexer(writer, networks, stemmer, location, lesson_stamps)
        while True:
            with writer.transaction():
                indexer.index_batch(deadline)
                state = save_state(is_partial=bool(indexer.pending))
            if not state.is_partial or _has_passed(deadline):
                return state


def _settings_files(location: IndexLocation) -> list[str]:
    files = [location.root / SETTINGS_FILE]
    if location.kind == PROJECT:
        files += [personal_root() / SETTINGS_FILE, allowed_file(personal_root())]
    return list(map(str, files))


def _load_networks(location: IndexLocation) -> list[Settings]:
    if location.kind != PROJECT:
        return load_settings(location.root, agent=location.agent, lessons=location.lessons)
    person = load_settings(personal_root())[0]
    person = replace(person, recall=person.recall._replace(semantic=_model_folder(person)))
    return [project_settings(location.root, person)]


def _has_passed(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def _assess_lessons(
    writer: RecallIndexWriter, networks: Sequence[Settings], *, new_only: bool
) -> bool:
    """Weigh the evidence on all lessons or on the last batch, and say if that could be done."""
    try:
        with open_assessor(networks) as assessor:
            assessments = [
                assessor.assess(claim)
                for claim in writer.claims(FILES_PER_TRANSACTION if new_only else None)
            ]
    except LessonnetError:
        return False  # a network's index is busy or damaged, so the last figures serve for now
    writer.set_assessments(assessments)
    return True


def _model_folder(settings: Settings) -> str | None:
    if not settings.recall.semantic:
        return None
    return str(model_folder(settings.recall.semantic, settings.root))


class _FileIndexer:
    """Reads the files under lessons/ into the index."""

    def __init__(
        self,
        writer: RecallIndexWriter,
        networks: Sequence[Settings],
        stemmer: PorterStemmer,
        location: IndexLocation,
        stamps: Stamps,
    ) -> None:
        self._writer = writer
        self._settings = settings = networks[0]
        self._trusted = {network.network_name: network.policy.trusted for network in networks}
        self._stemmer = stemmer
        self._in_benchmark = location.in_benchmark
        self._model_folder = _model_folder(settings)
        self._stamps = stamps
        self._allowed = allowed_revisions(personal_root()) if location.kind == PROJECT else None
        """For a project, the revisions that need not pass the screen."""
        # A lesson's rows depend on these as well as on its file.
        context = (
            settings.root,
            settings.agent,
            settings.recall.withhold,
            self._model_folder,
            self._trusted,
            len(self._allowed or ()),
        )
        self._wanted = {
            os.fsencode(file): ascii((stamp, context)) for file, stamp in stamps.items()
        }
        known = writer.file_stamps()
        changed = (
            file for file in {*self._wanted, *known} if self._wanted.get(file) != known.get(file)
        )
        # What is gone goes first, so that a partial index has no lesson that was taken away.
        self.pending = sorted(changed, key=lambda file: (file in self._wanted, file), reverse=True)
        """The files that are new, changed or gone. The last is indexed next."""

    def index_batch(self, deadline: float | None) -> None:
        """Index the next of the pending files, inside the caller's transaction."""
        if self.pending:
            self._writer.add_everyday_terms(self._stemmer.stems(EVERYDAY_WORDS.split()))
        for _ in range(min(FILES_PER_TRANSACTION, len(self.pending))):
            file = self.pending.pop()
            self._writer.remove_file(file)
            if file in self._wanted:
                mtime_ns, _, _ = self._stamps[os.fsdecode(file)]
                self._add_file(file, self._wanted[file], written=mtime_ns / 1e9)
            if _has_passed(deadline):
                return

    def _add_file(self, file: bytes, stamp: str, written: float) -> None:
        path = Path(os.fsdecode(file))
        try:
            active = read_active_lesson(path, self._settings, self._trusted)
            if active and self._allowed is not None:
                require_screened(active.lesson, self._allowed)
            lesson = self._new_lesson(path, active, written) if active else None
        except FormatError as error:
            self._writer.add_file(file, stamp, problem=str(error))
        else:
            self._writer.add_file(file, stamp, lesson)

    def _new_lesson(self, file: Path, active: ActiveLesson, written: float) -> NewLesson:
        lesson = active.lesson
        name = active.ref.file.removesuffix(".md")
        return NewLesson(
            path=self._path_to_show(file),
            network=active.network,
            ref=active.ref,
            revision=lesson.revision,
            rule=active.rule,
            adopted=active.adopted,
            probation=active.on_probation,
            scopes=scopes_of(lesson),
            action=active.action,
            searchable=active.searchable,
            withhold=active.withhold,
            claim=active.claim,
            written=written,
            weights=feature_weights(lesson, name, self._stemmer),
            has_examples=bool(lesson.examples),
            profile=profile_of(lesson),
            triggers=active.triggers(),
            passages=_passages(lesson) if self._model_folder else (),
        )

    def _path_to_show(self, file: Path) -> str:
        if self._in_benchmark:  # the folder's own name differs in each run, which would be noise
            return f"${BENCHMARK_LESSONS}/{file.relative_to(self._settings.lessons).as_posix()}"
        if file.is_relative_to(self._settings.root):
            return self._settings.relative(file)
        return str(file)


def _passages(lesson: Lesson) -> list[str]:
    """Return the texts that say when a lesson applies."""
    gist = f"{lesson.title}. {lesson.rule} {lesson.section('context')}"
    signs = (", ".join(lesson.keywords), lesson.section("detection"))
    return [gist, *filter(None, signs), *lesson.examples[:_MAX_EXAMPLES_EMBEDDED]]
