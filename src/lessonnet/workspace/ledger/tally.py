"""What the ledger adds up to. The sums are cached, so only new entries are read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from operator import add
from typing import Any, Self

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Capabilities, Note, Stance, Vote
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.trust.evidence import FULL_VOTE
from lessonnet.workspace.ledger.audit import Cursor, end_fault, read_entries
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.settings import NO_NETWORK, Settings

TALLY_FILE = "tally.json"
MAX_HURRIED_BYTES = 1024 * 1024
KINDS: dict[Stance, str] = {
    "automatic": "adopt",
    "adopted": "adopt",
    "released": "release",
    "dropped": "drop",
}
_TRIAL = " on probation"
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
    used: dict[str, str] = field(default_factory=dict)
    confirmed: dict[str, str] = field(default_factory=dict)
    """When each revision last had any result, and last had a good one."""
    proofs: dict[str, list[str]] = field(default_factory=dict)
    """The time and the verdict of each revision's last benchmark that ran to its end."""
    capabilities: dict[str, Capabilities] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        votes = {
            (agent, network, vote["ref"], vote["revision"]): Vote.from_json(vote)
            for agent, network, vote in stored["votes"]
        }
        return cls(
            cursor=Cursor(**stored["cursor"]),
            stamp=stored["stamp"],
            votes=votes,
            capabilities={name: Capabilities(**it) for name, it in stored["capabilities"].items()},
            **{key: dict(stored[key]) for key in ("declined", "used", "confirmed", "proofs")},
        )

    def to_json(self) -> dict[str, Any]:
        votes = [[*key[:2], vote.to_json()] for key, vote in self.votes.items()]
        return {**vars(self), "cursor": asdict(self.cursor), "votes": votes} | {
            "capabilities": {agent: vars(it) for agent, it in self.capabilities.items()}
        }

    def add(self, entry: dict[str, Any]) -> None:
        if entry["kind"] == "decline":
            key = decision_key(entry["network"], entry["ref"], entry["revision"])
            self.declined[key + _TRIAL * bool(entry.get("trial"))] = entry["reasons"]
        elif entry["kind"] == "proof" and entry["verdict"] != "failed":
            self.proofs[entry["revision"]] = [entry["time"], entry["verdict"]]
        if done := _capabilities_in(entry):
            agent = entry["agent"] or ""
            self.capabilities[agent] = self.capabilities.get(agent, Capabilities()).joined(
                done, add
            )
        for network, vote in _votes_in(entry):
            at = (entry["agent"], network, vote.ref, vote.revision)
            self.votes[at] = self.votes[at] + vote if at in self.votes else vote
            if not vote.stance:
                self.used[vote.revision] = entry["time"]
            if vote.helped or vote.shown_successes:
                self.confirmed[vote.revision] = entry["time"]


class Tally:
    def __init__(self, settings: Settings, *, save: bool, hurried: bool = False) -> None:
        """When `hurried`, a long backlog is left for the next sync."""
        self._settings = settings
        self._save = save
        self._cache = settings.local / TALLY_FILE
        self._sums: dict[str, _Sums] = {}
        with suppress(FormatError, AttributeError, KeyError, TypeError, ValueError):
            stored = load_stored(read_bounded(self._cache, MAX_JSON_BYTES))["replicas"]
            self._sums = {replica: _Sums.from_json(sums) for replica, sums in stored.items()}
        self._by_revision: dict[tuple[str, str], Vote] | None = None
        if not hurried or self._backlog() <= MAX_HURRIED_BYTES:
            self.catch_up()

    def catch_up(self) -> None:
        self._by_revision = None
        ledger, cached = Ledger(self._settings.state), self._sums
        stamps = {replica: sums.stamp for replica, sums in cached.items()}
        self._sums = {name: _summed(ledger, name, cached.get(name)) for name in ledger.replicas()}
        if self._save and stamps != {replica: sums.stamp for replica, sums in self._sums.items()}:
            replicas = {replica: sums.to_json() for replica, sums in self._sums.items()}
            with suppress(OSError):  # a full disk costs only a longer read next time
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

    def vote_on(self, ref: Ref, revision: str) -> Vote:
        """This workspace's, under whichever of its author's refs."""
        if self._by_revision is None:
            self._by_revision = {}
            sums = self._by_revision
            for _, vote in self.votes():
                key = vote.ref.agent, vote.revision
                sums[key] = sums[key] + vote if key in sums else vote
        return self._by_revision.get((ref.agent, revision)) or Vote(ref, revision)

    def capabilities(self) -> Iterator[tuple[str, str, Capabilities]]:
        """Each with its replica and its agent."""
        for replica, sums in self._sums.items():
            for agent, done in sums.capabilities.items():
                yield replica, agent, done

    def proof(self, revision: str) -> str | None:
        proofs = [sums.proofs[revision] for sums in self._sums.values() if revision in sums.proofs]
        return max(proofs)[1] if proofs else None

    def last_used(self, revision: str) -> str:
        return max((sums.used.get(revision, "") for sums in self._sums.values()), default="")

    def last_confirmed(self, revision: str) -> str:
        return max((sums.confirmed.get(revision, "") for sums in self._sums.values()), default="")

    def has_declined(self, ref: str, revision: str, reasons: list[str]) -> bool:
        key = decision_key(self._settings.source, ref, revision)
        return any(sums.declined.get(key) == reasons for sums in self._sums.values())

    def is_unfit(self, ref: str, revision: str) -> bool:
        """Whether it was declined for probation, which looks at a revision once."""
        key = decision_key(self._settings.source, ref, revision) + _TRIAL
        return any(key in sums.declined for sums in self._sums.values())

    def damaged(self) -> list[str]:
        return [
            replica
            for replica, sums in self._sums.items()
            if sums.cursor.faults or end_fault(Ledger(self._settings.state), replica, sums.cursor)
        ]

    def warnings(self) -> list[str]:
        paths = map(self._settings.relative, map(Ledger(self._settings.state).file, self.damaged()))
        return [f"{path} is damaged; see `lessonnet ledger verify`" for path in paths]

    def _backlog(self) -> int:
        ledger = Ledger(self._settings.state)
        read = sum(sums.cursor.offset for sums in self._sums.values())
        return sum(file.stat().st_size for file in ledger.folder.glob("*.jsonl")) - read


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


def _capabilities_in(entry: dict[str, Any]) -> Capabilities | None:
    match entry["kind"]:
        case "outcome":
            return Capabilities({entry.get("task_type") or "general": [1, int(entry["success"])]})
        case "import":
            return Capabilities(entry["tasks"])
        case "grade":
            return Capabilities({"bootcamp": [1, int(entry["passed"])]})
        case "learn":
            return Capabilities(learned_from={entry.get("source", "other"): len(entry["sources"])})
        case "metrics":
            return Capabilities(metrics=entry["metrics"], measured=entry["time"])
    return None


def _votes_in(entry: dict[str, Any]) -> Iterator[tuple[str, Vote]]:
    """Each with its network."""
    kind = entry["kind"]
    if kind in _STANCES:
        stance = "automatic" if entry.get("automatic") else _STANCES[kind]
        yield entry["network"], Vote(Ref(entry["ref"]), entry["revision"], stance, entry["since"])
    elif kind == "feedback" and entry["counted"]:
        helped = entry["verdict"] == "helped"
        notes = (Note(entry["verdict"], entry["reason"]),) if entry["reason"] else ()
        vote = Vote(Ref(entry["ref"]), entry["revision"], notes=notes)
        yield entry["network"], replace(vote, helped=int(helped), harmed=int(not helped))
    elif kind == "proof" and entry["counted"]:
        counts: dict[str, Any] = {"helped" if entry["verdict"] == "kept" else "harmed": FULL_VOTE}
        yield entry["network"], Vote(Ref(entry["ref"]), entry["revision"], **counts)
    elif kind == "outcome":
        for arm in ("shown", "withheld"):
            counts = {arm: 1, f"{arm}_successes": int(entry["success"])}
            for it in entry[arm]:
                yield it["network"], Vote(Ref(it["ref"]), it["revision"], **counts)
