"""Scopes: the keys with which a lesson limits itself to some runs."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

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
        limits: Callable[["Lesson"], Sequence[str]],
        allows: Callable[[Sequence[str], Query], bool],
    ) -> None:
        self.limits = limits
        self.allows = allows


def _allows_role(roles: Sequence[str], query: Query) -> bool:
    return _is_unknown_or_among(query.role, roles)


def _allows_task_type(task_types: Sequence[str], query: Query) -> bool:
    return _is_unknown_or_among(query.task_type, task_types)


def _is_unknown_or_among(name: str | None, labels: Sequence[str]) -> bool:
    return label(name or "") in ("", *labels)


SCOPES = {
    "role": Scope(attrgetter("roles"), _allows_role),
    "task_type": Scope(attrgetter("task_types"), _allows_task_type),
}


def scopes_of(lesson: "Lesson") -> dict[str, Sequence[str]]:
    """Return a lesson's limits, by the name of each scope in which it has any."""
    limits = {name: scope.limits(lesson) for name, scope in SCOPES.items()}
    return {name: values for name, values in limits.items() if values}


def is_in_scope(query: Query, scopes: Mapping[str, Sequence[str]]) -> bool:
    """Tell whether a query is within all of a lesson's limits."""
    return all(SCOPES[name].allows(limits, query) for name, limits in scopes.items())
