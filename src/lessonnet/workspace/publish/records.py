"""Bringing the agent's published records up to what its ledger holds.

Each replica of the ledger has one record in the network. Its counts only ever rise.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from lessonnet.git.repository import Repository
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import RECORDS, Capabilities, Vote, dump_record
from lessonnet.protocol.schemas import UPGRADE
from lessonnet.trust.scrubber import scrub_vote
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.publish.disclosure import Disclosure, DisclosureRules

_Votes = dict[tuple[Ref, str], Vote]
"""One replica's votes, by ref and revision."""


class Records(NamedTuple):
    """This agent's records as they will be after the sync."""

    votes: dict[str, list[Vote]]
    """The votes of every record, changed or not, by its path."""
    files: dict[str, str]
    """The new text of each record that changes, by its path."""
    rolled_back: set[str]
    """The replicas of which the network has more than this workspace, as after a restore."""
    accounted_for: set[str]
    """The paths of the records that hold nothing but what this workspace's ledger does."""

    @classmethod
    def empty(cls) -> "Records":
        return cls(votes={}, files={}, rolled_back=set(), accounted_for=set())


def plan_records(
    agent: str,
    tally: Tally,
    index: NetworkIndex,
    mirror: Repository,
    *,
    shared: Mapping[Ref, str],
    share_all: bool,
) -> Records:
    """Return the agent's records in the network, raised to what the ledger holds.

    `shared` is the revision of each own lesson that this workspace gives to the network.
    """
    records = Records.empty()
    records.votes.update(index.records_of(agent))
    all_published = chain.from_iterable(records.votes.values())
    rules = DisclosureRules(agent, index, mirror, shared=shared, published_votes=all_published)
    too_new = {problem.path for problem in index.problems() if problem.reason.endswith(UPGRADE)}
    votes_by_replica = _votes_by_replica(tally)
    held_already = _held_under_other_names(tally, index)
    # The names of task types go only to a network that gets the agent's lessons unasked.
    work_by_replica = _work_by_replica(tally, agent) if share_all else {}
    published_work_by_path = index.capabilities(agent).get(agent, {})

    for replica in sorted({*votes_by_replica, *work_by_replica}):
        path = f"{index.base}{agent}/{RECORDS}{replica}.json"
        local_votes = votes_by_replica.get(replica, {})
        published_votes = {(vote.ref, vote.revision): vote for vote in records.votes.get(path, ())}
        votes = _merge_votes(_without_adoptions(local_votes, held_already), published_votes, rules)

        published_work = published_work_by_path.get(path, Capabilities())
        work = published_work.joined(work_by_replica.get(replica, published_work), max)

        if not _includes(local_votes, published_votes):
            records.rolled_back.add(replica)
        elif work == work_by_replica.get(replica, Capabilities()):
            records.accounted_for.add(path)

        has_changed = votes != published_votes or work != published_work
        if has_changed and path not in too_new:
            records.votes[path] = [scrub_vote(vote) for vote in votes.values()]
            records.files[path] = dump_record(records.votes[path], work)
    return records


def _votes_by_replica(tally: Tally) -> Mapping[str, _Votes]:
    by_replica: dict[str, _Votes] = defaultdict(dict)
    for replica, vote in tally.votes():
        votes = by_replica[replica]
        key = (vote.ref, vote.revision)
        votes[key] = votes[key] + vote if key in votes else vote
    return by_replica


def _work_by_replica(tally: Tally, agent: str) -> dict[str, Capabilities]:
    return {
        counted.replica: counted.capabilities
        for counted in tally.capabilities()
        if counted.agent == agent
    }


def _held_under_other_names(tally: Tally, index: NetworkIndex) -> set[tuple[str, str]]:
    """Return each author and revision for which the network counts this workspace already.

    Only an agent writes its own records, so an adoption stays under the name that published it.
    """
    held = set()
    for (author, revision), names in tally.other_names().items():
        votes = index.votes_on(author, revision)
        if any(name in votes and votes[name].holds for name in names):
            held.add((author, revision))
    return held


def _without_adoptions(votes: _Votes, revisions: set[tuple[str, str]]) -> _Votes:
    """Return the votes, with only the counts of those that hold one of the revisions."""
    kept = dict(votes)
    for key, vote in votes.items():
        if vote.holds and (vote.ref.agent, vote.revision) in revisions:
            kept[key] = replace(vote, stance=None, since="")
    return kept


def _includes(local: _Votes, published: _Votes) -> bool:
    """Return whether the local votes hold everything that the published ones do."""
    return all(key in local and local[key] | vote == local[key] for key, vote in published.items())


def _merge_votes(local: _Votes, published: _Votes, rules: DisclosureRules) -> _Votes:
    """Return the published votes, raised to as much of the local ones as may be disclosed."""
    merged = dict(published)
    for key, vote in local.items():
        old = published.get(key) or Vote(*key)
        new = old | vote
        if new == old:
            continue
        disclosure = rules.of(vote)
        if disclosure is Disclosure.EVERYTHING:
            merged[key] = new
        elif disclosure is Disclosure.WITHOUT_NOTES:
            merged[key] = replace(new, notes=old.notes)
    return merged
