"""Reading the network, as of the last fetch."""

from os import fspath

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.errors import FormatError
from lessonnet.workspace import candidates, catalog
from lessonnet.workspace.candidates import Unreadable
from lessonnet.workspace.catalog import Details, Listing, Order
from lessonnet.workspace.copies import adopted_refs
from lessonnet.workspace.survey import Skip
from lessonnet.workspace.sync import network_problems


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
        """The network's active lessons, as of the last fetch."""
        with self._network.read() as index:
            found = catalog.listings(index.entries(agent, category), adopted_refs(self._settings))
        kept = (
            listing
            for listing in found
            if adopted in (None, listing.adopted) and listing.confidence >= min_confidence
        )
        return catalog.ordered(kept, sort)[:limit]

    @operation
    def search(
        self, text: str, *, agent: str | None = None, category: str | None = None, limit: int = 20
    ) -> list[Listing]:
        """The lessons that match `text`, best first."""
        with self._network.read() as index:
            entries = index.search(text, agent, category, limit)
            return catalog.listings(entries, adopted_refs(self._settings))

    @operation
    def show(self, lesson: StrPath) -> Details:
        """One lesson, by its ref, its `lesson_id` or a file's path."""
        name = fspath(lesson)
        with (
            self._network.cached()
            if candidates.is_file_name(name)
            else self._network.read() as index
        ):
            found = candidates.resolve(name, self._settings, index)
            if isinstance(found, Unreadable):
                raise FormatError(f"{found.ref}: {found.reason}")
            return catalog.details(found, index, adopted_refs(self._settings))

    @operation
    def problems(self) -> list[Skip]:
        """The network's files that could not be read, as of the last fetch."""
        with self._network.cached() as index:
            return network_problems(index)

    @operation
    def complete(self, prefix: str) -> list[str]:
        """The cached refs that start with `prefix`. Never fetches."""
        with self._network.cached() as index:
            return index.refs(prefix)
