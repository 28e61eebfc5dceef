"""Where a workspace stands, by the last fetch."""

from dataclasses import dataclass
from typing import Literal

from lessonnet.network.index import NetworkIndex
from lessonnet.network.network import Network
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.copies import AdoptedCopy, copy_path
from lessonnet.workspace.adopt.receive import is_absent, retirement_reason
from lessonnet.workspace.adopt.update import has_update
from lessonnet.workspace.clock import now
from lessonnet.workspace.publish.baseline import baseline_path, load_baseline
from lessonnet.workspace.publish.plan import Plan, Planner
from lessonnet.workspace.publish.publishing import publisher, revocation_warnings
from lessonnet.workspace.publish.survey import survey
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import Publishing
from lessonnet.workspace.sync_result import network_problems


@dataclass(frozen=True)
class Adoption:
    ref: str
    path: str
    revision: str
    confidence: float
    automatic: bool
    probation: bool
    edited: bool
    outdated: bool
    retired: bool
    disputed: bool
    disabled: bool
    absent: bool


@dataclass(frozen=True)
class Remark:
    """A reason that an adopter gave with its feedback on one of this agent's lessons."""

    ref: str
    voter: str
    verdict: Literal["helped", "harmed"]
    reason: str


@dataclass(frozen=True)
class Membership:
    name: str
    url: str
    publish: Publishing
    fetched: bool
    lessons: int
    agents: int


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
    unmerged: list[str]
    """Changed on the agent's branch, which the network has yet to merge."""
    to_publish: list[str]
    to_retire: list[str]
    elsewhere: list[str]
    """Published under this agent's name, with no file here."""
    disputed: list[str]
    """Own lessons that some voter found harmful on balance."""
    feedback: list[Remark]
    adopted: list[Adoption]
    warnings: list[str]
    skipped: list[Skip]
    problems: list[Skip]
    networks: list[Membership]


def status(adopted_lessons: AdoptedLessons, network: Network) -> Status:
    settings, index = adopted_lessons.settings, adopted_lessons.index
    plan, own, unmerged, warnings = Plan({}, {}, []), [], set(), adopted_lessons.tally.warnings()
    if (agent := settings.agent) and settings.publish != "never":
        baseline = load_baseline(baseline_path(settings, network.remote), index)
        files = survey(settings, agent)
        with publisher(settings, network).view(index) as view:
            plan = Planner(
                settings, files, baseline, view, network.mirror, now(), adopted_lessons.tally
            ).plan()
            if settings.publish == "branch":
                unmerged = {ref for ref, _ in _revisions(view, agent) ^ _revisions(index, agent)}
        warnings += revocation_warnings(files, index.config)
        own = sorted(index.published_by(agent), key=lambda entry: entry.ref)
    for ref, error in adopted_lessons.broken.items():
        plan.skipped.append(Skip.broken(settings.relative(copy_path(settings, ref)), error))
    for copy in adopted_lessons.copies.values():
        if reason := index.refusal(copy.ref):
            warnings.append(f"the network no longer lists {copy.ref}: {reason}")
    if settings.member and (reason := index.set_aside(settings.member)):
        warnings.append(f"readers set this agent's directory aside, because {reason}")
    if plan.doubt:
        warnings.append(f"the next sync will stop: {plan.doubt}")
    for ref in adopted_lessons.stances.all_held_here():
        if ref not in adopted_lessons.copies and ref not in adopted_lessons.broken:
            warnings.append(f"{ref} is adopted, but has no copy here; `adopt` or `drop` it")
    lessons, agents = index.size()
    return Status(
        agent=settings.agent,
        workspace=str(settings.root),
        network=str(network.remote),
        fetched=index.head is not None,
        network_lessons=lessons,
        network_agents=agents,
        unchanged=len(plan.unchanged),
        unmerged=sorted(unmerged),
        to_publish=sorted(plan.published),
        to_retire=sorted(plan.retired),
        elsewhere=[*plan.elsewhere],
        disputed=[entry.ref for entry in own if entry.disputed],
        feedback=[
            Remark(entry.ref, voter.voter, note.verdict, note.text)
            for entry in own
            for voter in index.evidence(entry.ref.agent, entry.revision, entry.claim).voters
            for note in voter.notes
        ],
        adopted=[
            _adoption(adopted_lessons, index, copy) for copy in adopted_lessons.copies.values()
        ],
        warnings=warnings,
        skipped=plan.skipped,
        problems=network_problems(settings, index),
        networks=[
            Membership(
                settings.source,
                str(network.remote),
                settings.publish,
                index.head is not None,
                lessons,
                agents,
            )
        ],
    )


def _revisions(index: NetworkIndex, agent: str) -> set[tuple[str, str]]:
    return {(entry.ref, entry.revision) for entry in index.published_by(agent)}


def _adoption(adopted_lessons: AdoptedLessons, index: NetworkIndex, copy: AdoptedCopy) -> Adoption:
    standing = adopted_lessons.evidence_summary_of(copy)
    return Adoption(
        ref=copy.ref,
        path=adopted_lessons.settings.relative(copy.path),
        revision=copy.revision,
        confidence=standing.confidence,
        automatic=copy.automatic,
        probation=copy.on_probation,
        edited=copy.edited,
        outdated=has_update(adopted_lessons, copy),
        retired=retirement_reason(index, copy) is not None,
        disputed=standing.disputed,
        disabled=not copy.lesson.active,
        absent=index.head is not None and is_absent(index, copy),
    )
