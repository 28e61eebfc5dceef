"""What this agent has found of each revision, on all of its machines together."""

from collections import defaultdict
from functools import reduce
from operator import add
from pathlib import PurePosixPath

from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Vote
from lessonnet.workspace.ledger.tally import Tally


class OwnVotes:
    """One agent's votes, from this workspace's ledger and from its records in one network.

    A record repeats the replica that it is named after, and either of the two may be ahead. So
    those two are united, and only different replicas are added.
    """

    def __init__(self, tally: Tally, index: NetworkIndex, agent: str | None) -> None:
        by_replica: dict[tuple[str, Ref, str], Vote] = {}
        for replica, vote in tally.votes():
            key = (replica, vote.ref, vote.revision)
            by_replica[key] = by_replica[key] + vote if key in by_replica else vote
        records = index.records_of(agent) if agent else {}
        for path, record in records.items():
            for vote in record:
                key = (PurePosixPath(path).stem, vote.ref, vote.revision)
                by_replica[key] = by_replica[key] | vote if key in by_replica else vote

        # A revision is known by its author and not by its ref, so its votes outlast a rename.
        self._by_revision: dict[tuple[str, str], list[Vote]] = defaultdict(list)
        for vote in by_replica.values():
            self._by_revision[vote.ref.agent, vote.revision].append(vote)

    def on(self, ref: Ref, revision: str) -> Vote:
        """Return the agent's counts for a revision, with its latest stance."""
        return reduce(add, self._votes_on(ref, revision), Vote(ref, revision))

    def all(self) -> list[Vote]:
        """Return one vote for each revision that the agent has had to do with."""
        return [reduce(add, votes) for votes in self._by_revision.values()]

    def last_adopted(self, ref: Ref, revision: str) -> str:
        """Return the latest time at which a replica that holds a revision adopted it, or ""."""
        return max((vote.since for vote in self._votes_on(ref, revision) if vote.holds), default="")

    def _votes_on(self, ref: Ref, revision: str) -> list[Vote]:
        return self._by_revision.get((ref.agent, revision), [])
