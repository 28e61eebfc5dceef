"""Landing the agents' branches in one commit, so that a large fleet never contends."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import UnreachableError, UsageError
from lessonnet.git.repository import FileChange, Repository
from lessonnet.git.trees import CommitTree
from lessonnet.maintain.change import ProposedChange, TreeDiff
from lessonnet.maintain.change_checks import check_change
from lessonnet.maintain.network_tree import ref_at
from lessonnet.network.branches import branch_request
from lessonnet.network.clone import Clone
from lessonnet.network.index import NetworkIndex
from lessonnet.network.mirror import BRANCH_PREFIX, NewCommit
from lessonnet.network.network import Network
from lessonnet.network.publisher import require_sound_config
from lessonnet.network.refusals import RejectedError
from lessonnet.network.remote import Remote, resolve_url
from lessonnet.progress import Progress
from lessonnet.protocol.layout import locate
from lessonnet.workspace.clock import now
from lessonnet.workspace.projects import acting_root
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import load_settings

_COMMIT_AUTHOR = "maintainer"


@dataclass(frozen=True)
class RefusedBranch:
    """An agent's branch that was not merged, with the errors that were found in it."""

    agent: str
    reasons: list[str]


@dataclass(frozen=True)
class MergeResult:
    """What became of each agent's branch, and the commit that landed the good ones."""

    merged: list[str] = field(default_factory=list)
    refused: list[RefusedBranch] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    """Agents whose directory has changed under their branch. Their next sync makes it anew."""
    commit: str | None = None


def open_network(folder: Path, url: str | None, progress: Progress) -> Network:
    """Open the network that `url` names, or else the one that `folder` stands for.

    The folder may be a workspace, a clone of a network, or a network's own repository.
    """
    folder = folder.resolve()
    settings_by_network = load_settings(acting_root(folder))
    settings = settings_by_network[0]
    named = [joined for joined in settings_by_network if joined.network_name == url]
    if named:
        remote = named[0].remote
    elif url:
        remote = Remote(resolve_url(url, Path.cwd()))
    elif (folder / SETTINGS_FILE).exists():
        remote = settings.remote
    else:
        remote = _origin_or_itself(folder)
    return Network(remote, settings.timeout, progress)


def merge_branches(network: Network, *, dry_run: bool) -> MergeResult:
    """Validate every agent's branch, and land the good ones. Retry if another push wins."""
    with network.writing() as index:
        return network.retry_while_overtaken(
            index, lambda: _merge_once(network, index, dry_run=dry_run)
        )


def _origin_or_itself(folder: Path) -> Remote:
    """Return a clone's origin. A repository that has none is the network itself."""
    if not (folder / ".git").exists() and not Repository(folder).is_bare:
        raise UsageError(f"{folder} is no clone of a network; name one, or pass --network URL")
    try:
        return Clone(folder).origin()
    except UsageError:
        return Remote(str(folder))


def _merge_once(network: Network, index: NetworkIndex, *, dry_run: bool) -> MergeResult:
    head = network.catch_up(index)
    if not head.commit:
        return MergeResult()
    require_sound_config(index)
    branches = network.mirror.fetch_branches(network.remote.url)
    plan = _MergePlan(CommitTree(network.mirror, head.commit), index)
    for agent, branch_commit in sorted(branches.items()):
        plan.consider(agent, branch_commit)

    commit = None
    if not dry_run:
        if plan.files:
            message = _commit_message(plan.merged, branches)
            new_commit = NewCommit(_COMMIT_AUTHOR, message, now(), plan.files)
            commit = network.push_commit(index, head, new_commit)
        _delete_branches(network, plan.merged + plan.already_landed, branches)
    return MergeResult(merged=plan.merged, refused=plan.refused, stale=plan.stale, commit=commit)


class _MergePlan:
    """Sorts agents' branches by what is to become of them, and gathers the files to land."""

    def __init__(self, target: CommitTree, index: NetworkIndex) -> None:
        self.merged: list[str] = []
        self.refused: list[RefusedBranch] = []
        self.stale: list[str] = []
        self.already_landed: list[str] = []
        self.files: dict[str, FileChange] = {}
        self._target = target
        self._index = index
        self._paths_by_lesson_id: dict[str, str] = {}

    def consider(self, agent: str, commit: str) -> None:
        """Decide on the branch of `agent`, which is at `commit`."""
        directory = f"{self._index.base}{agent}/"
        request = branch_request(self._target.repository, self._target.commit, commit, directory)
        if request.overtaken:
            self.stale.append(agent)
            return
        if not request.changes:
            self.already_landed.append(agent)
            return

        lesson_ids = self._lesson_ids(request.changes)
        reasons = self._validation_errors(agent, commit, request.changes)
        if not reasons:
            reasons = self._id_collisions(lesson_ids)
        if reasons:
            self.refused.append(RefusedBranch(agent, reasons))
            return

        self.merged.append(agent)
        self.files.update({change.path: change for change in request.changes})
        self._paths_by_lesson_id.update(lesson_ids)

    def _validation_errors(
        self, agent: str, commit: str, changes: Sequence[FileChange]
    ) -> list[str]:
        diff = TreeDiff(
            target=self._target,
            old=self._target,  # the agent's directory is the same there as where the branch left it
            new=CommitTree(self._target.repository, commit),
            paths=frozenset(change.path for change in changes),
        )
        findings = check_change(ProposedChange(diff, self._index.config), author=agent)
        return [
            f"{finding.path}:{finding.line}: {finding.message}; {finding.remedy} [{finding.rule}]"
            for finding in sorted(findings)
            if finding.severity == "error"
        ]

    def _lesson_ids(self, changes: Sequence[FileChange]) -> dict[str, str]:
        """Return the path of each lesson that `changes` write, by its `lesson_id`."""
        paths = {}
        for change in changes:
            place = locate(change.path, self._index.base)
            if change.deleted or place is None:
                continue
            if ref := ref_at(place):
                paths[ref.lesson_id] = change.path
        return paths

    def _id_collisions(self, lesson_ids: Mapping[str, str]) -> list[str]:
        """Report the ids that a branch earlier in this merge has taken.

        Two branches can each be sound, and yet bring the same `lesson_id`.
        """
        reasons = []
        for lesson_id, path in lesson_ids.items():
            if other := self._paths_by_lesson_id.get(lesson_id):
                reasons.append(
                    f"{path}:1: {other} has the same lesson_id; rename one of them [id-collision]"
                )
        return reasons


def _commit_message(agents: Sequence[str], branches: Mapping[str, str]) -> str:
    lines = "".join(f"{BRANCH_PREFIX}{agent} {branches[agent]}\n" for agent in agents)
    return f"Merge agents' branches: {len(agents)}\n\n{lines}"


def _delete_branches(network: Network, agents: Sequence[str], branches: Mapping[str, str]) -> None:
    """Delete the branches of `agents`, if they are still at the commits in `branches`.

    Failing does no harm: the next merge tells from a branch's contents whether it has landed.
    """
    if not agents:
        return
    deletions = {agent: (branches[agent], None) for agent in agents}
    with suppress(RejectedError, UnreachableError):
        network.mirror.move_branches(network.remote.push_url or network.remote.url, deletions)
