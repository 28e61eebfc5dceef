"""Running the model over new lessons.

Indexing a lesson only stores its passages, because that may happen before a tool call, when there
is no time to load a model. Until it has an embedding, a lesson is found by its words.
"""

import time
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from lessonnet.errors import LessonnetError
from lessonnet.files import LOCK_WAIT_SECONDS, locked
from lessonnet.matching.embeddings import load_embedder
from lessonnet.recall.index.embeddings import any_waiting, embed_batch
from lessonnet.recall.location import IndexLocation

if TYPE_CHECKING:
    from sqlite3 import Connection

_SECONDS_TO_SPARE = 1
"""The last batch and the search itself must fit before a deadline too."""


def embed_new_lessons(db: "Connection", location: IndexLocation, model_folder: str) -> None:
    """Embed the lessons that wait for it. Those left at the deadline go to the background."""
    if not any_waiting(db):
        return
    file, deadline = location.index_file, location.deadline
    patience = LOCK_WAIT_SECONDS if deadline is None else 0
    lock = locked(file.with_name(f"{file.name}.model.lock"), patience) if file else nullcontext()
    # Another process is at work on them, or the model will not load, which text search reports.
    with suppress(LessonnetError):
        with lock:
            embedder = load_embedder(model_folder)
            while any_waiting(db) and _has_time(deadline):
                embed_batch(db, embedder)
        if file and deadline and any_waiting(db):
            from lessonnet.processes import start_in_background

            start_in_background("lessonnet.recall.background", cwd=location.root)


def _has_time(deadline: float | None) -> bool:
    return deadline is None or time.monotonic() + _SECONDS_TO_SPARE < deadline
