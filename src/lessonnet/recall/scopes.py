"""Scopes: the keys with which a lesson limits itself to some runs."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from lessonnet.protocol.labels import label
from lessonnet.recall.query import Query

if TYPE_CHECKING:
    from lessonnet.protocol.lesson import Lesson


class Scope:
    """One way in which a lesson can be limited.

    `limits` reads what a lesson is limited to, which is nothing if it applies everywhere. `allows`
    tells whether a query is within those limits.
    """

    def __init__(
        self,
        limits: Callable[["Lesson"], Sequence[Any]],
        allows: Callable[[Sequence[Any], Query], bool],
    ) -> None:
        self.limits = limits
        self.allows = allows


def _allows_role(roles: Sequence[str], query: Query) -> bool:
    return _is_unknown_or_among(query.role, roles)


def _allows_task_type(task_types: Sequence[str], query: Query) -> bool:
    return _is_unknown_or_among(query.task_type, task_types)


def _is_unknown_or_among(name: str | None, labels: Sequence[str]) -> bool:
    return label(name or "") in ("", *labels)


def _repo_names(lesson: "Lesson") -> list[str]:
    from lessonnet.matching.repos import repo_name

    return [repo_name(written) for written in lesson.repos]


def _allows_repo(patterns: Sequence[str], query: Query) -> bool:
    from lessonnet.matching.repos import names_repo

    remotes = query.place.repos if query.place else []
    return any(names_repo(pattern, remote) for pattern in patterns for remote in remotes)


def _globs(lesson: "Lesson") -> Sequence[Any]:
    from lessonnet.matching.globs import compile_globs

    return compile_globs(lesson.paths) if lesson.paths else ()


def _allows_paths(stored: Sequence[Any], query: Query) -> bool:
    """Tell whether the session works in the globs' folders, or has touched one of their files."""
    from lessonnet.matching.globs import Glob, covers_folder, matching_glob

    if query.place is None:
        return False
    globs = list(map(Glob._make, stored))
    if any(covers_folder(globs, folder) for folder in query.place.folders):
        return True
    return any(matching_glob(globs, file) for file in query.place.all_files)


SCOPES = {
    "role": Scope(attrgetter("roles"), _allows_role),
    "task_type": Scope(attrgetter("task_types"), _allows_task_type),
    "repos": Scope(_repo_names, _allows_repo),
    "paths": Scope(_globs, _allows_paths),
}


def scopes_of(lesson: "Lesson") -> dict[str, Sequence[Any]]:
    """Return a lesson's limits, by the name of each scope in which it has any."""
    limits = {name: scope.limits(lesson) for name, scope in SCOPES.items()}
    return {name: values for name, values in limits.items() if values}


def scope_that_excludes(query: Query, scopes: Mapping[str, Sequence[Any]]) -> str | None:
    """Return the first of a lesson's scopes that a query is outside, if there is one."""
    for name, limits in scopes.items():
        if not SCOPES[name].allows(limits, query):
            return name
    return None
