"""The sending half of a sync: planning it, pushing it, and reporting what was done."""

from collections import Counter
from collections.abc import Collection, Mapping

from lessonnet.errors import LessonnetError
from lessonnet.network.identity import abbreviated_list
from lessonnet.network.index import NetworkIndex
from lessonnet.network.mirror import NewCommit
from lessonnet.network.network import Network
from lessonnet.network.publisher import Delivery, Proposal, Publisher
from lessonnet.network.signing import Author
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.workspace.clock import now
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.publish.baseline import (
    BaselineEntry,
    baseline_path,
    load_baseline,
    save_baseline,
)
from lessonnet.workspace.publish.plan import Plan
from lessonnet.workspace.publish.planner import Planner
from lessonnet.workspace.publish.survey import Survey, survey_lessons
from lessonnet.workspace.settings import Settings
from lessonnet.workspace.sync_result import PullRequest, SyncResult

MAX_REFS_IN_MESSAGE = 100


def publish(
    settings: Settings,
    network: Network,
    *,
    dry_run: bool,
    prune: bool,
    overwrite: Collection[Ref],
    resign: bool,
) -> SyncResult:
    """Publish the agent's lessons and records to one network, and retire what is gone."""
    agent = settings.require_agent()
    baseline_file = baseline_path(settings, network.remote)
    tally = Tally(settings, save=not dry_run)
    if not dry_run:
        tally.name_unnamed_votes()
    with network.cached() as index:
        baseline = load_baseline(baseline_file, index)
        network_config = index.config
        screened = _screened_digests(baseline, index, agent)
    survey = survey_lessons(settings, agent, screened=screened)
    plan = Plan()

    def propose(index: NetworkIndex) -> Proposal:
        """Plan against the network as it is now. This is called again if another push wins."""
        nonlocal plan
        plan = Planner(
            settings,
            survey=survey,
            baseline=baseline,
            index=index,
            mirror=network.mirror,
            tally=tally,
            now=now(),
            overwrite=overwrite,
        ).plan()
        if plan.accident and not prune:
            raise LessonnetError(f"nothing was published: {plan.accident}")
        if plan.files and not dry_run:
            save_baseline(baseline_file, plan.baseline_before_push)
        commit = NewCommit(agent, _commit_message(agent, plan), now(), plan.files)
        return Proposal(commit, plan.accounted_for)

    delivery = publisher_for(settings, network, resign=resign).publish(propose, dry_run=dry_run)
    if not dry_run:
        if settings.publish == "direct":
            save_baseline(baseline_file, plan.baseline_once_landed(delivery.commit))
        else:
            save_baseline(baseline_file, plan.baseline_after_push)
        _abandon_replica_if_rolled_back(settings, plan)
    warnings = [
        *tally.warnings(),
        *_validation_warnings(survey, plan),
        *revocation_warnings(survey, network_config),
        *_repair_warnings(delivery),
    ]
    return _result(settings, plan, delivery, warnings)


def publisher_for(settings: Settings, network: Network, *, resign: bool = False) -> Publisher:
    """Return a publisher that writes to a network in the way that the settings ask."""
    author = Author(
        agent=settings.require_agent(),
        key=settings.signing_key,
        by_branch=settings.publish == "branch",
        fork=settings.fork,
        resign=resign,
    )
    return Publisher(network, author)


def revocation_warnings(survey: Survey, network_config: NetworkConfig) -> list[str]:
    """Return a warning for each shared lesson that the network has revoked."""
    if not network_config.revoked_revisions:
        return []
    warnings = []
    for own in survey.shared:
        if reason := network_config.revocation(own.ref.agent, own.lesson.revision):
            warnings.append(f"nobody sees {own.ref}, because {reason}")
    return warnings


def _screened_digests(
    baseline: Mapping[Ref, BaselineEntry], index: NetworkIndex, agent: str
) -> set[str]:
    """Return the digests of the files that are published, and so have been screened for secrets."""
    published = {entry.revision for entry in index.published_by(agent)}
    return {
        last_sync.digest
        for last_sync in baseline.values()
        if published.issuperset(last_sync.revisions)
    }


def _abandon_replica_if_rolled_back(settings: Settings, plan: Plan) -> None:
    """Stop writing to a replica whose record is ahead of it: new counts would be lost under it."""
    Ledger(settings.state).abandon(plan.records.rolled_back)


def _validation_warnings(survey: Survey, plan: Plan) -> list[str]:
    """Return a warning for each newly published lesson that validation will refuse."""
    if not plan.published:
        return []
    from lessonnet.trust.hidden import find_hidden  # an unchanged sync need not load it

    warnings = []
    for ref in plan.published:
        if hidden := find_hidden(survey.lessons[ref].lesson):
            warnings.append(
                f"adopters will block {ref}, and validation will refuse it: {hidden[0]}"
            )
    lessons_with_id = Counter(own.ref.lesson_id for own in survey.shared)
    for ref in plan.published:
        if lessons_with_id[ref.lesson_id] > 1:
            warnings.append(
                f"validation will refuse {ref}, as another lesson has its lesson_id; rename one"
            )
    return warnings


def _repair_warnings(delivery: Delivery) -> list[str]:
    if not delivery.repaired:
        return []
    return [f"undid changes that this agent had not signed: {abbreviated_list(delivery.repaired)}"]


def _result(settings: Settings, plan: Plan, delivery: Delivery, warnings: list[str]) -> SyncResult:
    pull_requests = []
    if delivery.branch:
        pull_requests.append(PullRequest(settings.network_name, delivery.branch, delivery.link))
    return SyncResult(
        published=sorted(plan.published),
        retired=sorted(plan.retired),
        moved=dict(sorted(plan.renames.items())),
        skipped=plan.skipped,
        commit=delivery.commit,
        unchanged=len(plan.unchanged),
        refreshed=sorted(plan.refreshed),
        recorded=bool(plan.records.files),
        warnings=warnings,
        pull_requests=pull_requests,
    )


def _commit_message(agent: str, plan: Plan) -> str:
    """Return a subject that counts the changes, and a body that names the lessons."""
    renames = plan.renames
    lines = [f"publish {ref}" for ref in sorted({*plan.published} - {*renames.values()})]
    lines += [f"rename {old} to {new}" for old, new in sorted(renames.items())]
    lines += [
        f"retire {ref} ({plan.retired[ref]})" for ref in sorted(plan.retired.keys() - renames)
    ]
    left_out = len(lines) - MAX_REFS_IN_MESSAGE
    if left_out > 0:
        lines = [*lines[:MAX_REFS_IN_MESSAGE], f"and {left_out} more"]
    return "\n".join([f"{agent}: {_summary(plan)}", "", *lines, ""])


def _summary(plan: Plan) -> str:
    renames = plan.renames
    actions = []
    if published := {*plan.published} - {*renames.values()}:
        actions.append(f"publish {len(published)}")
    if renames:
        actions.append(f"rename {len(renames)}")
    if retired := plan.retired.keys() - renames:
        actions.append(f"retire {len(retired)}")
    if plan.refreshed:
        actions.append(f"refresh {len(plan.refreshed)}")
    if plan.records.files:
        actions.append("record evidence")
    if not actions:
        return "sign"  # a commit with none of these can only hold a signature
    return ", ".join(actions)
