"""What the pages show, read from the index. A page's template gets its model whole."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from operator import add

from lessonnet.git.repository import Repository
from lessonnet.maintain.site.revisions import Revision, read_revisions
from lessonnet.network.index import IndexedLesson, NetworkIndex, Problem
from lessonnet.progress import Progress
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.metrics import METRIC_LABELS
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.records import Capabilities
from lessonnet.trust.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Copy:
    """An agent holds some revision of another's lesson. Unlike an adopter, it need not vote."""

    agent: str
    ref: Ref
    revision: str
    since: datetime


@dataclass(frozen=True, eq=False)
class LessonPage:
    entry: IndexedLesson
    lesson: Lesson
    evidence: Evidence
    revisions: list[Revision]
    copies: list[Copy]
    forked_from: str | None

    @property
    def ref(self) -> Ref:
        return self.entry.ref


@dataclass(frozen=True)
class AgentPage:
    name: str
    voter: str | None
    lessons: list[LessonPage]
    """Most adopted first."""
    holds: list[Copy]
    capabilities: Capabilities

    @property
    def metrics(self) -> dict[str, float | None]:
        return {label: self.capabilities.metrics.get(name) for name, label in METRIC_LABELS.items()}

    @property
    def copies(self) -> list[Copy]:
        """Those that others hold of this agent's lessons."""
        return [copy for lesson in self.lessons for copy in lesson.copies]


@dataclass(frozen=True)
class Site:
    charter: NetworkConfig
    commit: str | None
    lessons: Mapping[Ref, LessonPage]
    agents: Mapping[str, AgentPage]
    skipped: list[Problem]

    @property
    def copies(self) -> list[Copy]:
        return [copy for lesson in self.lessons.values() for copy in lesson.copies]


def read_site(index: NetworkIndex, repository: Repository, progress: Progress) -> Site:
    commit = index.head.commit if index.head else None
    entries = {entry.ref: entry for entry in index.entries()}
    revisions = read_revisions(index, repository, commit, entries) if commit else {}
    lessons = {}
    for done, (entry, text) in enumerate(index.texts(list(entries)), start=1):
        lessons[entry.ref] = _lesson_page(index, entry, parse_lesson(text), revisions[entry.ref])
        progress("Reading", done, len(entries))
    agents = _agent_pages(index, lessons.values())
    return Site(index.config, commit, lessons, agents, index.problems())


def _lesson_page(
    index: NetworkIndex, entry: IndexedLesson, lesson: Lesson, revisions: list[Revision]
) -> LessonPage:
    origin = lesson.document.header.data.get("forked_from")
    origin = origin.get("ref") if isinstance(origin, dict) else origin
    return LessonPage(
        entry=entry,
        lesson=lesson,
        evidence=index.evidence(entry.ref.agent, entry.revision, entry.claim),
        revisions=revisions,
        copies=_copies(index, entry.ref, revisions),
        forked_from=origin if origin and isinstance(origin, str) else None,
    )


def _copies(index: NetworkIndex, ref: Ref, revisions: list[Revision]) -> list[Copy]:
    copies: dict[str, Copy] = {}
    for revision in revisions:
        for agent, vote in index.votes_on(ref.agent, revision.revision).items():
            if vote.holds and agent != ref.agent and index.config.voter(agent):
                since = datetime.fromisoformat(vote.since)
                copies.setdefault(agent, Copy(agent, ref, revision.revision, since))
    return [copies[agent] for agent in sorted(copies)]


def _agent_pages(index: NetworkIndex, lessons: Iterable[LessonPage]) -> dict[str, AgentPage]:
    written: dict[str, list[LessonPage]] = defaultdict(list)
    held: dict[str, list[Copy]] = defaultdict(list)
    for page in sorted(lessons, key=lambda it: (-it.entry.adopters, -it.entry.confidence, it.ref)):
        written[page.ref.agent].append(page)
        for copy in page.copies:
            held[copy.agent].append(copy)
    done: dict[str, Capabilities] = defaultdict(Capabilities)
    for name, records in index.capabilities().items():
        for record in records.values():
            done[name] = done[name].joined(record, add)
    return {
        name: AgentPage(name, index.config.voter(name), written[name], held[name], done[name])
        for name in sorted(index.agents())
        if not index.set_aside(name)
    }
