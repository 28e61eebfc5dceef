"""`_meta/records/<replica>.json`: what one machine of an agent adopted, and how it went."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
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


@dataclass
class Capabilities:
    """What an agent has done, as one machine counts it."""

    tasks: dict[str, list[int]] = field(default_factory=dict)
    """Attempts and successes, by task type."""
    learned_from: dict[str, int] = field(default_factory=dict)
    """Sources, by their kind."""
    metrics: dict[str, float] = field(default_factory=dict)
    measured: str = ""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def joined(self, other: "Capabilities", join: Callable[[int, int], int]) -> "Capabilities":
        """By `add` for different events, and by `max` for two accounts of the same."""
        tasks = {
            name: list(map(join, self.tasks.get(name, [0, 0]), other.tasks.get(name, [0, 0])))
            for name in sorted({*self.tasks, *other.tasks})
        }
        learned = {
            kind: join(self.learned_from.get(kind, 0), other.learned_from.get(kind, 0))
            for kind in sorted({*self.learned_from, *other.learned_from})
        }
        later = other if other.measured >= self.measured else self
        return Capabilities(tasks, learned, later.metrics, later.measured)


def parse_record(data: bytes) -> tuple[list[Vote], Capabilities]:
    stored = load_stored(data)
    check_schema("record", stored)
    done = stored.get("capabilities", {})
    capabilities = Capabilities(**{key: done[key] for key in vars(Capabilities()) if key in done})
    return [Vote.from_json(vote) for vote in stored["votes"]], capabilities


def dump_record(votes: Iterable[Vote], capabilities: Capabilities | None = None) -> str:
    ordered = sorted(votes, key=lambda vote: (vote.ref, vote.revision))
    done = {"capabilities": vars(capabilities)} if capabilities else {}
    return dump_stored({"votes": [vote.to_json() for vote in ordered], **done})
