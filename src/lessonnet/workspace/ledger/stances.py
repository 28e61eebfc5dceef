"""Where this agent stands on each revision, by this ledger and by its other machines' records.

The latest stance *anywhere* is the agent's, and is what readers count. The latest *here* says what
this workspace's files should be. They differ when another machine has acted since.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Stance, Vote
from lessonnet.workspace.ledger.tally import Tally

_TICK = timedelta(microseconds=1)


class _Latest:
    def __init__(self, votes: Iterable[Vote]) -> None:
        self.by_revision: dict[tuple[str, str], Vote] = {}
        self.by_ref: dict[Ref, Vote] = {}
        for vote in sorted(votes, key=lambda vote: vote.since):
            if vote.stance:
                self.add(vote)

    def add(self, vote: Vote) -> None:
        self.by_revision[vote.ref.agent, vote.revision] = self.by_ref[vote.ref] = vote


class Stances:
    def __init__(self, tally: Tally, index: NetworkIndex, agent: str | None) -> None:
        here = [vote for _, vote in tally.votes()]
        records = index.records_of(agent).values() if agent else ()
        self._here = _Latest(here)
        self._anywhere = _Latest([*here, *(vote for votes in records for vote in votes)])

    def holds(self, ref: Ref, revision: str) -> bool:
        vote = self._anywhere.by_revision.get((ref.agent, revision))
        return vote is not None and vote.holds

    def has_tried(self, ref: Ref, revision: str) -> bool:
        return (ref.agent, revision) in self._anywhere.by_revision

    def holds_here(self, ref: Ref, revision: str) -> bool:
        """As `holds`, but deaf to a machine that holds what this one has already let go."""
        vote = self._here.by_revision.get((ref.agent, revision))
        return vote.holds if vote else self.holds(ref, revision)

    def dropped(self, ref: Ref) -> bool:
        vote = self._here.by_ref.get(ref) or self._anywhere.by_ref.get(ref)
        return vote is not None and vote.stance == "dropped"

    def dropped_elsewhere(self, ref: Ref, revision: str) -> bool:
        """By another machine, or by this one after the backup that it was restored from."""
        vote = self._anywhere.by_revision.get((ref.agent, revision))
        here = self._here.by_revision.get((ref.agent, revision))
        return vote is not None and vote.stance == "dropped" and (not here or here.holds)

    def all_dropped(self) -> list[Vote]:
        return [vote for ref, vote in self._anywhere.by_ref.items() if self.dropped(ref)]

    def all_held_here(self) -> dict[Ref, str]:
        return {vote.ref: vote.revision for vote in self._here.by_revision.values() if vote.holds}

    def take(self, stance: Stance, ref: Ref, revision: str) -> str:
        """Returns its time: after the stances that it replaces, whatever the clock says."""
        latest = self._anywhere
        replaced = (latest.by_revision.get((ref.agent, revision)), latest.by_ref.get(ref))
        times = [datetime.fromisoformat(vote.since) + _TICK for vote in replaced if vote]
        since = max([datetime.now(UTC), *times]).isoformat(timespec="microseconds")
        for stances in (self._here, self._anywhere):
            stances.add(Vote(ref, revision, stance, since))
        return since
