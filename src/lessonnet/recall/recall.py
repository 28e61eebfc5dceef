"""Answering a query: finding its hits, and going on to choose lessons only if there may be any.

Most tool calls match nothing, and for those this is all that the hook loads.
"""

import os
from typing import TYPE_CHECKING

from lessonnet.errors import DamagedCacheError
from lessonnet.recall.firing import find_hits
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.index.reader import RecallIndex
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query
from lessonnet.recall.runs import Run

if TYPE_CHECKING:
    from lessonnet.recall.choice import Choice


def recall(location: IndexLocation, query: Query, session: str | None) -> "list[Choice]":
    """Return the lessons that refuse the query's call or else those to show, best first.

    With no session, in a benchmark or in a read-only workspace, nothing is withheld or recorded.
    """
    try:
        return _recall_once(location, query, session)
    except DamagedCacheError:  # the index has been deleted, so this builds it again
        return _recall_once(location, query, session)


def run_of(location: IndexLocation, session: str | None) -> Run | None:
    """Return a session's run, unless it has no name or there is nowhere to keep its journal."""
    if not session or location.folder is None:
        return None
    return Run(location.root, session, location.folder)


def completed(query: Query, index: RecallIndex, run: Run | None) -> Query:
    """Return a query with what the environment, the settings and the run so far add to it."""
    settings = index.state.recall
    query = query._replace(
        role=query.role or os.environ.get("LESSONNET_ROLE") or settings.role,
        task_type=query.task_type or os.environ.get("LESSONNET_TASK_TYPE") or settings.task_type,
    )
    if {"repos", "paths"}.isdisjoint(index.state.scopes):
        return query
    from lessonnet.recall.place import Place

    root = index.root
    files = [*query.reads, *(edit.path for edit in query.edits if edit.path)]
    place = Place(root, query.cwd or root, files, query.command or query.finished_command)
    if run and "paths" in index.state.scopes:
        place.touched_earlier = run.files_touched()
    return query._replace(place=place)


def _recall_once(location: IndexLocation, query: Query, session: str | None) -> "list[Choice]":
    run = run_of(location, session)
    # Looking at every file takes too long to do before every tool call.
    is_prompt = bool(query.text) and not query.failed
    is_first_event = run is None or not run.has_begun()
    with fresh_index(location, check_each_file=is_prompt or is_first_event) as index:
        if run and is_first_event and not is_prompt:
            run.add_note({"began": True})
        query = completed(query, index, run)
        if run and query.place and "paths" in index.state.scopes:
            run.note_touched(set(query.place.files) - set(query.place.touched_earlier))
        hits = find_hits(index, query)
        if not hits and not query.text:
            return []
        from lessonnet.recall.showing import show

        return show(location, index, query, hits, run)
