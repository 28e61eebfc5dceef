"""Telling what a folder is, and checking it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.git.repository import Repository
from lessonnet.git.trees import CommitTree, FolderTree
from lessonnet.maintain.change import Change, Difference
from lessonnet.maintain.checkout import commit_of
from lessonnet.maintain.findings import Finding
from lessonnet.maintain.network_checks import base_of, check_network
from lessonnet.maintain.workspace_checks import check_workspace
from lessonnet.protocol.layout import AGENTS, ROOT
from lessonnet.protocol.network_config import NETWORK_CONFIG_FILE
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import LESSONS, named_agent


def validate(
    folder: Path,
    *,
    base: str | None = None,
    head: str | None = None,
    author: str | None = None,
    account: str | None = None,
) -> list[Finding]:
    """Check a network or a workspace, or with `base` only what has changed since that commit."""
    if (author or account) and not base:
        raise UsageError("--author and --account judge a change, so pass --base too")
    folder = folder.resolve()
    repository = Repository(folder)
    if repository.is_bare:
        head = head or "HEAD"  # a bare repository has no other files to check
    if head:
        require_network(folder)
    found: Iterable[Finding]
    if base:
        trees = Difference.of(repository, base, head)
        if _is_workspace(folder):
            found = (it for it in check_workspace(folder) if it.path in trees.paths)
        else:
            found = Change(trees).check(author and named_agent(author), account)
    elif head:
        found = check_network(CommitTree(repository, commit_of(repository, head)))
    elif root := _network_around(folder):
        inside = f"{folder.relative_to(root).as_posix()}/"
        found = (
            replace(it, path=it.path.removeprefix(inside))
            for it in check_network(FolderTree(root))
            if it.path.startswith(inside)
        )
    elif _is_workspace(folder) or not _is_network(folder):
        found = check_workspace(folder)
    else:
        found = check_network(FolderTree(folder))
    return sorted(set(found))


def require_network(folder: Path) -> None:
    if _is_workspace(folder):
        raise UsageError(f"{folder} is a workspace; only a network's commits can be judged")


def _network_around(folder: Path) -> Path | None:
    for path in (folder, *folder.parents):
        if f"{path.name}/" == AGENTS and (path.parent / NETWORK_CONFIG_FILE).exists():
            return path.parent
    return None


def _is_workspace(folder: Path) -> bool:
    if (folder / NETWORK_CONFIG_FILE).exists():
        return False
    return (folder / SETTINGS_FILE).exists() or (
        (folder / LESSONS).is_dir() and not (folder / AGENTS).is_dir()
    )


def _is_network(folder: Path) -> bool:
    marked = (folder / NETWORK_CONFIG_FILE).exists() or (folder / AGENTS).is_dir()
    return marked or base_of(FolderTree(folder)) == ROOT
