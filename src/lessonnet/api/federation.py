"""Making one result of those from several networks."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from lessonnet.protocol.names import Ref
from lessonnet.workspace.publish.survey import ROUTED_ELSEWHERE
from lessonnet.workspace.results import Skip

_T = TypeVar("_T")


def qualified(result: _T, network: str) -> _T:
    """`result` with each ref as `network:ref`, so that equal names in two networks stay apart."""

    def visit(value: Any) -> Any:
        if isinstance(value, Ref):
            return f"{network}:{value}"
        if isinstance(value, list):
            return [visit(item) for item in value]
        if isinstance(value, dict):
            return {visit(key): visit(item) for key, item in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            parts = {field.name: visit(getattr(value, field.name)) for field in fields(value)}
            return replace(value, **parts)
        return value

    return cast(_T, visit(result))


def combined(results: Sequence[_T]) -> _T:
    """Lists and mappings are joined and counts added. Of all else, the first that is set stands."""
    values: Sequence[Any] = results
    first = values[0]
    if len(values) == 1:
        total = first
    elif isinstance(first, list):
        total = [item for value in values for item in value]
    elif isinstance(first, dict):
        total = {key: item for value in values for key, item in value.items()}
    elif is_dataclass(first) and not isinstance(first, type):
        parts = {f.name: combined([getattr(it, f.name) for it in values]) for f in fields(first)}
        total = replace(first, **parts)
    else:
        total = sum(values) if type(first) is int else next(filter(None, values), first)
    return cast(_T, total)


def skipped_anywhere(skips: Sequence[Sequence[Skip]]) -> list[Skip]:
    """Of the networks that were published to. To be for only some of them is not to be skipped."""
    everywhere = set.intersection(*map(set, skips)) if skips else set()
    kept = {
        skip: None
        for some in skips
        for skip in some
        if skip.reason != ROUTED_ELSEWHERE or skip in everywhere
    }
    return sorted(kept, key=lambda skip: skip.path)
