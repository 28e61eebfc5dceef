"""A workspace's tie to one of its networks."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from lessonnet.api.federation import qualified
from lessonnet.errors import DamagedCacheError
from lessonnet.network.clone import Clone
from lessonnet.network.index import Index
from lessonnet.network.network import Network
from lessonnet.network.remote import Remote
from lessonnet.progress import Progress
from lessonnet.workspace.adopt.adopted_lessons import Holdings, holding
from lessonnet.workspace.settings import Settings

_T = TypeVar("_T")


@dataclass(eq=False)
class Link:
    settings: Settings
    progress: Progress
    clone: Clone | None = None

    @property
    def name(self) -> str:
        return self.settings.source

    @property
    def configured(self) -> Remote:
        return self.settings.remote

    @cached_property
    def network(self) -> Network:
        remote = self.clone.origin() if self.clone else self.configured
        return Network(remote, self.settings.timeout, self.progress)

    def run(self, work: Callable[["Link"], _T]) -> _T:
        """Start again on a fresh cache if the old one is damaged."""
        try:
            result = work(self)
        except DamagedCacheError:
            self.network.discard_cache()
            result = work(self)
        return result if self.settings.is_default else qualified(result, self.name)

    def writing(self, dry_run: bool) -> AbstractContextManager[None]:
        return nullcontext() if dry_run else self.settings.lock()

    @contextmanager
    def holdings(self, dry_run: bool, fetch: bool = False) -> Iterator[Holdings]:
        """With `fetch`, a network that was never fetched is fetched first."""
        with (
            self.writing(dry_run),
            self.network.read() if fetch else self.network.cached() as index,
            holding(self.settings, index, dry_run=dry_run) as holdings,
        ):
            yield self.gated(holdings)

    def gated(self, holdings: Holdings) -> Holdings:
        if "bench" in self.settings.prove:
            from lessonnet.learn.prove import Gate

            holdings.gate = Gate(holdings)
        return holdings

    def tend(self, work: Callable[[Holdings], _T], *, dry_run: bool, fetch: bool = False) -> _T:
        def with_holdings(link: Link) -> _T:
            with link.holdings(dry_run, fetch) as holdings:
                return work(holdings)

        return self.run(with_holdings)

    def read(self, work: Callable[[Index], _T], *, fetch: bool = True) -> _T:
        def with_index(link: Link) -> _T:
            with link.network.read() if fetch else link.network.cached() as index:
                return work(index)

        return self.run(with_index)
