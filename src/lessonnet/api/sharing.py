"""Fetching, publishing and exporting."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.api.federation import combined, skipped_anywhere
from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.errors import FormatError, LessonnetError, UnreachableError, UsageError
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt import candidates
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons, open_adopted_lessons
from lessonnet.workspace.publish.publishing import publish
from lessonnet.workspace.sync_result import Failure, SyncResult, network_problems

if TYPE_CHECKING:
    from lessonnet.workspace.publish.export import ExportResult
    from lessonnet.workspace.status import Status

_R = TypeVar("_R", bound="SyncResult | Status")


class Sharing(Base):
    @operation
    def fetch(self, *, rebuild: bool = False) -> SyncResult:
        """Bring the cached networks up to date, from nothing if `rebuild`, and do no more."""

        def fetch(link: JoinedNetwork) -> SyncResult:
            _clone_if_missing(link)
            if rebuild:
                link.network.discard_cache()
            link.network.fetch()
            return _finish(link, SyncResult(), dry_run=False)

        return self._sync_each(fetch)

    @operation
    def sync(
        self,
        *,
        pull: bool = True,
        push: bool = True,
        dry_run: bool = False,
        prune: bool = False,
        overwrite: Iterable[str] = (),
        resign: bool = False,
        repin: bool = False,
    ) -> SyncResult:
        """Fetch each network, tend the adopted copies (`pull`), and publish (`push`).

        `prune` allows many lessons to be retired at once. `overwrite` names lessons whose local
        file, or its absence, wins over what another machine published. `resign` signs the agent's
        directory as it stands, and `repin` trusts a network's keys and history as they stand.
        """
        writable = [link for link in self._links if push and link.settings.publish != "never"]
        for link in writable:
            link.settings.require_agent()
        own = [self._own_file(name) for name in overwrite]
        if repin and (dry_run or self._links[1:]):
            raise UsageError("--repin is for one --network at a time, and has no dry run")

        def sync(link: JoinedNetwork) -> SyncResult:
            settings, result = link.settings, SyncResult()
            if not dry_run:
                _clone_if_missing(link)
            network = link.network
            with link.writing(dry_run):
                if repin:
                    network.repin()
                network.fetch()
                with (
                    network.cached() as index,
                    open_adopted_lessons(settings, index, dry_run=dry_run) as held,
                ):
                    result = _received(link.gated(held)) if pull else result
                if link in writable:
                    refs = {
                        Ref(f"{settings.agent}/{name}")
                        for where, name in own
                        if where in ("", link.name)
                    }
                    sent = publish(
                        settings,
                        network,
                        dry_run=dry_run,
                        prune=prune,
                        overwrite=refs,
                        resign=resign,
                    )
                    result = combined([result, sent])
                elif push and not writable:
                    result.warnings.append("the network is read-only, so nothing was published")
            return _finish(link, result, dry_run)

        return self._sync_each(sync)

    @operation
    def export(
        self,
        output: StrPath,
        *,
        lesson: StrPath | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> "ExportResult":
        """Write the agent's lessons, or one file, to a folder. Uses no git."""
        from lessonnet.workspace.publish.export import export

        file = None if lesson is None else Path(lesson).resolve()
        settings = self._links[0].settings
        return export(settings, Path(output).resolve(), file, force=force, dry_run=dry_run)

    @operation
    def status(self) -> "Status":
        """What a sync would do and what is adopted, as of the last fetch. Works offline."""
        from lessonnet.workspace.status import Status, status

        def of(link: JoinedNetwork) -> Status:
            work = partial(status, network=link.network)
            with suppress(UnreachableError):
                return link.tend(work, dry_run=True, fetch=True)
            return link.tend(work, dry_run=True)

        return _together({link: of(link) for link in self._links})

    def _sync_each(self, work: Callable[[JoinedNetwork], SyncResult]) -> SyncResult:
        """One network's failure does not stop the others."""
        results, failures = {}, []
        for link in self._links:
            try:
                results[link] = link.run(work)
            except LessonnetError as error:
                if not self._links[1:]:
                    raise
                failures.append(Failure(link.name, str(error), error.exit_code))
        return replace(_together(results) if results else SyncResult(), failures=failures)

    def _own_file(self, name: str) -> tuple[str, str]:
        """The network, if one is named, and `category/slug`. It may have no file or no entry."""
        if candidates.is_file_name(name):
            name = candidates.from_file(Path(name).resolve(), self._default.settings).ref
        where, _, bare = name.rpartition(":")
        agents = [link.settings.agent for link in self._all if where in ("", link.name)]
        with suppress(FormatError):
            if (ref := Ref.parse(bare)).agent in agents:
                return where, ref.partition("/")[2]
        raise UsageError(f"{name} is not the ref or the file of one of {self.agent}'s lessons")


def _received(adopted_lessons: AdoptedLessons) -> SyncResult:
    policy = adopted_lessons.settings.policy
    if not (
        adopted_lessons.copies or adopted_lessons.broken or policy.auto_adopt or policy.explore
    ):
        return SyncResult()
    from lessonnet.workspace.adopt.receive import receive

    return SyncResult(**vars(receive(adopted_lessons)))


def _together(results: Mapping[JoinedNetwork, _R]) -> _R:
    skips = [
        it.skipped for link, it in results.items() if it.skipped or link.settings.publish != "never"
    ]
    warnings = [
        warning if link.settings.is_default else f"{link.name}: {warning}"
        for link, result in results.items()
        for warning in result.warnings
    ]
    return replace(
        combined([*results.values()]), skipped=skipped_anywhere(skips), warnings=warnings
    )


def _clone_if_missing(link: JoinedNetwork) -> None:
    if link.clone and link.settings.network and not link.clone.path.exists():
        link.clone.create(link.configured, link.settings.timeout)


def _finish(link: JoinedNetwork, result: SyncResult, dry_run: bool) -> SyncResult:
    if link.clone and not dry_run and (why := link.network.fast_forward(link.clone)):
        result.warnings.append(f"{link.clone.path} was not brought up to date: {why}")
    with link.network.cached() as index:
        lessons, agents = index.size()
        return replace(
            result,
            network=str(link.network.remote),
            network_lessons=lessons,
            network_agents=agents,
            problems=network_problems(link.settings, index),
        )
