"""Deciding how much of a vote one network may be told.

A vote names a lesson, and its notes may quote it. So a network gets votes only on revisions that it
has had, and gets no notes on a lesson that its author keeps from it.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto

from lessonnet.git.repository import Repository
from lessonnet.network.index import NetworkIndex
from lessonnet.network.revisions import find_revision
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Vote


class Disclosure(Enum):
    NOTHING = auto()
    WITHOUT_NOTES = auto()
    EVERYTHING = auto()


class DisclosureRules:
    """What one state of a network may be told of one agent's votes."""

    def __init__(
        self,
        agent: str,
        index: NetworkIndex,
        mirror: Repository,
        *,
        shared: Mapping[Ref, str],
        published_votes: Iterable[Vote],
    ) -> None:
        """`shared` is the revision of each own lesson that this workspace gives to the network."""
        self._agent = agent
        self._index = index
        self._mirror = mirror
        self._shared = shared
        self._shared_revisions = set(shared.values())
        # By author and not by ref, since a revision stays the same when its lesson is renamed.
        self._revisions_had = {(vote.ref.agent, vote.revision) for vote in published_votes}

    def of(self, vote: Vote) -> Disclosure:
        """Return how much of a vote the network may be told."""
        ref = vote.ref
        tombstone = self._index.tombstone(ref)
        if not (ref in self._shared or tombstone or self._index.entry(ref)):
            return Disclosure.NOTHING  # even its name would be news
        if ref.agent == self._agent:
            return self._of_own(vote)
        if not self._had(vote):
            return Disclosure.NOTHING
        latest = self._index.tombstone(self._index.successor(ref)) if tombstone else None
        if latest and latest.reason == "unshared":
            return Disclosure.WITHOUT_NOTES
        return Disclosure.EVERYTHING

    def _of_own(self, vote: Vote) -> Disclosure:
        """Go by the files, since a lesson may have become private since the network last saw it."""
        if vote.revision in self._shared_revisions:
            return Disclosure.EVERYTHING
        if vote.ref not in self._shared:
            return Disclosure.NOTHING
        # An earlier revision may have been private for a while. Most were drafts that never went
        # out, and the counts matter only to those who have a copy, so history is not searched.
        if self._is_latest(vote) or self._index.votes_on(self._agent, vote.revision):
            return Disclosure.WITHOUT_NOTES
        return Disclosure.NOTHING

    def _had(self, vote: Vote) -> bool:
        """Return whether the network has had the revision of another agent's lesson."""
        key = (vote.ref.agent, vote.revision)
        if key not in self._revisions_had and (self._is_latest(vote) or self._is_in_history(vote)):
            self._revisions_had.add(key)
        return key in self._revisions_had

    def _is_latest(self, vote: Vote) -> bool:
        latest = self._index.entry(vote.ref) or self._index.tombstone(vote.ref)
        return latest is not None and latest.revision == vote.revision

    def _is_in_history(self, vote: Vote) -> bool:
        head = self._index.head
        if not (head and head.commit):
            return False
        entry = self._index.entry(vote.ref)
        path = entry.path if entry else f"{self._index.base}{vote.ref.agent}/{vote.ref.file}"
        return find_revision(self._mirror, head.commit, path, vote.revision) is not None
