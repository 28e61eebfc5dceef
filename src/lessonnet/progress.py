"""The callback through which slow work reports how far it has come."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with what is being done, how much of it is done, and the total where that is known."""


def no_progress(activity: str, done: int, total: int | None) -> None:
    """Report nothing. This is the default, for when nobody is watching."""
