"""`_meta/retired.json`: the lessons that an agent has taken back, and why."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from lessonnet.errors import FormatError
from lessonnet.protocol.fields import format_time
from lessonnet.protocol.names import META, Ref
from lessonnet.protocol.schemas import check_schema, dump_stored, load_stored

RETIRED_FILE = f"{META}/retired.json"

RetirementReason = Literal["deleted", "deprecated", "unshared", "renamed"]


@dataclass(frozen=True)
class Tombstone:
    """What is left of a retired lesson, so that its adopters can learn why it went."""

    reason: RetirementReason
    revision: str
    """The last revision that was published."""
    created: str
    """When the lesson was first published."""
    retired: str
    """When it was taken back."""
    renamed_to: Ref | None = None

    def __str__(self) -> str:
        return f"renamed to {self.renamed_to}" if self.renamed_to else self.reason


def parse_tombstones(data: bytes, agent: str) -> dict[Ref, Tombstone]:
    """Return an agent's tombstones by ref, refusing a file that names another agent's lesson."""
    stored = load_stored(data)
    check_schema("retired", stored)
    tombstones = {}
    for name, entry in stored["retired"].items():
        ref = _own_ref(name, agent)
        renamed_to = entry.get("renamed_to")
        tombstones[ref] = Tombstone(
            reason=entry["reason"],
            revision=entry["revision"],
            created=_in_utc(entry["created"]),
            retired=_in_utc(entry["retired"]),
            renamed_to=_own_ref(renamed_to, agent) if renamed_to else None,
        )
    return tombstones


def dump_tombstones(tombstones: Mapping[Ref, Tombstone]) -> str:
    return dump_stored({"retired": {ref: asdict(tombstones[ref]) for ref in sorted(tombstones)}})


def _own_ref(text: str, agent: str) -> Ref:
    ref = Ref.parse(text)
    if ref.agent != agent:
        raise FormatError(f"names {ref}, which is not one of {agent}'s lessons")
    return ref


def _in_utc(time: str) -> str:
    try:
        return format_time(datetime.fromisoformat(time))
    except ValueError:
        raise FormatError(f"holds {time}, which is not a time") from None
