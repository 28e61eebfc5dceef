"""A proposed change to a network, judged by the roster of the branch that it is for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from lessonnet.errors import FormatError, UsageError
from lessonnet.git.repository import Repository
from lessonnet.git.trees import CommitTree, FolderTree, Tree, TreeFile
from lessonnet.maintain.checkout import commit_of
from lessonnet.maintain.findings import Finding, finding
from lessonnet.maintain.network_checks import (
    NetworkFiles,
    agents_in,
    base_of,
    charter_fault,
    charter_of,
    check_charter,
    check_collisions,
    ref_at,
)
from lessonnet.network.identity import VerifiedManifest, abbreviated_list, open_manifest
from lessonnet.protocol.layout import AgentPath, locate, size_limit
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
    account_name,
)
from lessonnet.protocol.published import Published, read_published
from lessonnet.protocol.records import COUNTS, RECORD_FILE, Vote, parse_record
from lessonnet.protocol.tombstones import RETIRED_FILE, Tombstone, parse_tombstones


@dataclass(frozen=True)
class Difference:
    """Two trees, and the paths at which they differ."""

    target: CommitTree
    """The tip of the branch that the change is for."""
    old: CommitTree
    """Where the change left that branch."""
    new: Tree
    paths: frozenset[str]

    @classmethod
    def of(cls, repository: Repository, base: str, head: str | None) -> Self:
        """With no `head`, the work tree: committed or not, tracked or not."""
        target, tip = commit_of(repository, base), commit_of(repository, head or "HEAD")
        if (fork_point := repository.merge_base(target, tip)) is None:
            raise UsageError(f"the change shares no history with {base}; fetch all of the history")
        new: Tree
        if head:
            new = CommitTree(repository, tip)
            paths = [change.path for change in repository.changes(fork_point, tip)]
        else:
            new, paths = FolderTree(repository.path), repository.uncommitted(fork_point)
        old = CommitTree(repository, fork_point)
        return cls(CommitTree(repository, target), old, new, frozenset(paths))


class Side:
    """The changed files of agents' directories, before or after. Broken ones are left out."""

    def __init__(self, tree: Tree, files: dict[TreeFile, AgentPath], paths: frozenset[str]) -> None:
        self.lessons: dict[Ref, tuple[str, Published]] = {}
        self.records: dict[str, list[Vote]] = {}
        self.tombstones: dict[Ref, Tombstone] = {}
        wanted = [
            file
            for file, place in files.items()
            if file.path in paths and file.regular and file.size <= size_limit(place)[0]
        ]
        for file, data in zip(wanted, tree.read(wanted), strict=True):
            place = files[file]
            with suppress(FormatError):
                if ref := ref_at(place):
                    self.lessons[ref] = file.path, read_published(parse_lesson(lesson_text(data)))
                elif place.file == RETIRED_FILE:
                    self.tombstones |= parse_tombstones(data, place.agent)
                elif RECORD_FILE.fullmatch(place.file):
                    self.records[file.path] = parse_record(data)[0]


class Change:
    def __init__(self, trees: Difference, charter: NetworkConfig | None = None) -> None:
        self.trees = trees
        self.charter = charter or charter_of(trees.target)
        self.base = base_of(trees.target)
        self.places = {path: locate(path, self.base) for path in sorted(trees.paths)}
        self.agents = sorted({place.agent for place in self.places.values() if place})
        self._old = NetworkFiles(trees.old, self.base, self.charter)
        self._new = NetworkFiles(trees.new, self.base, self.charter)
        self._files = self._new.of(self.agents)

    @cached_property
    def before(self) -> Side:
        return Side(self.trees.old, self._old.of(self.agents), self.trees.paths)

    @cached_property
    def after(self) -> Side:
        return Side(self.trees.new, self._files, self.trees.paths)

    @property
    def retired(self) -> list[Ref]:
        left = {ref_at(place) for place in self._files.values()}
        return [ref for ref in self.before.lessons if ref not in left]

    def check(self, author: str | None = None, account: str | None = None) -> Iterator[Finding]:
        paths = self.trees.paths
        if fault := charter_fault(self.trees.target):
            if paths - {NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE}:
                message = f"nobody can be checked against the base branch's roster ({fault})"
                yield finding(
                    "network-file", NETWORK_CONFIG_FILE, message, remedy="mend it first, alone"
                )
        elif not (account and account_name(account) in self.charter.maintainers.accounts):
            yield from self._check_scope(author, account)
        if paths & {NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE}:
            yield from check_charter(self.trees.new, self.charter)
            yield from () if charter_fault(self.trees.new) else self._check_roster()
        yield from self._new.check(
            {f: place for f, place in self._files.items() if f.path in paths}
        )
        everything = self._files | self._new.of(self._neighbours())
        yield from (found for found in check_collisions(everything) if found.path in paths)
        for agent in self.agents:
            yield from self._new.check_signature(agent, self._files, self._seal(agent))
        yield from self._check_lessons()
        yield from self._check_records()

    def _check_scope(self, author: str | None, account: str | None) -> Iterator[Finding]:
        allowed = [author] if author else self.agents
        if account and self.charter.roster:
            allowed = [agent for agent in allowed if agent in self.charter.agents_of(account)]
            if not self.charter.agents_of(account) and self.places:
                message = f"the roster lists no agent for the account {account}"
                yield finding("account", min(self.places), message)
                return
        home = f"{self.base}{allowed[0]}/" if allowed else "the author's directory"
        for path, place in self.places.items():
            if path in (NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE):
                remedy = "have one send it; to check it as one, pass --account"
                yield finding("scope", path, "only a maintainer may change it", remedy=remedy)
            elif not place or [place.agent] != allowed[:1]:
                yield finding("scope", path, f"it is outside {home}")
            elif reason := self.charter.revocation(place.agent):
                yield finding("revoked", path, reason)

    def _check_roster(self) -> Iterator[Finding]:
        """The agents that readers will set aside once the new roster is in force."""
        old, new = self.charter, charter_of(self.trees.new)
        files = NetworkFiles(self.trees.new, self.base, new)
        for agent in agents_in(self.trees.new, self.base):
            if old.keys(agent) and not (
                new.keys(agent) or new.maintainers.keys or new.revocation(agent)
            ):
                message = f"readers who saw {agent} sign will set it aside, as it now has no key"
                yield finding(
                    "roster", NETWORK_CONFIG_FILE, message, remedy="keep a key, or revoke it"
                )
            elif (old.keys(agent), old.require_signatures) != (
                new.keys(agent),
                new.require_signatures,
            ):
                for found in files.check_signature(agent, files.of([agent])):
                    yield finding("roster", NETWORK_CONFIG_FILE, found.message)

    def _neighbours(self) -> list[str]:
        """The agents whose files could collide with the changed ones."""

        def related(one: str, other: str) -> bool:
            one, other = f"{one.casefold()}-", f"{other.casefold()}-"
            return one.startswith(other) or other.startswith(one)

        others = set(agents_in(self.trees.new, self.base)) - set(self.agents)
        return [name for name in others if any(related(name, agent) for agent in self.agents)]

    def _seal(self, agent: str) -> VerifiedManifest | None:
        if keys := self.charter.keys(agent):
            target = NetworkFiles(self.trees.target, self.base, self.charter)
            directory = target.directory(agent, target.of([agent]))
            with suppress(FormatError):
                return open_manifest(directory, self.charter.id, keys, None)[1]
        return None

    def _check_lessons(self) -> Iterator[Finding]:
        for ref, (path, new) in self.after.lessons.items():
            line_of = new.lesson.document.header.line_of
            if new.lesson.revision in self.charter.revoked_revisions:
                reason = self.charter.revocation(ref.agent, new.lesson.revision)
                yield finding("revoked", path, str(reason))
            if ref not in self.before.lessons:
                continue
            _, old = self.before.lessons[ref]
            if new.metadata.created != old.metadata.created:
                message = f"`created` has moved from {old.metadata.created.isoformat()}"
                yield finding("created-moved", path, message, line_of("network", "created"))
            revised = new.lesson.revision != old.lesson.revision
            if revised and new.metadata.updated <= old.metadata.updated:
                message = "the text has changed, and `updated` has not moved on"
                yield finding("updated-stale", path, message, line_of("network", "updated"))
        for ref in self.retired:
            if ref not in self.after.tombstones:
                path, _ = self.before.lessons[ref]
                yield finding("missing-tombstone", path, "it is deleted with no tombstone")

    def _check_records(self) -> Iterator[Finding]:
        for path, votes in self.before.records.items():
            now = {(it.ref, it.revision): it for it in self.after.records.get(path, ())}
            lowered = [
                old.ref
                for old in votes
                for new in [now.get((old.ref, old.revision), Vote(old.ref, old.revision))]
                if any(getattr(new, count) < getattr(old, count) for count in COUNTS)
            ]
            if lowered:
                yield finding(
                    "count-lowered", path, f"counts have fallen for {abbreviated_list(lowered)}"
                )
