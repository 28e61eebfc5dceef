"""One of the networks that a workspace has joined, and how work is run against it.

Every command loads this module, so it imports the cache and the adopted copies only on use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from lessonnet.api.federation import qualify_refs
from lessonnet.errors import DamagedCacheError

if TYPE_CHECKING:
    from lessonnet.network.clone import Clone
    from lessonnet.network.index import NetworkIndex
    from lessonnet.network.network import Network
    from lessonnet.progress import Progress
    from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
    from lessonnet.workspace.settings import Settings

_P = ParamSpec("_P")
_R = TypeVar("_R")


class JoinedNetwork:
    """A network as one workspace sees it: the settings for it, its cache and its adopted copies."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.settings = settings
        self.clone: Clone | None = None
        """The user's own clone, if `network_dir` names one. Its origin is then the address."""
        self._progress = progress

    @property
    def name(self) -> str:
        return self.settings.network_name

    @cached_property
    def network(self) -> Network:
        from lessonnet.network.network import Network

        remote = self.clone.origin() if self.clone else self.settings.remote
        return Network(remote, self.settings.timeout, self._progress)

    def lock_workspace(self, *, dry_run: bool) -> AbstractContextManager[None]:
        """Hold the workspace's lock. A dry run writes nothing, so it takes none."""
        return nullcontext() if dry_run else self.settings.lock()

    def open_index(self, *, fetch: bool) -> AbstractContextManager[NetworkIndex]:
        """Open the cached index. With `fetch`, a network never yet fetched is fetched first."""
        return self.network.read() if fetch else self.network.cached()

    @contextmanager
    def open_adopted_lessons(
        self, *, dry_run: bool, fetch: bool = False
    ) -> Iterator[AdoptedLessons]:
        """Lock the workspace, and open the copies that it has adopted from this network."""
        from lessonnet.workspace.adopt.reconciling import open_adopted_lessons

        with (
            self.lock_workspace(dry_run=dry_run),
            self.open_index(fetch=fetch) as index,
            open_adopted_lessons(self.settings, index, dry_run=dry_run) as adopted,
        ):
            self.add_benchmark_gate(adopted)
            yield adopted

    def add_benchmark_gate(self, adopted: AdoptedLessons) -> None:
        """Have the policy prove each lesson before it adopts it, if a benchmark is configured."""
        if self.settings.prove.bench is not None:
            from lessonnet.learn.prove import BenchmarkGate

            adopted.benchmark_objections = BenchmarkGate(adopted)


def per_network(
    work: Callable[Concatenate[JoinedNetwork, _P], _R],
) -> Callable[Concatenate[JoinedNetwork, _P], _R]:
    """Decorate a function that works on one network, which is its first argument.

    If the network's cache proves damaged, the cache is discarded and the function runs once more.
    The refs in its result come back as `network:ref`, unless the network is the default one.
    """

    @wraps(work)
    def run(joined: JoinedNetwork, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            result = work(joined, *args, **kwargs)
        except DamagedCacheError:
            joined.network.discard_cache()
            result = work(joined, *args, **kwargs)
        if joined.settings.is_default:
            return result
        return qualify_refs(result, joined.name)

    return run
