"""What the ledger adds up to. The sums are cached, so only new entries are read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Note, Stance, Vote
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.audit import Cursor, end_fault, read_entries
from lessonnet.workspace.ledger import Ledger
from lessonnet.workspace.settings import NO_NETWORK, Settings

KINDS: dict[Stance, str] = {
    "automatic": "adopt",
    "adopted": "adopt",
    "released": "release",
    "dropped": "drop",
}
_STANCES = {kind: stance for stance, kind in KINDS.items()}


@dataclass
class _Sums:
    """One replica's."""

    cursor: Cursor = field(default_factory=Cursor)
    stamp: str = ""
    votes: dict[tuple[str | None, str, str, str], Vote] = field(default_factory=dict)
    """By agent, network, ref and revision."""
    declined: dict[str, list[str]] = field(default_factory=dict)
    """The last reasons against each lesson, by `decision_key`."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        votes = {
            (agent, network, vote["ref"], vote["revision"]): Vote.from_json(vote)
            for agent, network, vote in stored["votes"]
        }
        return cls(Cursor(**stored["cursor"]), stored["stamp"], votes, dict(stored["declined"]))

    def to_json(self) -> dict[str, Any]:
        votes = [[*key[:2], vote.to_json()] for key, vote in self.votes.items()]
        return {**vars(self), "cursor": asdict(self.cursor), "votes": votes}

    def add(self, entry: dict[str, Any]) -> None:
        if entry["kind"] == "decline":
            key = decision_key(entry["network"], entry["ref"], entry["revision"])
            self.declined[key] = entry["reasons"]
        elif vote := _vote_in(entry):
            at = (entry["agent"], entry["network"], vote.ref, vote.revision)
            self.votes[at] = self.votes[at] + vote if at in self.votes else vote


class Tally:
    def __init__(self, settings: Settings, *, save: bool) -> None:
        self._settings = settings
        self._save = save
        self._cache = settings.local / "tally.json"
        self._sums: dict[str, _Sums] = {}
        with suppress(FormatError, AttributeError, KeyError, TypeError, ValueError):
            stored = load_stored(read_bounded(self._cache, MAX_JSON_BYTES))["replicas"]
            self._sums = {replica: _Sums.from_json(sums) for replica, sums in stored.items()}
        self.catch_up()

    def catch_up(self) -> None:
        ledger, cached = self._settings.ledger, self._sums
        stamps = {replica: sums.stamp for replica, sums in cached.items()}
        self._sums = {name: _summed(ledger, name, cached.get(name)) for name in ledger.replicas()}
        if self._save and stamps != {replica: sums.stamp for replica, sums in self._sums.items()}:
            replicas = {replica: sums.to_json() for replica, sums in self._sums.items()}
            write_atomically(self._cache, dump_stored({"replicas": replicas}))

    def votes(self) -> Iterator[tuple[str, Vote]]:
        """This agent's votes that concern this network, each with its replica."""
        settings = self._settings
        for replica, sums in self._sums.items():
            for (agent, network, _, _), vote in sums.votes.items():
                mine = agent == settings.agent or None in (agent, settings.agent)
                # Imported files are kept with the default network's copies.
                shared = network == NO_NETWORK and (settings.is_default or vote.ref.agent == agent)
                if mine and (shared or network == settings.source):
                    yield replica, vote

    def has_declined(self, ref: str, revision: str, reasons: list[str]) -> bool:
        key = decision_key(self._settings.source, ref, revision)
        return any(sums.declined.get(key) == reasons for sums in self._sums.values())

    def damaged(self) -> list[str]:
        return [
            replica
            for replica, sums in self._sums.items()
            if sums.cursor.faults or end_fault(self._settings.ledger, replica, sums.cursor)
        ]

    def warnings(self) -> list[str]:
        paths = map(self._settings.relative, map(self._settings.ledger.file, self.damaged()))
        return [f"{path} is damaged; see `lessonnet ledger verify`" for path in paths]


def decision_key(network: str, ref: str, revision: str) -> str:
    return f"{network}:{ref}@{revision[:12]}"


def _summed(ledger: Ledger, replica: str, cached: _Sums | None) -> _Sums:
    if not ledger.file(replica).is_file():
        return _Sums()
    found = ledger.file(replica).stat()
    stamp = f"{found.st_size} {found.st_mtime_ns}"
    if cached and cached.stamp == stamp:
        return cached
    sums = cached if cached and _has_grown(ledger, replica, cached.cursor) else _Sums()
    sums.stamp = stamp
    for entry in read_entries(ledger, replica, sums.cursor):
        sums.add(entry)
    return sums


def _has_grown(ledger: Ledger, replica: str, cursor: Cursor) -> bool:
    """Whether the file goes on from where it was read to, as opposed to having been replaced."""
    probe = Cursor(cursor.offset, cursor.line, cursor.seq, cursor.head)
    following = next(read_entries(ledger, replica, probe), None)
    return following is not None and not probe.faults and not cursor.faults


def _vote_in(entry: dict[str, Any]) -> Vote | None:
    kind = entry["kind"]
    if kind in _STANCES:
        stance = "automatic" if entry.get("automatic") else _STANCES[kind]
        return Vote(Ref(entry["ref"]), entry["revision"], stance, entry["since"])
    if kind == "feedback" and entry["counted"]:
        helped = entry["verdict"] == "helped"
        return Vote(
            Ref(entry["ref"]),
            entry["revision"],
            helped=int(helped),
            harmed=int(not helped),
            notes=(Note(entry["verdict"], entry["reason"]),) if entry["reason"] else (),
        )
    return None
