"""What every method of a workspace needs: its networks, and which of them a name means."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from os import PathLike, fspath
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.errors import LessonnetError, UnknownLessonError, UnreachableError, UsageError
from lessonnet.network.clone import Clone
from lessonnet.network.remote import Remote, is_missing_path, resolve_url
from lessonnet.progress import Progress, no_progress
from lessonnet.protocol.names import is_agent
from lessonnet.workspace.adopt.candidates import is_file_name, is_named, spellings_of
from lessonnet.workspace.adopt.copies import adopted_refs
from lessonnet.workspace.root import NO_WORKSPACE, SETTINGS_FILE
from lessonnet.workspace.settings import Publishing, load_settings
from lessonnet.workspace.settings_editor import add_network, start_workspace

StrPath: TypeAlias = str | PathLike[str]
_P = ParamSpec("_P")
_R = TypeVar("_R")
_W = TypeVar("_W", bound="Base")


def operation(
    method: Callable[Concatenate[_W, _P], _R],
) -> Callable[Concatenate[_W, _P], _R]:
    """Name a file that fails."""

    @wraps(method)
    def run(self: _W, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return method(self, *args, **kwargs)
        except OSError as error:
            raise LessonnetError(f"{error.filename or self.root}: {error.strerror}") from error

    return run


class Base:
    def __init__(
        self,
        path: StrPath = ".",
        *,
        agent: str | None = None,
        network: StrPath | None = None,
        network_dir: StrPath | None = None,
        lessons: StrPath | None = None,
        timeout: float | None = None,
        progress: Progress = no_progress,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        folder = None if lessons is None else Path(lessons)
        settings = load_settings(Path(path), agent=agent, lessons=folder, timeout=timeout)
        self._all = self._links = [JoinedNetwork(each, progress) for each in settings]
        self._progress, self._warn = progress, warn
        self._overrides = folder and settings[0].lessons, agent
        if len({link.configured.key for link in self._all}) < len(self._all):
            raise UsageError("two networks in lessonnet.toml have the same address; remove one")
        if network is not None:
            self._links = [self._choose(fspath(network), Path(path).resolve())]
        if network_dir is not None:
            self._use_clone(Clone(Path(path, network_dir).resolve()), named=network is not None)

    @classmethod
    def init(
        cls, path: StrPath = ".", *, agent: str, network: StrPath | None = None, force: bool = False
    ) -> Self:
        """Make `path` a workspace. Settings that it has already are changed only with `force`."""
        start_workspace(Path(path), agent, None if network is None else fspath(network), force)
        workspace = cls(path)
        workspace._default.settings.lessons.mkdir(parents=True, exist_ok=True)
        return workspace

    @operation
    def add_network(self, name: str, url: StrPath, publish: Publishing = "never") -> None:
        """Join one more network. It gets only the lessons that name it under `share`."""
        if not (self.root / SETTINGS_FILE).exists():
            raise UsageError(NO_WORKSPACE)
        address = resolve_url(fspath(url), Path.cwd())
        if twin := self._at(Remote(address)):
            raise UsageError(
                f"this workspace has that network already, as {twin.name}; "
                f"change or remove it in {SETTINGS_FILE}"
            )
        add_network(self.root, name, address, publish)
        settings = load_settings(
            self.root, agent=self.agent, lessons=self._default.settings.lessons
        )
        self._all = self._links = [JoinedNetwork(each, self._progress) for each in settings]

    @property
    def root(self) -> Path:
        return self._default.settings.root

    @property
    def agent(self) -> str | None:
        return self._default.settings.agent

    @property
    def network(self) -> str:
        """The first network's address, less any credentials."""
        return str(self._links[0].network.remote)

    @property
    def _default(self) -> JoinedNetwork:
        return self._all[0]

    def _each(
        self, work: Callable[[JoinedNetwork], _R], links: Iterable[JoinedNetwork] | None = None
    ) -> list[_R]:
        """The results from the networks that can be reached, of which there must be one."""
        results, errors = [], {}
        for link in self._links if links is None else links:
            try:
                results.append(work(link))
            except UnreachableError as error:
                errors[link.name] = error
        if errors and not results:
            raise next(iter(errors.values()))
        for name, cause in errors.items():
            self._warn(f"left out the network {name}: {cause}")
        return results

    def _published(self, lesson: StrPath) -> tuple[JoinedNetwork, str]:
        """The network that has a lesson, and its name there."""
        if is_file_name(name := fspath(lesson)):
            return self._default, name
        return self._route(name, lambda link: link.read(partial(is_named, name)))

    def _held(self, lesson: StrPath) -> tuple[JoinedNetwork, str]:
        """The network that a local lesson came from, and its name there."""
        if is_file_name(name := fspath(lesson)):
            within = Path(name).resolve().is_relative_to
            named = (link for link in self._all[1:] if within(link.settings.adopted.resolve()))
            return next(named, self._default), name

        def has_copy(link: JoinedNetwork) -> bool:
            names = {it for ref in adopted_refs(link.settings) for it in (ref, ref.lesson_id)}
            return not names.isdisjoint(spellings_of(name))

        return self._route(name, has_copy)

    def _route(self, name: str, has: Callable[[JoinedNetwork], bool]) -> tuple[JoinedNetwork, str]:
        prefix, colon, rest = name.strip().partition(":")
        for link in self._all:
            if colon and prefix.lower() == link.name:
                return link, rest
        found = []
        for link in self._links if self._links[1:] else ():
            with suppress(UnreachableError):
                found += [link] * has(link)
        if found[1:]:
            names = " or ".join(f"{link.name}:{name}" for link in found)
            raise UnknownLessonError(f"several networks have {name}; name {names}")
        return (found or self._links)[0], name

    def _at(self, remote: Remote) -> JoinedNetwork | None:
        return next((link for link in self._all if link.configured.key == remote.key), None)

    def _choose(self, network: str, start: Path) -> JoinedNetwork:
        """A named network keeps its terms, whether it is given by its name or by its address."""
        if named := next((link for link in self._all if link.name == network), None):
            return named
        url = resolve_url(network, start)
        if is_agent(network) and is_missing_path(url):
            names = ", ".join(link.name for link in self._all)
            raise UsageError(f"no network is named {network}; use one of {names}, or a URL")
        link = self._at(Remote(url))
        if link is None:  # the fork was of another network
            link = self._default
            link.settings = replace(link.settings, fork=None)
        link.settings = replace(link.settings, network=url)
        return link

    def _use_clone(self, clone: Clone, named: bool) -> None:
        link = self._links[0]
        if clone.path.exists():
            origin = clone.origin()
            if named and origin.key != link.configured.key:
                raise UsageError(f"--network-dir is a clone of {origin}, so leave out --network")
            link = self._at(origin) or link
        link.clone, self._links = clone, [link]
