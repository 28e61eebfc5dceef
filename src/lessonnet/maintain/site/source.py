"""The network that a folder stands for: the folder itself, or a workspace's mirror of one."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lessonnet.errors import DamagedCacheError
from lessonnet.git.repository import Repository
from lessonnet.maintain.checkout import commit_of, index_at
from lessonnet.network.index import NetworkIndex
from lessonnet.network.network import Network
from lessonnet.network.remote import Remote, embedded_remote
from lessonnet.progress import Progress
from lessonnet.protocol.layout import AGENTS
from lessonnet.protocol.network_config import NETWORK_CONFIG_FILE
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import load_settings

_T = TypeVar("_T")


def read_network(
    folder: Path, read: Callable[[NetworkIndex, Repository], _T], progress: Progress
) -> _T:
    if not _is_workspace(folder):
        repository = Repository(folder)
        with index_at(repository, commit_of(repository, "HEAD"), progress) as index:
            return read(index, repository)
    settings = load_settings(folder)[0]
    remote = Remote(settings.network) if settings.network else embedded_remote()
    network = Network(remote, settings.timeout, progress)
    try:
        return _read_mirror(network, read)
    except DamagedCacheError:
        network.discard_cache()
        return _read_mirror(network, read)


def _is_workspace(folder: Path) -> bool:
    is_network = (folder / AGENTS).is_dir() or (folder / NETWORK_CONFIG_FILE).exists()
    return (folder / SETTINGS_FILE).exists() and not is_network


def _read_mirror(network: Network, read: Callable[[NetworkIndex, Repository], _T]) -> _T:
    # Under the writers' lock, so that a sync cannot move the index in the middle of the reading.
    with network.writing() as index:
        if index.head is None or (index.head.commit and not network.mirror.path.exists()):
            network.catch_up(index)
        return read(index, network.mirror)
