"""Fetching, publishing and exporting."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.errors import FormatError, UnreachableError, UsageError
from lessonnet.protocol.names import Ref
from lessonnet.workspace import candidates
from lessonnet.workspace.export import ExportResult, export
from lessonnet.workspace.holdings import holding
from lessonnet.workspace.receive import Received, receive
from lessonnet.workspace.status import Status, status
from lessonnet.workspace.sync import SyncResult, network_problems, publish


class Sharing(Base):
    @operation
    def fetch(self, *, rebuild: bool = False) -> SyncResult:
        """Bring the cached network up to date, from nothing if `rebuild`, and do no more."""
        self._clone_if_missing()
        if rebuild:
            self._network.discard_cache()
        self._network.fetch()
        return self._finish(SyncResult(), dry_run=False)

    @operation
    def sync(
        self,
        *,
        pull: bool = True,
        push: bool = True,
        dry_run: bool = False,
        prune: bool = False,
        overwrite: Iterable[str] = (),
    ) -> SyncResult:
        """Fetch the network, tend the adopted copies (`pull`), and publish (`push`).

        `prune` allows many lessons to be retired at once. `overwrite` names lessons whose local
        file, or its absence, wins over what another machine published.
        """
        if push:
            self._settings.require_agent()
        refs = {self._own_ref(name) for name in overwrite}
        if not dry_run:
            self._clone_if_missing()
        settings, network = self._settings, self._network
        with self._writing(dry_run):
            network.fetch()
            with network.cached() as index, holding(settings, index, dry_run=dry_run) as holdings:
                received = receive(holdings) if pull else Received()
            result = SyncResult()
            if push:
                result = publish(settings, network, dry_run=dry_run, prune=prune, overwrite=refs)
        received.warnings.extend(result.warnings)
        return self._finish(replace(result, **vars(received)), dry_run)

    @operation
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

    @operation
    def status(self) -> Status:
        """What a sync would do and what is adopted, as of the last fetch. Works offline."""
        with suppress(UnreachableError), self._holdings(dry_run=True, fetch=True) as holdings:
            return status(holdings, self._network.remote)
        with self._holdings(dry_run=True) as holdings:
            return status(holdings, self._network.remote)

    def _clone_if_missing(self) -> None:
        if self._clone and self._settings.network and not self._clone.path.exists():
            self._clone.create(self._configured_remote(), self._settings.timeout)

    def _own_ref(self, name: str) -> Ref:
        """The ref of one of this agent's lessons, which may have no file or no entry."""
        if candidates.is_file_name(name):
            name = candidates.from_file(Path(name).resolve(), self._settings).ref
        with suppress(FormatError):
            if (ref := Ref.parse(name)).agent == self.agent:
                return ref
        raise UsageError(f"{name} is not the ref or the file of one of {self.agent}'s lessons")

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
