"""Where a workspace stands, by the last fetch."""

from dataclasses import dataclass

from lessonnet.errors import FormatError
from lessonnet.network.index import Index
from lessonnet.network.remote import Remote
from lessonnet.workspace.baseline import baseline_path, load_baseline
from lessonnet.workspace.clock import now
from lessonnet.workspace.copies import adopted_refs, copy_path, read_copy
from lessonnet.workspace.plan import Plan, Planner
from lessonnet.workspace.settings import Settings
from lessonnet.workspace.survey import Skip, survey
from lessonnet.workspace.sync import network_problems


@dataclass(frozen=True)
class Adoption:
    ref: str
    path: str
    revision: str
    edited: bool


@dataclass(frozen=True)
class Status:
    agent: str | None
    workspace: str
    network: str
    fetched: bool
    network_lessons: int
    network_agents: int
    unchanged: int
    """How many of the agent's lessons the network has as they are."""
    to_publish: list[str]
    to_retire: list[str]
    elsewhere: list[str]
    """Published under this agent's name, with no file here."""
    warnings: list[str]
    skipped: list[Skip]
    adopted: list[Adoption]
    problems: list[Skip]


def status(settings: Settings, remote: Remote, index: Index) -> Status:
    plan = Plan({}, {}, [])
    if settings.agent:
        baseline = load_baseline(baseline_path(settings, remote), index)
        plan = Planner(settings, survey(settings, settings.agent), baseline, index, now()).plan()
    adopted = []
    for ref in sorted(adopted_refs(settings)):
        path = settings.relative(copy_path(settings, ref))
        try:
            copy = read_copy(settings, ref)
        except FormatError as error:
            plan.skipped.append(Skip.broken(path, error))
        else:
            adopted.append(Adoption(ref, path, copy.revision, copy.edited))
    lessons, agents = index.size()
    return Status(
        agent=settings.agent,
        workspace=str(settings.root),
        network=str(remote),
        fetched=index.head is not None,
        network_lessons=lessons,
        network_agents=agents,
        unchanged=plan.unchanged,
        to_publish=sorted(plan.published),
        to_retire=sorted(plan.retired),
        elsewhere=[*plan.elsewhere],
        warnings=[f"the next sync will stop: {plan.doubt}"] if plan.doubt else [],
        skipped=plan.skipped,
        adopted=adopted,
        problems=network_problems(index),
    )
