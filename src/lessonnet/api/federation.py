"""Making one result of those from several networks."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from lessonnet.protocol.names import Ref

_T = TypeVar("_T")


def qualify_refs(result: _T, network: str) -> _T:
    """Return `result` with each ref in it written as `network:ref`.

    That keeps equal names in two networks apart.
    """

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


def combine(results: Sequence[_T]) -> _T:
    """Merge one or more results of the same type into one.

    Lists and mappings are joined, counts are added, and dataclasses are merged field by field.
    Of any other values, the first that is set wins.
    """
    return cast(_T, _combine(results))


def _combine(values: Sequence[Any]) -> Any:
    first = values[0]
    if len(values) == 1:
        return first
    if isinstance(first, list):
        items = []
        for value in values:
            items.extend(value)
        return items
    if isinstance(first, dict):
        mapping = {}
        for value in values:
            mapping.update(value)
        return mapping
    if is_dataclass(first) and not isinstance(first, type):
        parts = {}
        for field in fields(first):
            parts[field.name] = _combine([getattr(value, field.name) for value in values])
        return replace(first, **parts)
    if type(first) is int:  # a bool is an int too, but no count
        return sum(values)
    return next((value for value in values if value), first)
