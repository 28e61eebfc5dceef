"""Landing the agents' branches in one commit, so that a large fleet never contends."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import UnreachableError, UsageError
from lessonnet.git import repository
from lessonnet.git.trees import CommitTree
from lessonnet.maintain.change import Change, Difference
from lessonnet.maintain.network_checks import ref_at
from lessonnet.network.branches import request_of
from lessonnet.network.clone import Clone
from lessonnet.network.index import NetworkIndex
from lessonnet.network.mirror import BRANCHES, NewCommit, RejectedError
from lessonnet.network.network import Network
from lessonnet.network.remote import Remote, resolve_url
from lessonnet.progress import Progress
from lessonnet.protocol.layout import locate
from lessonnet.workspace.clock import now
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import load_settings

MAINTAINER = "maintainer"


@dataclass(frozen=True)
class Refusal:
    agent: str
    reasons: list[str]


@dataclass(frozen=True)
class MergeResult:
    merged: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    """Agents whose directory has changed under their branch. Their next sync makes it anew."""
    commit: str | None = None


def network_at(folder: Path, url: str | None, progress: Progress) -> Network:
    """The network that a URL names, or that a workspace, a clone or a repository stands for."""
    folder = folder.resolve()
    settings, *others = load_settings(folder)
    if named := next((it for it in (settings, *others) if it.source == url), None):
        remote = named.remote
    elif url:
        remote = Remote(resolve_url(url, Path.cwd()))
    elif (folder / SETTINGS_FILE).exists():
        remote = settings.remote
    elif not (folder / ".git").exists() and not repository.Repository(folder).is_bare:
        raise UsageError(f"{folder} is no clone of a network; name one, or pass --network URL")
    else:
        remote = Remote(str(folder))
        with suppress(UsageError):
            remote = Clone(folder).origin()
    return Network(remote, settings.timeout, progress)


def merge_branches(network: Network, *, dry_run: bool) -> MergeResult:
    with network.writing() as index:
        return network.contend(index, lambda: _attempt(network, index, dry_run))


def _attempt(network: Network, index: NetworkIndex, dry_run: bool) -> MergeResult:
    mirror, head = network.mirror, network.catch_up(index)
    if not (tip := head.commit):
        return MergeResult()
    branches = mirror.fetch_branches(network.remote.url)
    merged, refused, stale, spent = [], [], [], []
    files: dict[str, repository.FileChange] = {}
    ids: dict[str, str] = {}
    for agent, commit in sorted(branches.items()):
        request = request_of(mirror, tip, commit, f"{index.base}{agent}/")
        if request.overtaken:
            stale.append(agent)
        elif not request.changes:
            spent.append(agent)
        elif reasons := _errors(network, index, tip, commit, agent, request.changes) or _taken(
            ids, request.changes, index.base
        ):
            refused.append(Refusal(agent, reasons))
        else:
            merged.append(agent)
            files |= {change.path: change for change in request.changes}
    if dry_run:
        return MergeResult(merged, refused, stale)
    lines = "".join(f"{BRANCHES}{agent} {branches[agent]}\n" for agent in merged)
    message = f"Merge agents' branches: {len(merged)}\n\n{lines}"
    made = (
        network.land(index, head, NewCommit(MAINTAINER, message, now(), files)) if files else None
    )
    if done := {agent: (branches[agent], None) for agent in (*merged, *spent)}:
        # A branch that is left, or has moved on, is told from its contents next time.
        with suppress(RejectedError, UnreachableError):
            mirror.move_branches(network.remote.push_url or network.remote.url, done)
    return MergeResult(merged, refused, stale, made)


def _taken(ids: dict[str, str], changes: list[repository.FileChange], base: str) -> list[str]:
    """Two branches can be sound apart, and yet bring the same `lesson_id`."""
    places = {it.path: locate(it.path, base) for it in changes if not it.deleted}
    new = {ref.lesson_id: path for path, it in places.items() if it and (ref := ref_at(it))}
    reasons = [
        f"{path}:1: {ids[name]} has the same lesson_id; rename one of them [id-collision]"
        for name, path in new.items()
        if name in ids
    ]
    ids.update(() if reasons else new)
    return reasons


def _errors(
    network: Network,
    index: NetworkIndex,
    tip: str,
    commit: str,
    agent: str,
    changes: list[repository.FileChange],
) -> list[str]:
    # The agent's directory is the same at the tip as where the branch left it.
    target, paths = CommitTree(network.mirror, tip), frozenset(change.path for change in changes)
    change = Change(
        Difference(target, target, CommitTree(network.mirror, commit), paths), index.config
    )
    return [
        f"{it.path}:{it.line}: {it.message}; {it.remedy} [{it.rule}]"
        for it in sorted(change.check(author=agent))
        if it.severity == "error"
    ]
