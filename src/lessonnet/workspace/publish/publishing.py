"""Publishing the agent's lessons, and what a sync reports."""

from collections import Counter
from collections.abc import Collection, Iterator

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
from lessonnet.workspace.publish.baseline import baseline_path, load_baseline, save_baseline
from lessonnet.workspace.publish.plan import Plan, Planner
from lessonnet.workspace.publish.survey import Survey, survey
from lessonnet.workspace.settings import Settings
from lessonnet.workspace.sync_result import PullRequest, SyncResult

MAX_REFS_IN_MESSAGE = 100


def publisher(settings: Settings, network: Network, resign: bool = False) -> Publisher:
    by_branch = settings.publish == "branch"
    author = Author(
        settings.require_agent(), settings.signing_key, by_branch, settings.fork, resign
    )
    return Publisher(network, author)


def publish(
    settings: Settings,
    network: Network,
    *,
    dry_run: bool,
    prune: bool,
    overwrite: Collection[Ref],
    resign: bool,
) -> SyncResult:
    agent = settings.require_agent()
    path = baseline_path(settings, network.remote)
    tally = Tally(settings, save=not dry_run)
    plans: list[Plan] = []
    with network.cached() as index:
        baseline, charter = load_baseline(path, index), index.config
        live = {entry.revision for entry in index.published_by(agent)}
    screened = {it.digest for it in baseline.values() if live.issuperset(it.revisions)}
    files = survey(settings, agent, screened=screened)

    def propose(index: NetworkIndex) -> Proposal:
        plan = Planner(
            settings, files, baseline, index, network.mirror, now(), tally, overwrite
        ).plan()
        plans[:] = [plan]
        if plan.doubt and not prune:
            raise LessonnetError(f"nothing was published: {plan.doubt}")
        if plan.files and not dry_run:
            save_baseline(path, plan.before)
        return Proposal(NewCommit(agent, _message(agent, plan), now(), plan.files), plan.known)

    delivery = publisher(settings, network, resign).publish(propose, dry_run=dry_run)
    [plan] = plans
    if not dry_run:
        direct = settings.publish == "direct"
        save_baseline(path, plan.landed(delivery.commit) if direct else plan.after)
        if Ledger(settings.state).current() in plan.records.ahead:
            Ledger(settings.state).abandon()
    return SyncResult(
        published=sorted(plan.published),
        retired=sorted(plan.retired),
        skipped=plan.skipped,
        commit=delivery.commit,
        unchanged=len(plan.unchanged),
        refreshed=sorted(plan.refreshed),
        recorded=bool(plan.records.files),
        warnings=[*tally.warnings(), *_warnings(files, plan, charter, delivery)],
        pull_requests=[PullRequest(settings.source, delivery.branch, delivery.link)]
        if delivery.branch
        else [],
    )


def _warnings(
    files: Survey, plan: Plan, charter: NetworkConfig, delivery: Delivery
) -> Iterator[str]:
    for ref in plan.published:
        from lessonnet.trust.hidden import find_hidden

        for hidden in find_hidden(files.lessons[ref].lesson)[:1]:
            yield f"adopters will block {ref}, and validation will refuse it: {hidden}"
    ids = Counter(own.ref.lesson_id for own in files.shared)
    for ref in plan.published:
        if ids[ref.lesson_id] > 1:
            yield f"validation will refuse {ref}, as another lesson has its lesson_id; rename one"
    yield from revocation_warnings(files, charter)
    if delivery.repaired:
        yield f"undid changes that this agent had not signed: {abbreviated_list(delivery.repaired)}"


def revocation_warnings(files: Survey, charter: NetworkConfig) -> Iterator[str]:
    for own in files.shared if charter.revoked_revisions else ():
        if reason := charter.revocation(own.ref.agent, own.lesson.revision):
            yield f"nobody sees {own.ref}, because {reason}"


def _message(agent: str, plan: Plan) -> str:
    counts = {"publish": len(plan.published), "retire": len(plan.retired)}
    counts["refresh"] = len(plan.refreshed)
    parts = [f"{verb} {count}" for verb, count in counts.items() if count]
    subject = ", ".join([*parts, "record evidence"] if plan.records.files else parts)
    lines = [f"publish {ref}" for ref in sorted(plan.published)]
    lines += [f"retire {ref} ({tombstone})" for ref, tombstone in sorted(plan.retired.items())]
    if len(lines) > MAX_REFS_IN_MESSAGE:
        lines[MAX_REFS_IN_MESSAGE:] = [f"and {len(lines) - MAX_REFS_IN_MESSAGE} more"]
    return "\n".join([f"{agent}: {subject or 'sign'}", "", *lines, ""])
