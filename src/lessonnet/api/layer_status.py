"""Saying which of a layer's lessons apply in a folder, by the index that the hook reads."""

import json
import os
from contextlib import suppress
from pathlib import Path

from lessonnet.errors import DamagedCacheError, LessonnetError
from lessonnet.recall.freshness import fresh_index, warm_index
from lessonnet.recall.index.reader import LessonRow
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.place import Place
from lessonnet.recall.query import Query
from lessonnet.recall.scopes import scope_that_excludes
from lessonnet.workspace.layers import PROJECT, Layer
from lessonnet.workspace.projects import agent_named_in
from lessonnet.workspace.results import Skip
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.status import AppliedLesson, LayerStatus


def layer_status(layer: Layer, folder: Path) -> LayerStatus:
    """Return what a layer gives in a folder. One that cannot be read gives nothing, and says so."""
    location = IndexLocation(layer.root, kind=layer.kind)
    try:
        with suppress(DamagedCacheError):  # it has been deleted, and is built again below
            warm_index(location)
        with fresh_index(location) as index:
            active = index.harmless()
            left_out = [Skip(row.path, row.harm or "") for row in index.harmful()]
            for file, problem in sorted(index.unreadable_files().items()):
                path = Path(os.path.relpath(file, layer.root)).as_posix()
                left_out.append(Skip(path, problem))
    except LessonnetError as error:
        active = []
        left_out = [Skip(SETTINGS_FILE, str(error), error=True)]

    query = Query(place=Place(folder, folder, files=(), command=""))
    here = [row for row in active if _is_for_repository(row, query)]
    return LayerStatus(
        kind=layer.kind,
        root=str(layer.root),
        lessons=[AppliedLesson(row.path, row.rule) for row in here],
        other_repos=len(active) - len(here),
        left_out=left_out,
        unclaimed_agent=agent_named_in(layer.root) if layer.kind == PROJECT else None,
    )


def _is_for_repository(lesson: LessonRow, query: Query) -> bool:
    """Apply only `repos`: a session in this folder may yet come within any other scope."""
    repos = json.loads(lesson.scopes or "{}").get("repos")
    return not repos or scope_that_excludes(query, {"repos": repos}) is None
