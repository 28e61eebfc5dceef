"""Getting an agent's changes into a network: on the shared branch, or on a branch of its own."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lessonnet.errors import LessonnetError
from lessonnet.git.repository import FileChange
from lessonnet.network.branches import request_link, request_of
from lessonnet.network.index import NetworkIndex
from lessonnet.network.indexer import suppose, supposing
from lessonnet.network.mirror import BRANCHES, NewCommit
from lessonnet.network.network import Network
from lessonnet.network.signing import Author, Signing


@dataclass(frozen=True)
class Proposal:
    commit: NewCommit
    known: Collection[str]
    """The published files that the workspace can account for by itself."""


@dataclass(frozen=True)
class Delivery:
    commit: str | None = None
    branch: str | None = None
    """The agent's branch, while it has something that the shared one lacks."""
    link: str | None = None
    repaired: list[str] = field(default_factory=list)
    """Files that somebody else had changed in a signed directory."""


class Publisher:
    def __init__(self, network: Network, author: Author) -> None:
        self._network, self._mirror = network, network.mirror
        self._author = author
        self._url = author.fork or network.remote.push_url or network.remote.url
        self._repairs: list[FileChange] = []

    def publish(self, propose: Callable[[NetworkIndex], Proposal], *, dry_run: bool) -> Delivery:
        """Push what `propose` makes of the network, asking it again whenever that has moved."""
        attempt = self._by_branch if self._author.by_branch else self._directly
        with self._network.writing() as index:
            delivery = self._network.contend(index, lambda: attempt(index, propose, dry_run))
        return replace(delivery, repaired=[change.path for change in self._repairs])

    @contextmanager
    def view(self, index: NetworkIndex) -> Iterator[NetworkIndex]:
        """The index as `publish` would show it, by the last fetch."""
        agent, by_branch = self._author.agent, self._author.by_branch
        if not (by_branch or index.set_aside(agent) or index.config.revoked_revisions):
            yield index
            return
        with self._network.writing() as own:
            known = by_branch and self._mirror.path.exists()
            branch = self._mirror.branches().get(agent) if known else None
            with self._own(own, self._pending(own, branch)):
                yield own

    def _directly(
        self, index: NetworkIndex, propose: Callable[[NetworkIndex], Proposal], dry_run: bool
    ) -> Delivery:
        commit, proposed_on = self._draft(index, [], propose), index.head
        if dry_run or not commit.files:
            return Delivery()
        if (head := self._network.catch_up(index)) != proposed_on:
            commit = self._draft(index, [], propose)
        return Delivery(self._network.land(index, head, commit) if commit.files else None)

    def _by_branch(
        self, index: NetworkIndex, propose: Callable[[NetworkIndex], Proposal], dry_run: bool
    ) -> Delivery:
        agent, head = self._author.agent, index.head
        if not head or not head.commit:
            raise LessonnetError(
                f"{self._network.remote} is empty, so there is nothing to branch from; "
                "a maintainer starts it with `lessonnet network init`"
            )
        old = new = self._mirror.fetch_branches(self._url, agent).get(agent)
        head = self._network.catch_up(index)  # after the branch, which a merge deletes last
        pending = self._pending(index, old)
        commit = self._draft(index, pending, propose)
        if commit.files and not dry_run:
            files = {change.path: change for change in pending} | dict(commit.files)
            new = self._mirror.commit(head, replace(commit, files=files))
            pending = self._mirror.changes(head.commit, new)
        if not dry_run and (new := new if pending else None) != old:
            self._mirror.move_branches(self._url, {agent: (old, new)})
        if not (pending or (dry_run and commit.files)):
            return Delivery()
        link = request_link(self._network.remote.url, self._url, head.branch, agent)
        return Delivery(new if new != old else None, BRANCHES + agent, link)

    def _pending(self, index: NetworkIndex, branch: str | None) -> list[FileChange]:
        """What the branch still asks for. One that is out of date is made anew from the files."""
        head, home = index.head, f"{index.base}{self._author.agent}/"
        if not (branch and head and head.commit):
            return []
        request = request_of(self._mirror, head.commit, branch, home)
        strays = any(not change.path.startswith(home) for change in request.changes)
        stale = request.overtaken or strays or self._brings_revoked(index, request.changes)
        return [] if stale else request.changes

    def _brings_revoked(self, index: NetworkIndex, changes: list[FileChange]) -> bool:
        if not (revoked := index.config.revoked_revisions):
            return False
        paths = {change.path for change in changes}
        with supposing(index):
            suppose(index, self._mirror, self._author.agent, changes)
            entries = index.published_by(self._author.agent)
        return any(entry.path in paths and entry.revision in revoked for entry in entries)

    def _draft(
        self,
        index: NetworkIndex,
        pending: list[FileChange],
        propose: Callable[[NetworkIndex], Proposal],
    ) -> NewCommit:
        if reason := index.config.revocation(self._author.agent):
            raise LessonnetError(f"nothing was published: {reason}")
        with self._own(index, pending) as signing:
            proposal = propose(index)
            commit = proposal.commit
            repairs = {change.path: change for change in self._repairs}
            return replace(
                commit, files={**repairs, **commit.files, **signing.seal(commit, proposal.known)}
            )

    @contextmanager
    def _own(self, index: NetworkIndex, pending: list[FileChange]) -> Iterator[Signing]:
        agent = self._author.agent
        with supposing(index):
            suppose(index, self._mirror, agent, pending)
            seen = self._network.pins().seals.get(agent) if index.config.keys(agent) else None
            signing = Signing(index, self._author, seen)
            self._repairs = signing.repairs(self._mirror)
            suppose(index, self._mirror, agent, self._repairs)
            yield signing
