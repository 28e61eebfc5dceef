"""A proposed change to a network, such as a pull request: what it touches, before and after."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from lessonnet.errors import FormatError, UsageError
from lessonnet.git.repository import Repository
from lessonnet.git.trees import CommitTree, FolderTree, Tree
from lessonnet.maintain.checkout import require_commit
from lessonnet.maintain.network_tree import (
    AgentFiles,
    is_readable,
    list_agent_files,
    read_config,
    ref_at,
)
from lessonnet.network.base_folder import find_base
from lessonnet.protocol.layout import AgentPath, locate
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.published import Metadata, read_published
from lessonnet.protocol.records import RECORD_FILE, Vote, parse_record
from lessonnet.protocol.tombstones import RETIRED_FILE, Tombstone, parse_tombstones


@dataclass(frozen=True)
class TreeDiff:
    """The trees before and after a change, and the paths at which they differ."""

    target: CommitTree
    """The tip of the branch that the change is for."""
    old: CommitTree
    """Where the change left that branch."""
    new: Tree
    paths: frozenset[str]

    @classmethod
    def between(cls, repository: Repository, base: str, head: str | None) -> Self:
        """Return what `head` has changed since it left `base`.

        With no `head`, the work tree is compared: committed or not, tracked or not.
        """
        target = require_commit(repository, base)
        tip = require_commit(repository, head or "HEAD")
        fork_point = repository.merge_base(target, tip)
        if fork_point is None:
            raise UsageError(f"the change shares no history with {base}; fetch all of the history")
        new: Tree
        if head:
            new = CommitTree(repository, tip)
            paths = [change.path for change in repository.changes(fork_point, tip)]
        else:
            new = FolderTree(repository.path)
            paths = repository.uncommitted(fork_point)
        return cls(
            target=CommitTree(repository, target),
            old=CommitTree(repository, fork_point),
            new=new,
            paths=frozenset(paths),
        )


class PublishedFile(NamedTuple):
    """A published lesson, with its path in the network."""

    path: str
    lesson: Lesson
    metadata: Metadata


@dataclass
class ChangedFiles:
    """What the changed files of agents' directories hold, either before the change or after it."""

    lessons: dict[Ref, PublishedFile] = field(default_factory=dict)
    records: dict[str, list[Vote]] = field(default_factory=dict)
    """The votes in each record, by its path."""
    tombstones: dict[Ref, Tombstone] = field(default_factory=dict)

    @classmethod
    def read(cls, tree: Tree, files: AgentFiles, changed_paths: frozenset[str]) -> Self:
        """Parse those of `files` that have changed. Broken ones are left out."""
        wanted = [
            file
            for file, place in files.items()
            if file.path in changed_paths and is_readable(file, place)
        ]
        parsed = cls()
        for file, data in zip(wanted, tree.read(wanted), strict=True):
            with suppress(FormatError):
                parsed._add(file.path, files[file], data)
        return parsed

    def _add(self, path: str, place: AgentPath, data: bytes) -> None:
        if ref := ref_at(place):
            published = read_published(parse_lesson(lesson_text(data)))
            self.lessons[ref] = PublishedFile(path, published.lesson, published.metadata)
        elif place.file == RETIRED_FILE:
            self.tombstones.update(parse_tombstones(data, place.agent))
        elif RECORD_FILE.fullmatch(place.file):
            votes, _ = parse_record(data)
            self.records[path] = votes


class ProposedChange:
    """A diff, read as a change to agents' lessons, records and tombstones.

    Attributes:
        config: That of the target branch, so that a change cannot rewrite its own rules.
        base: The folder that holds the agents' directories.
        places: Each changed path, in order, with its place in an agent's directory if it has one.
        agents: Those whose directories the change touches.
        new_files: Every file of those agents after the change, whether it has changed or not.
    """

    def __init__(self, diff: TreeDiff, config: NetworkConfig | None = None) -> None:
        self.diff = diff
        self.config = config or read_config(diff.target)
        self.base = find_base(diff.target)
        self.places = {path: locate(path, self.base) for path in sorted(diff.paths)}
        self.agents = sorted({place.agent for place in self.places.values() if place})
        self.new_files = list_agent_files(diff.new, self.base, self.agents)

    @cached_property
    def before(self) -> ChangedFiles:
        old_files = list_agent_files(self.diff.old, self.base, self.agents)
        return ChangedFiles.read(self.diff.old, old_files, self.diff.paths)

    @cached_property
    def after(self) -> ChangedFiles:
        return ChangedFiles.read(self.diff.new, self.new_files, self.diff.paths)

    def deleted_refs(self) -> list[Ref]:
        """Return the refs that no longer have a file. A renamed lesson's old ref is among them."""
        remaining = {ref_at(place) for place in self.new_files.values()}
        return [ref for ref in self.before.lessons if ref not in remaining]
