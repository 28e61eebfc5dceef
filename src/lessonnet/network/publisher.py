"""Getting an agent's changes into a network: on the shared branch, or on a branch of its own."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lessonnet.errors import LessonnetError
from lessonnet.git.repository import FileChange
from lessonnet.network.branches import branch_request, pull_request_url
from lessonnet.network.index import NetworkIndex
from lessonnet.network.indexer import preview_changes, previewing
from lessonnet.network.mirror import BRANCH_PREFIX, Head, NewCommit
from lessonnet.network.network import Network
from lessonnet.network.refusals import DeclinedError
from lessonnet.network.signing import Author, DirectorySigner
from lessonnet.protocol.network_config import NETWORK_CONFIG_FILE


class Proposal(NamedTuple):
    """What a workspace wants to publish, given the network as it was shown."""

    commit: NewCommit
    known: Collection[str]
    """The published files that the workspace can account for by itself."""


@dataclass(frozen=True)
class Delivery:
    """What came of publishing."""

    commit: str | None = None
    """The commit that was pushed, if any."""
    branch: str | None = None
    """The agent's branch, while it has something that the shared one lacks."""
    link: str | None = None
    """The web page that opens a pull request for that branch."""
    repaired: list[str] = field(default_factory=list)
    """Files that somebody else had changed in a signed directory."""


Propose = Callable[[NetworkIndex], Proposal]


def require_sound_config(index: NetworkIndex) -> None:
    """Raise unless the network's rules are understood in full. Every writer asks this first.

    A rule that cannot be read may be a revocation or a key. A maintainer mends the file with git.
    """
    if problem := index.config_problem():
        raise LessonnetError(f"nothing was published: {NETWORK_CONFIG_FILE}: {problem}")


class Publisher:
    """Publishes for one author to one network, and signs where the network asks for that."""

    def __init__(self, network: Network, author: Author) -> None:
        self._network = network
        self._mirror = network.mirror
        self._author = author
        self._branch_url = author.fork or network.remote.push_url or network.remote.url
        self._repairs: list[FileChange] = []

    def publish(self, propose: Propose, *, dry_run: bool) -> Delivery:
        """Push what `propose` makes of the network, asking it again whenever that has moved."""
        attempt = self._publish_by_branch if self._author.by_branch else self._publish_directly
        with self._network.writing() as index:
            delivery = self._network.retry_while_overtaken(
                index, lambda: attempt(index, propose, dry_run=dry_run)
            )
        return replace(delivery, repaired=[change.path for change in self._repairs])

    @contextmanager
    def view(self, index: NetworkIndex) -> Iterator[NetworkIndex]:
        """Yield the index as `publish` would show it to `propose`, as of the last fetch."""
        agent = self._author.agent
        by_branch = self._author.by_branch
        if not (by_branch or index.set_aside_reason(agent) or index.config.revoked_revisions):
            yield index  # the author sees what everyone does, so no lock is needed
            return
        with self._network.writing() as writable:
            branch_tip = None
            if by_branch and self._mirror.path.exists():
                branch_tip = self._mirror.branches().get(agent)
            with self._as_author_sees_it(writable, self._pending_changes(writable, branch_tip)):
                yield writable

    def _publish_directly(
        self, index: NetworkIndex, propose: Propose, *, dry_run: bool
    ) -> Delivery:
        """Make one attempt to push to the shared branch."""
        # Draft before fetching, so that with nothing to publish the network is not asked again.
        commit = self._draft(index, propose, pending=[])
        drafted_on = index.head
        if dry_run or not commit.files:
            return Delivery()
        head = self._network.catch_up(index)
        if head != drafted_on:
            commit = self._draft(index, propose, pending=[])
        if not commit.files:
            return Delivery()
        try:
            return Delivery(commit=self._network.push_commit(index, head, commit))
        except DeclinedError as error:
            raise DeclinedError(
                f'{error}. If it takes only pull requests, set `publish = "branch"` for it'
            ) from None

    def _publish_by_branch(
        self, index: NetworkIndex, propose: Propose, *, dry_run: bool
    ) -> Delivery:
        """Make one attempt to bring the agent's branch up to date.

        The branch is made anew as one commit on the shared one, or deleted if it asks for nothing.
        """
        agent = self._author.agent
        fetched = index.head
        if not fetched or not fetched.commit:
            raise LessonnetError(
                f"{self._network.remote} is empty, so there is nothing to branch from; "
                "a maintainer starts it with `lessonnet network init`"
            )
        old_tip = self._mirror.fetch_branches(self._branch_url, agent).get(agent)
        head = self._network.catch_up(index)  # after the branch, which a merge deletes last
        pending = self._pending_changes(index, old_tip)
        commit = self._draft(index, propose, pending=pending)
        if dry_run:
            if pending or commit.files:
                return self._branch_delivery(head, pushed=None)
            return Delivery()

        new_tip = old_tip
        if commit.files:
            files = {change.path: change for change in pending} | dict(commit.files)
            new_tip = self._mirror.commit(head, replace(commit, files=files))
            pending = self._mirror.changes(head.commit, new_tip)
        if not pending:
            new_tip = None
        moved = new_tip != old_tip
        if moved:
            self._mirror.move_branches(self._branch_url, {agent: (old_tip, new_tip)})
        if not pending:
            return Delivery()
        return self._branch_delivery(head, pushed=new_tip if moved else None)

    def _branch_delivery(self, head: Head, *, pushed: str | None) -> Delivery:
        agent = self._author.agent
        link = pull_request_url(
            network=self._network.remote.url,
            fork=self._branch_url,
            shared_branch=head.branch,
            agent=agent,
        )
        return Delivery(commit=pushed, branch=BRANCH_PREFIX + agent, link=link)

    def _pending_changes(self, index: NetworkIndex, branch_tip: str | None) -> list[FileChange]:
        """Return what the agent's branch still asks for.

        A branch that is out of date counts for nothing, and so is made anew from the workspace.
        """
        head = index.head
        if not (branch_tip and head and head.commit):
            return []
        home = f"{index.base}{self._author.agent}/"
        request = branch_request(self._mirror, head.commit, branch_tip, home)
        leaves_home = any(not change.path.startswith(home) for change in request.changes)
        if request.overtaken or leaves_home or self._brings_revoked(index, request.changes):
            return []
        return request.changes

    def _brings_revoked(self, index: NetworkIndex, changes: list[FileChange]) -> bool:
        """Return whether these changes would publish a revision that the maintainers revoked."""
        revoked = index.config.revoked_revisions
        if not revoked:
            return False
        paths = {change.path for change in changes}
        with previewing(index):
            preview_changes(index, self._mirror, self._author.agent, changes)
            lessons = index.published_by(self._author.agent)
        return any(lesson.path in paths and lesson.revision in revoked for lesson in lessons)

    def _draft(
        self, index: NetworkIndex, propose: Propose, *, pending: list[FileChange]
    ) -> NewCommit:
        """Return the commit that `propose` asks for, with any repairs and a signature added."""
        if reason := index.config.revocation(self._author.agent):
            raise LessonnetError(f"nothing was published: {reason}")
        with self._as_author_sees_it(index, pending) as signer:
            proposal = propose(index)
            commit = proposal.commit
            repairs = {change.path: change for change in self._repairs}
            signature_files = signer.signature_files(commit, proposal.known)
            files = {**repairs, **commit.files, **signature_files}
            if files:  # an agent with nothing to send is only a reader
                require_sound_config(index)
            return replace(commit, files=files)

    @contextmanager
    def _as_author_sees_it(
        self, index: NetworkIndex, pending: list[FileChange]
    ) -> Iterator[DirectorySigner]:
        """Show the author's directory with its pending changes made and any tampering undone.

        Yields the signer for the directory in that state, and notes the repairs that it takes.
        """
        agent = self._author.agent
        with previewing(index):
            preview_changes(index, self._mirror, agent, pending)
            seen = self._network.pins().manifests.get(agent) if index.config.keys(agent) else None
            signer = DirectorySigner(index, self._author, seen)
            self._repairs = signer.repairs(self._mirror)
            preview_changes(index, self._mirror, agent, self._repairs)
            yield signer
