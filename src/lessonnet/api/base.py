"""What every method of a workspace needs: its settings, its network and its lock."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, wraps
from os import PathLike, fspath
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

from lessonnet.errors import DamagedCacheError, LessonnetError, UsageError
from lessonnet.network.clone import Clone
from lessonnet.network.network import Network
from lessonnet.network.remote import Remote, embedded_remote
from lessonnet.progress import Progress, unwatched
from lessonnet.workspace.holdings import Holdings, holding
from lessonnet.workspace.settings import load_settings, write_settings

StrPath: TypeAlias = str | PathLike[str]
_P = ParamSpec("_P")
_R = TypeVar("_R")
_W = TypeVar("_W", bound="Base")


def operation(
    method: Callable[Concatenate[_W, _P], _R],
) -> Callable[Concatenate[_W, _P], _R]:
    """Start again on a fresh cache if the old one is damaged, and name a failing file."""

    @wraps(method)
    def run(self: _W, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            try:
                return method(self, *args, **kwargs)
            except DamagedCacheError:
                self._network.discard_cache()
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

    @cached_property
    def _network(self) -> Network:
        remote = self._clone.origin() if self._clone else self._configured_remote()
        if self._named_network and remote.key != self._configured_remote().key:
            raise UsageError(f"--network-dir is a clone of {remote}, so leave out --network")
        return Network(remote, self._settings.timeout, self._progress)

    def _configured_remote(self) -> Remote:
        return Remote(self._settings.network) if self._settings.network else embedded_remote()

    def _writing(self, dry_run: bool) -> AbstractContextManager[None]:
        return nullcontext() if dry_run else self._settings.lock()

    @contextmanager
    def _holdings(self, dry_run: bool, fetch: bool = False) -> Iterator[Holdings]:
        """With `fetch`, a network that was never fetched is fetched first."""
        with (
            self._writing(dry_run),
            self._network.read() if fetch else self._network.cached() as index,
            holding(self._settings, index, dry_run=dry_run) as holdings,
        ):
            yield holdings
