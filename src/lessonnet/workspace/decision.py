"""Why something was or was not done to a lesson."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decision:
    ref: str
    reasons: list[str]
