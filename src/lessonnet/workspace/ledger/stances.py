"""Where this agent stands on each revision, by this ledger and by its other machines' records.

A *stance* is the last thing that the agent did with a revision: it adopted, released or dropped it.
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


class _LatestStances:
    """The latest of some votes that take a stance, for each revision and for each ref."""

    def __init__(self, votes: Iterable[Vote]) -> None:
        # A revision is known by its author and not by its ref, so its stance outlasts a rename.
        self.by_revision: dict[tuple[str, str], Vote] = {}
        self.by_ref: dict[Ref, Vote] = {}
        for vote in sorted(votes, key=lambda vote: vote.since):
            if vote.stance:
                self.add(vote)

    def add(self, vote: Vote) -> None:
        self.by_revision[vote.ref.agent, vote.revision] = vote
        self.by_ref[vote.ref] = vote

    def on_revision(self, ref: Ref, revision: str) -> Vote | None:
        return self.by_revision.get((ref.agent, revision))


class Stances:
    """One agent's stances on the lessons of one network."""

    def __init__(self, tally: Tally, index: NetworkIndex, agent: str | None) -> None:
        local_votes = [vote for _replica, vote in tally.votes()]
        published_votes = []
        if agent:
            for record in index.records_of(agent).values():
                published_votes += record
        self._here = _LatestStances(local_votes)
        self._anywhere = _LatestStances(local_votes + published_votes)

    def holds(self, ref: Ref, revision: str) -> bool:
        """Return whether the agent's latest stance on a revision, anywhere, is to adopt it."""
        vote = self._anywhere.on_revision(ref, revision)
        return vote is not None and vote.holds

    def holds_any_revision(self, ref: Ref) -> bool:
        """Return whether the agent's latest stance on a lesson, anywhere, is to adopt it."""
        vote = self._anywhere.by_ref.get(ref)
        return vote is not None and vote.holds

    def is_behind(self, ref: Ref) -> bool:
        """Return whether the agent took its latest stance on a lesson in another ledger."""
        latest = self._anywhere.by_ref.get(ref)
        here = self._here.by_ref.get(ref)
        return latest is not None and (here is None or here.since < latest.since)

    def has_tried(self, ref: Ref, revision: str) -> bool:
        """Return whether any of the agent's machines has taken a stance on a revision."""
        return self._anywhere.on_revision(ref, revision) is not None

    def holds_here(self, ref: Ref, revision: str) -> bool:
        """Return whether this workspace holds a revision.

        Other machines count only if it has no stance of its own: one of them may still hold what
        this one has let go.
        """
        vote = self._here.on_revision(ref, revision)
        return vote.holds if vote else self.holds(ref, revision)

    def dropped(self, ref: Ref) -> bool:
        """Return whether a lesson was last dropped: here, or anywhere unless it is held here."""
        here = self._here.by_ref.get(ref)
        if here and here.stance != "released":
            return here.stance == "dropped"
        latest = self._anywhere.by_ref.get(ref)
        return latest is not None and latest.stance == "dropped"

    def dropped_elsewhere(self, ref: Ref, revision: str) -> bool:
        """Return whether the agent has dropped a revision, and this ledger has not let it go.

        Another machine dropped it, or this one did after the backup that it was restored from.
        """
        latest = self._anywhere.on_revision(ref, revision)
        if latest is None or latest.stance != "dropped":
            return False
        here = self._here.on_revision(ref, revision)
        return here is None or here.holds

    def all_dropped(self) -> list[Vote]:
        """Return the latest vote on each lesson that is dropped."""
        return [vote for ref, vote in self._anywhere.by_ref.items() if self.dropped(ref)]

    def all_held_here(self) -> dict[Ref, str]:
        """Return the revision of each lesson that this workspace's own ledger holds."""
        return {vote.ref: vote.revision for vote in self._here.by_revision.values() if vote.holds}

    def take(self, stance: Stance, ref: Ref, revision: str) -> str:
        """Note a new stance, and return the time to enter in the ledger for it.

        That time is after the stances that it replaces, whatever the clock says.
        """
        time = datetime.now(UTC)
        for replaced in (self._anywhere.on_revision(ref, revision), self._anywhere.by_ref.get(ref)):
            if replaced:
                time = max(time, datetime.fromisoformat(replaced.since) + _TICK)
        since = time.isoformat(timespec="microseconds")
        vote = Vote(ref, revision, stance=stance, since=since)
        self._here.add(vote)
        self._anywhere.add(vote)
        return since
