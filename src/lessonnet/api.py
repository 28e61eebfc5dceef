"""The Python API: a workspace, with a method for each command."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property, wraps
from os import PathLike, fspath
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

from lessonnet.errors import (
    DamagedCacheError,
    FormatError,
    LessonnetError,
    UnreachableError,
    UsageError,
)
from lessonnet.network.clone import Clone
from lessonnet.network.network import Network
from lessonnet.network.remote import Remote, embedded_remote
from lessonnet.progress import Progress, unwatched
from lessonnet.protocol.names import Ref
from lessonnet.workspace import candidates, catalog
from lessonnet.workspace.adopt import AdoptResult, adopt
from lessonnet.workspace.candidates import Candidate, Unreadable
from lessonnet.workspace.catalog import Details, Listing, Order
from lessonnet.workspace.copies import adopted_refs
from lessonnet.workspace.export import ExportResult, export
from lessonnet.workspace.review import Review, review
from lessonnet.workspace.settings import load_settings, write_settings
from lessonnet.workspace.status import Status, status
from lessonnet.workspace.survey import Skip
from lessonnet.workspace.sync import SyncResult, network_problems, publish

StrPath: TypeAlias = str | PathLike[str]
_P = ParamSpec("_P")
_R = TypeVar("_R")


def _operation(
    method: Callable[Concatenate["Workspace", _P], _R],
) -> Callable[Concatenate["Workspace", _P], _R]:
    """Start again on a fresh cache if the old one is damaged, and name a failing file."""

    @wraps(method)
    def run(self: "Workspace", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            try:
                return method(self, *args, **kwargs)
            except DamagedCacheError:
                self._network.discard_cache()
                return method(self, *args, **kwargs)
        except OSError as error:
            raise LessonnetError(f"{error.filename or self.root}: {error.strerror}") from error

    return run


class Workspace:
    """One agent's lessons and its network.

    `lessonnet.toml` is looked for from `path` upward, and the other arguments override it.
    Relative paths among them start at `path`.
    """

    def __init__(
        self,
        path: StrPath = ".",
        *,
        agent: str | None = None,
        network: StrPath | None = None,
        network_dir: StrPath | None = None,
        lessons: StrPath | None = None,
        timeout: float | None = None,
        progress: Progress = unwatched,
    ) -> None:
        self._settings = load_settings(
            Path(path),
            agent=agent,
            network=None if network is None else fspath(network),
            lessons=None if lessons is None else Path(lessons),
            timeout=timeout,
        )
        self._clone = None if network_dir is None else Clone(Path(path, network_dir).resolve())
        self._named_network = network is not None
        self._progress = progress

    @classmethod
    def init(
        cls, path: StrPath = ".", *, agent: str, network: StrPath | None = None, force: bool = False
    ) -> Self:
        """Make `path` a workspace. Settings that it has already are changed only with `force`."""
        write_settings(Path(path), agent, None if network is None else fspath(network), force)
        workspace = cls(path)
        workspace._settings.lessons.mkdir(parents=True, exist_ok=True)
        return workspace

    @property
    def root(self) -> Path:
        return self._settings.root

    @property
    def agent(self) -> str | None:
        return self._settings.agent

    @property
    def network(self) -> str:
        """The network's address, less any credentials."""
        return str(self._network.remote)

    @_operation
    def fetch(self, *, rebuild: bool = False) -> SyncResult:
        """Bring the cached network up to date, from nothing if `rebuild`, and do no more."""
        self._clone_if_missing()
        if rebuild:
            self._network.discard_cache()
        self._network.fetch()
        return self._finish(SyncResult(), dry_run=False)

    @_operation
    def sync(
        self,
        *,
        pull: bool = True,
        push: bool = True,
        dry_run: bool = False,
        prune: bool = False,
        overwrite: Iterable[str] = (),
    ) -> SyncResult:
        """Fetch the network and publish the agent's lessons.

        `prune` allows many lessons to be retired at once. `overwrite` names lessons whose local
        file wins over a revision from another machine.
        """
        if push:
            self._settings.require_agent()
        if not dry_run:
            self._clone_if_missing()
        network = self._network
        network.fetch()
        if not push:
            return self._finish(SyncResult(), dry_run)
        refs = {self._own_ref(name) for name in overwrite}
        with self._writing(dry_run):
            result = publish(self._settings, network, dry_run=dry_run, prune=prune, overwrite=refs)
        return self._finish(result, dry_run)

    @_operation
    def lessons(
        self,
        *,
        agent: str | None = None,
        category: str | None = None,
        adopted: bool | None = None,
        min_confidence: float = 0.0,
        sort: Order = "ref",
        limit: int | None = None,
    ) -> list[Listing]:
        """The network's active lessons, as of the last fetch."""
        with self._network.read() as index:
            found = catalog.listings(index.entries(agent, category), adopted_refs(self._settings))
        kept = (
            listing
            for listing in found
            if adopted in (None, listing.adopted) and listing.confidence >= min_confidence
        )
        return catalog.ordered(kept, sort)[:limit]

    @_operation
    def search(
        self, text: str, *, agent: str | None = None, category: str | None = None, limit: int = 20
    ) -> list[Listing]:
        """The lessons that match `text`, best first."""
        with self._network.read() as index:
            entries = index.search(text, agent, category, limit)
            return catalog.listings(entries, adopted_refs(self._settings))

    @_operation
    def show(self, lesson: StrPath) -> Details:
        """One lesson, by its ref, its `lesson_id` or a file's path."""
        with self._candidates([lesson]) as [found]:
            if isinstance(found, Unreadable):
                raise FormatError(f"{found.ref}: {found.reason}")
            return catalog.details(found, adopted_refs(self._settings))

    @_operation
    def review(
        self, *lessons: StrPath, everything: bool = False, source: StrPath | None = None
    ) -> list[Review]:
        """Judge the named lessons, `everything` by other agents, or a `source` folder's."""
        with self._candidates(lessons, everything, source) as found:
            return review(found, self._settings)

    @_operation
    def adopt(
        self,
        *lessons: StrPath,
        everything: bool = False,
        source: StrPath | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> AdoptResult:
        """Copy lessons, chosen as for `review`, into lessons/adopted/."""
        with self._writing(dry_run), self._candidates(lessons, everything, source) as found:
            return adopt(found, self._settings, self._progress, force=force, dry_run=dry_run)

    @_operation
    def export(
        self,
        output: StrPath,
        *,
        lesson: StrPath | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> ExportResult:
        """Write the agent's lessons, or one file, to a folder. Uses no git."""
        file = None if lesson is None else Path(lesson).resolve()
        return export(self._settings, Path(output).resolve(), file, force=force, dry_run=dry_run)

    @_operation
    def status(self) -> Status:
        """What a sync would do and what is adopted, as of the last fetch. Works offline."""
        with suppress(UnreachableError), self._network.read() as index:
            return status(self._settings, self._network.remote, index)
        with self._network.cached() as index:
            return status(self._settings, self._network.remote, index)

    @_operation
    def problems(self) -> list[Skip]:
        """The network's files that could not be read, as of the last fetch."""
        with self._network.cached() as index:
            return network_problems(index)

    @_operation
    def complete(self, prefix: str) -> list[str]:
        """The cached refs that start with `prefix`. Never fetches."""
        with self._network.cached() as index:
            return index.refs(prefix)

    @cached_property
    def _network(self) -> Network:
        remote = self._clone.origin() if self._clone else self._configured_remote()
        if self._named_network and remote.key != self._configured_remote().key:
            raise UsageError(f"--network-dir is a clone of {remote}, so leave out --network")
        return Network(remote, self._settings.timeout, self._progress)

    def _configured_remote(self) -> Remote:
        return Remote(self._settings.network) if self._settings.network else embedded_remote()

    def _clone_if_missing(self) -> None:
        if self._clone and self._settings.network and not self._clone.path.exists():
            self._clone.create(self._configured_remote(), self._settings.timeout)

    def _writing(self, dry_run: bool) -> AbstractContextManager[None]:
        return nullcontext() if dry_run else self._settings.lock()

    def _own_ref(self, name: str) -> Ref:
        """The ref of one of this agent's lessons, which may have no file or no entry."""
        if candidates.is_file_name(name):
            name = candidates.from_file(Path(name).resolve(), self._settings).ref
        with suppress(FormatError):
            if (ref := Ref.parse(name)).agent == self.agent:
                return ref
        raise UsageError(f"{name} is not the ref or the file of one of {self.agent}'s lessons")

    @contextmanager
    def _candidates(
        self, lessons: Iterable[StrPath], everything: bool = False, source: StrPath | None = None
    ) -> Iterator[list[Candidate | Unreadable]]:
        names = [fspath(lesson) for lesson in lessons]
        fetch = everything or not all(map(candidates.is_file_name, names))
        with self._network.read() if fetch else self._network.cached() as index:
            found = [candidates.resolve(name, self._settings, index) for name in names]
            if everything:
                others = [ref for ref in index.refs() if Ref(ref).agent != self.agent]
                found += candidates.from_network(index, others)
            if source is not None:
                if not Path(source).is_dir():
                    raise UsageError(f"there is no folder {source}")
                found += candidates.from_folder(Path(source).resolve(), self._settings)
            yield found

    def _finish(self, result: SyncResult, dry_run: bool) -> SyncResult:
        if self._clone and not dry_run and (why := self._network.fast_forward(self._clone)):
            result.warnings.append(f"{self._clone.path} was not brought up to date: {why}")
        with self._network.cached() as index:
            lessons, agents = index.size()
            return replace(
                result,
                network=self.network,
                network_lessons=lessons,
                network_agents=agents,
                problems=network_problems(index),
            )
