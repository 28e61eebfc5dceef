"""What a sync publishes beside lessons: this agent's records, and its lessons' snapshots."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import NO_CLAIM, Metadata, read_published, with_metadata
from lessonnet.protocol.records import RECORDS, Capabilities, Vote, dump_record
from lessonnet.protocol.schemas import UPGRADE
from lessonnet.trust.evidence import claim_from, weigh
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.publish.survey import OwnLesson, Survey


@dataclass
class Records:
    """This agent's records as they will stand: the network's, raised to what the ledger holds."""

    votes: dict[str, list[Vote]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    ahead: set[str] = field(default_factory=set)
    """Replicas of which the network has more than this workspace, so it was rolled back."""
    own: set[str] = field(default_factory=set)
    """The records that hold nothing but what this workspace's ledger does."""


def records(
    agent: str, tally: Tally, index: NetworkIndex, publishing: Collection[Ref], share_all: bool
) -> Records:
    """The names of task types go only to a network that gets the agent's lessons unasked."""
    found = Records(index.records_of(agent))
    too_new = {problem.path for problem in index.problems() if problem.reason.endswith(UPGRADE)}
    replicas: dict[str, dict[tuple[Ref, str], Vote]] = defaultdict(dict)
    for replica, vote in tally.votes():
        ours, key = replicas[replica], (vote.ref, vote.revision)
        ours[key] = ours[key] + vote if key in ours else vote
    done = {
        replica: it for replica, name, it in tally.capabilities() if name == agent and share_all
    }
    stated = index.capabilities(agent).get(agent, {})
    for replica in sorted({*replicas, *done}):
        ours = replicas[replica]
        path = f"{index.base}{agent}/{RECORDS}{replica}.json"
        theirs = {(vote.ref, vote.revision): vote for vote in found.votes.get(path, ())}
        if any(key not in ours or ours[key] | vote != ours[key] for key, vote in theirs.items()):
            found.ahead.add(replica)
        else:
            found.own.add(path)
        merged = dict(theirs)
        for key, vote in ours.items():
            if key in theirs:
                merged[key] = theirs[key] | vote
            # A record must not give away the name of a lesson that this network never had.
            elif vote.ref in publishing or index.entry(vote.ref) or index.tombstone(vote.ref):
                merged[key] = vote
        before = stated.get(path, Capabilities())
        after = before.joined(done.get(replica, before), max)
        if after != done.get(replica, Capabilities()):
            found.own.discard(path)
        if (merged, after) != (theirs, before) and path not in too_new:
            found.votes[path] = list(merged.values())
            found.files[path] = dump_record(merged.values(), after)
    return found


class Snapshots:
    """The fields of a `network` block that come from the evidence."""

    def __init__(self, agent: str, index: NetworkIndex, own: Records) -> None:
        self._agent = agent
        self._index = index
        self._outcomes: dict[str, list[Vote]] = defaultdict(list)
        for votes in own.votes.values():
            for vote in votes:
                if vote.ref.agent == agent:
                    self._outcomes[vote.revision].append(vote)

    def filled(self, metadata: Metadata, own: OwnLesson) -> Metadata:
        evidence = self._index.evidence(self._agent, own.lesson.revision, NO_CLAIM)
        claim = self._earned(own)
        return replace(
            metadata,
            adoption_count=evidence.adoption_count,
            success_rate=_first(
                self._rate(own.lesson.revision, evidence.success_rate), metadata.success_rate
            ),
            confidence=metadata.confidence if claim is None else claim,
        )

    def stale(self, survey: Survey) -> dict[Ref, tuple[str, str]]:
        """The path and new text of each published lesson whose snapshot is out of date.

        The text is the network's, so that any of the agent's machines would write the same.
        """
        found = {}
        for entry in self._index.published_by(self._agent):
            own = survey.lessons.get(entry.ref)
            claim = self._earned(own) if own and own.lesson.revision == entry.revision else None
            rate = _first(self._rate(entry.revision, entry.success_rate), entry.stated_rate)
            current = (entry.snapshot, entry.stated_rate) == (entry.adopters, rate)
            if current and claim in (None, entry.claim):
                continue
            for _, text in self._index.texts([entry.ref]):
                old = read_published(parse_lesson(text))
                claim = entry.claim if claim is None else claim
                metadata = replace(
                    old.metadata, adoption_count=entry.adopters, confidence=claim, success_rate=rate
                )
                if (new := with_metadata(old.lesson, metadata).lesson.text) != text:
                    found[entry.ref] = (entry.path, new)
        return found

    def _rate(self, revision: str, published: float | None) -> float | None:
        """With the runs that this sync is about to publish, so that the next has nothing to do."""
        if not (own := self._outcomes.get(revision)):
            return published
        votes = self._index.votes_on(self._agent, revision) | {self._agent: sum(own[1:], own[0])}
        return weigh(NO_CLAIM, self._agent, votes, self._index.config).success_rate

    def _earned(self, own: OwnLesson) -> float | None:
        stated = own.lesson.claim is not None
        return None if stated else claim_from(self._outcomes[own.lesson.revision])


def _first(measured: float | None, stated: float | None) -> float | None:
    return stated if measured is None else measured
