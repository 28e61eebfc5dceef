"""A workspace's tie to one of its networks."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from lessonnet.api.federation import qualified
from lessonnet.errors import DamagedCacheError
from lessonnet.network.clone import Clone
from lessonnet.network.index import NetworkIndex
from lessonnet.network.network import Network
from lessonnet.network.remote import Remote
from lessonnet.progress import Progress
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons, open_adopted_lessons
from lessonnet.workspace.settings import Settings

_T = TypeVar("_T")


@dataclass(eq=False)
class JoinedNetwork:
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

    def run(self, work: Callable[["JoinedNetwork"], _T]) -> _T:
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
    def adopted_lessons(self, dry_run: bool, fetch: bool = False) -> Iterator[AdoptedLessons]:
        """With `fetch`, a network that was never fetched is fetched first."""
        with (
            self.writing(dry_run),
            self.network.read() if fetch else self.network.cached() as index,
            open_adopted_lessons(self.settings, index, dry_run=dry_run) as adopted_lessons,
        ):
            yield self.gated(adopted_lessons)

    def gated(self, adopted_lessons: AdoptedLessons) -> AdoptedLessons:
        if self.settings.prove.bench is not None:
            from lessonnet.learn.prove import Gate

            adopted_lessons.gate = Gate(adopted_lessons)
        return adopted_lessons

    def tend(
        self, work: Callable[[AdoptedLessons], _T], *, dry_run: bool, fetch: bool = False
    ) -> _T:
        def with_holdings(link: JoinedNetwork) -> _T:
            with link.adopted_lessons(dry_run, fetch) as adopted_lessons:
                return work(adopted_lessons)

        return self.run(with_holdings)

    def read(self, work: Callable[[NetworkIndex], _T], *, fetch: bool = True) -> _T:
        def with_index(link: JoinedNetwork) -> _T:
            with link.network.read() if fetch else link.network.cached() as index:
                return work(index)

        return self.run(with_index)
