"""The networks that a workspace has joined, and which of them a name means."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.errors import UnknownLessonError, UnreachableError, UsageError
from lessonnet.network.remote import Remote, is_missing_path, resolve_url
from lessonnet.progress import Progress
from lessonnet.protocol.names import is_agent
from lessonnet.workspace.layers import PERSON, Layer, acting_layer, find_layers
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import Settings, load_settings

_R = TypeVar("_R")


class Overrides(NamedTuple):
    """What a caller asked for in place of the settings in `lessonnet.toml`."""

    agent: str | None
    network: str | None
    network_dir: Path | None
    lessons: Path | None
    timeout: float | None
    layered: bool = False


NO_OVERRIDES = Overrides(agent=None, network=None, network_dir=None, lessons=None, timeout=None)


class RoutedLesson(NamedTuple):
    """The network to look for a lesson in, and the lesson's name there."""

    joined: JoinedNetwork
    name: str


class JoinedNetworks:
    """Every network of the workspace at or above `start`, with the caller's overrides applied."""

    all: list[JoinedNetwork]
    """The default network comes first."""
    selected: list[JoinedNetwork]
    """Those that a command works on: all of them, unless an override picks one."""
    layers: list[Layer]
    """The layers that apply at `start`. Empty if the caller asked for just one workspace."""

    def __init__(
        self, start: Path, overrides: Overrides, progress: Progress, warn: Callable[[str], None]
    ) -> None:
        self._start = start.resolve()  # the working directory may change before a reload
        self.overrides = overrides
        self.progress = progress
        self.warn = warn
        self.load()

    def load(self) -> None:
        """Read the settings as they are now, and apply the overrides to them."""
        overrides = self.overrides
        is_layered = overrides.layered and overrides.agent is None and overrides.lessons is None
        self.layers = find_layers(self._start) if is_layered else []
        acting = acting_layer(self.layers)
        loaded = load_settings(
            acting.root if acting else self._start,
            agent=overrides.agent,
            lessons=overrides.lessons,
            timeout=overrides.timeout,
        )
        if len({settings.remote.key for settings in loaded}) < len(loaded):
            raise UsageError("two networks in lessonnet.toml have the same address; remove one")
        self.all = [JoinedNetwork(settings, self.progress) for settings in loaded]
        self.selected = self.all
        if overrides.network is not None:
            self._select(overrides.network)
        if overrides.network_dir is not None:
            self._select_clone((self._start / overrides.network_dir).resolve())

    @property
    def start(self) -> Path:
        """The folder that the caller works in, which the personal workspace is not around."""
        return self._start

    @property
    def is_away_from_root(self) -> bool:
        """Whether layers apply, so that the caller may be outside the workspace that it acts on."""
        return any(layer.kind == PERSON for layer in self.layers)

    @property
    def default(self) -> JoinedNetwork:
        return self.all[0]

    @property
    def settings(self) -> Settings:
        """The default network's settings, which serve for work that concerns no one network."""
        return self.default.settings

    def require_workspace(self) -> None:
        """Raise if there is no workspace to write in, so that no repository becomes one unasked."""
        is_named = self.overrides.agent is not None or self.overrides.lessons is not None
        if not is_named and not (self.settings.root / SETTINGS_FILE).exists():
            raise UsageError("there is no workspace for your lessons yet; run `lessonnet setup`")

    def named(self, name: str) -> JoinedNetwork | None:
        return next((joined for joined in self.all if joined.name == name), None)

    def route(self, name: str, has_lesson: Callable[[JoinedNetwork, str], bool]) -> RoutedLesson:
        """Return the network that a ref or a `lesson_id` belongs to.

        A prefix such as `team:` decides. Without one, it is the selected network that has the
        lesson. If none has, it is the first, which will then say that the lesson is unknown.
        """
        prefix, colon, rest = name.strip().partition(":")
        if colon and (joined := self.named(prefix.lower())):
            return RoutedLesson(joined, rest)
        if len(self.selected) == 1:
            return RoutedLesson(self.selected[0], name)

        found = []
        for joined in self.selected:
            with suppress(UnreachableError):
                if has_lesson(joined, name):
                    found.append(joined)
        if len(found) > 1:
            choices = " or ".join(f"{joined.name}:{name}" for joined in found)
            raise UnknownLessonError(f"several networks have {name}; name {choices}")
        return RoutedLesson(found[0] if found else self.selected[0], name)

    def ask_each(
        self, work: Callable[[JoinedNetwork], _R], among: Iterable[JoinedNetwork] | None = None
    ) -> list[_R]:
        """Return the result of `work` for each selected network, or for each of `among`.

        A network that cannot be reached is left out with a warning, unless none can be reached.
        """
        results = []
        errors = {}
        for joined in self.selected if among is None else among:
            try:
                results.append(work(joined))
            except UnreachableError as error:
                errors[joined.name] = error
        if errors and not results:
            raise next(iter(errors.values()))
        for name, cause in errors.items():
            self.warn(f"left out the network {name}: {cause}")
        return results

    def _at(self, remote: Remote) -> JoinedNetwork | None:
        matches = (joined for joined in self.all if joined.settings.remote.key == remote.key)
        return next(matches, None)

    def _select(self, name_or_url: str) -> None:
        """Work on one network only.

        A joined network keeps its settings, whether it is given by its name or by its address.
        Any other address takes the default network's place.
        """
        if joined := self.named(name_or_url):
            self.selected = [joined]
            return
        url = resolve_url(name_or_url, self._start)
        if is_agent(name_or_url) and is_missing_path(url):  # a network is named as an agent is
            names = ", ".join(joined.name for joined in self.all)
            raise UsageError(f"no network is named {name_or_url}; use one of {names}, or a URL")
        joined = self._at(Remote(url))
        if joined is None:
            joined = self.default
            joined.settings = replace(joined.settings, fork=None)  # it was another network's fork
        joined.settings = replace(joined.settings, network_url=url)
        self.selected = [joined]

    def _select_clone(self, folder: Path) -> None:
        """Work only on the network that `folder` is a clone of, or is about to be."""
        from lessonnet.network.clone import Clone

        clone = Clone(folder)
        joined = self.selected[0]
        if folder.exists():
            origin = clone.origin()
            if self.overrides.network is not None and origin.key != joined.settings.remote.key:
                raise UsageError(f"--network-dir is a clone of {origin}, so leave out --network")
            joined = self._at(origin) or joined
        joined.clone = clone
        self.selected = [joined]
