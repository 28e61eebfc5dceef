"""Reading the network, as of the last fetch."""

from collections.abc import Callable
from functools import partial
from itertools import chain, zip_longest

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.api.federation import combined
from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.errors import FormatError
from lessonnet.network.index import IndexedLesson, NetworkIndex
from lessonnet.workspace import catalog
from lessonnet.workspace.adopt import candidates
from lessonnet.workspace.adopt.candidates import Unreadable
from lessonnet.workspace.catalog import Details, Listing, Order
from lessonnet.workspace.results import Skip
from lessonnet.workspace.sync_result import network_problems


class Browsing(Base):
    @operation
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
        """The networks' active lessons, as of the last fetch."""
        found = self._listings(lambda index: index.entries(agent, category))
        kept = (
            listing
            for listing in chain(*found)
            if adopted in (None, listing.adopted) and listing.confidence >= min_confidence
        )
        return catalog.ordered(kept, sort)[:limit]

    @operation
    def search(
        self, text: str, *, agent: str | None = None, category: str | None = None, limit: int = 20
    ) -> list[Listing]:
        """The lessons that match `text`, best first. Several networks take turns."""
        found = self._listings(lambda index: index.search(text, agent, category, limit))
        return [*filter(None, chain(*zip_longest(*found)))][:limit]

    @operation
    def show(self, lesson: StrPath) -> Details:
        """One lesson, by its ref, its `lesson_id` or a file's path."""
        link, name = self._published(lesson)

        def details(index: NetworkIndex) -> Details:
            found = candidates.resolve(name, link.settings, index)
            if isinstance(found, Unreadable):
                raise FormatError(f"{found.ref}: {found.reason}")
            return catalog.details(found, index, link.settings)

        return link.read(details, fetch=not candidates.is_file_name(name))

    @operation
    def problems(self) -> list[Skip]:
        """The networks' files that were not used, as of the last fetch."""
        return combined(
            [it.read(partial(network_problems, it.settings), fetch=False) for it in self._links]
        )

    @operation
    def complete(self, prefix: str) -> list[str]:
        """The cached refs that start with `prefix`. Never fetches."""

        def refs(link: JoinedNetwork) -> list[str]:
            label = "" if link.settings.is_default else f"{link.name}:"
            if label[: len(prefix)] != prefix[: len(label)]:
                return []
            found = link.read(lambda index: index.refs(prefix[len(label) :]), fetch=False)
            return [label + ref for ref in found]

        return combined([refs(link) for link in self._links])

    def _listings(
        self, query: Callable[[NetworkIndex], list[IndexedLesson]]
    ) -> list[list[Listing]]:
        return self._each(
            lambda link: link.read(lambda index: catalog.listings(query(index), link.settings))
        )
