"""`_meta/records/<replica>.json`: what one machine of an agent adopted, and how it went."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from lessonnet.protocol.names import META, Ref
from lessonnet.protocol.schemas import check_schema, dump_stored, load_stored

RECORDS = f"{META}/records/"
RECORD_FILE = re.compile(rf"{RECORDS}[^/.][^/]*\.json")
MAX_NOTES = 3
MAX_NOTE_CHARACTERS = 280
COUNTS = ("helped", "harmed", "shown", "shown_successes", "withheld", "withheld_successes")

Stance = Literal["adopted", "automatic", "released", "dropped"]


@dataclass(frozen=True, slots=True)
class Note:
    verdict: Literal["helped", "harmed"]
    text: str


@dataclass(frozen=True, slots=True)
class Vote:
    """What a ledger says of one revision. Counts only ever rise; the latest stance stands."""

    ref: Ref
    revision: str
    stance: Stance | None = None
    since: str = ""
    helped: int = 0
    harmed: int = 0
    shown: int = 0
    shown_successes: int = 0
    withheld: int = 0
    withheld_successes: int = 0
    notes: tuple[Note, ...] = ()

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            Ref(stored["ref"]),
            stored["revision"],
            stored.get("stance"),
            stored.get("since", ""),
            notes=tuple(Note(note["verdict"], note["text"]) for note in stored.get("notes", ())),
            **{count: int(stored.get(count, 0)) for count in COUNTS},
        )

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value}

    @property
    def holds(self) -> bool:
        return self.stance in ("adopted", "automatic")

    def __add__(self, other: "Vote") -> "Vote":
        """The sum of two accounts of different events."""
        counts = {count: getattr(self, count) + getattr(other, count) for count in COUNTS}
        return replace(self._later(other), notes=(self.notes + other.notes)[-MAX_NOTES:], **counts)

    def __or__(self, other: "Vote") -> "Vote":
        """The union of two accounts of the same events, either of which may be the older."""
        counts = {count: max(getattr(self, count), getattr(other, count)) for count in COUNTS}
        fuller = max(self, other, key=lambda vote: vote.helped + vote.harmed)
        return replace(self._later(other), notes=fuller.notes, **counts)

    def _later(self, other: "Vote") -> "Vote":
        return other if other.since > self.since else self


def parse_record(data: bytes) -> list[Vote]:
    stored = load_stored(data)
    check_schema("record", stored)
    return [Vote.from_json(vote) for vote in stored["votes"]]


def dump_record(votes: Iterable[Vote]) -> str:
    ordered = sorted(votes, key=lambda vote: (vote.ref, vote.revision))
    return dump_stored({"votes": [vote.to_json() for vote in ordered]})
