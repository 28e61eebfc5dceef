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
    reason: RetirementReason
    revision: str
    """The last revision that was published."""
    created: str
    retired: str
    renamed_to: Ref | None = None

    def __str__(self) -> str:
        return f"renamed to {self.renamed_to}" if self.renamed_to else self.reason


def parse_tombstones(data: bytes, agent: str) -> dict[Ref, Tombstone]:
    stored = load_stored(data)
    check_schema("retired", stored)

    def own(text: str) -> Ref:
        if (ref := Ref.parse(text)).agent != agent:
            raise FormatError(f"names {ref}, which is not one of {agent}'s lessons")
        return ref

    return {
        own(ref): Tombstone(
            reason=entry["reason"],
            revision=entry["revision"],
            created=_in_utc(entry["created"]),
            retired=_in_utc(entry["retired"]),
            renamed_to=own(entry["renamed_to"]) if entry.get("renamed_to") else None,
        )
        for ref, entry in stored["retired"].items()
    }


def dump_tombstones(tombstones: Mapping[Ref, Tombstone]) -> str:
    return dump_stored({"retired": {ref: asdict(tombstones[ref]) for ref in sorted(tombstones)}})


def _in_utc(time: str) -> str:
    try:
        return format_time(datetime.fromisoformat(time))
    except ValueError:
        raise FormatError(f"holds {time}, which is not a time") from None
