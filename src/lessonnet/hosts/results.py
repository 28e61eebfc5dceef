"""What `install`, `uninstall` and `doctor` report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Installation:
    host: str
    changed: list[str]
    """The files that were changed."""
    notes: list[str]


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    state: Literal["ok", "off", "broken"]
    detail: str
    remedy: str = ""
