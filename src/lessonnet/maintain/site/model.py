"""What the site's pages show, read from the network's index.

A page's template is handed its model whole, so the names here are used in templates/ too.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from operator import add

from lessonnet.git.repository import Repository
from lessonnet.maintain.site.revisions import RevisionSummary, read_revisions
from lessonnet.network.index import NetworkIndex, Problem
from lessonnet.network.index_lessons import IndexedLesson
from lessonnet.progress import Progress
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.metrics import METRIC_LABELS
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.records import Capabilities
from lessonnet.trust.evidence import Evidence


@dataclass(frozen=True, slots=True)
class HeldCopy:
    """A copy that an agent holds of some revision of another's lesson.

    The agent need not count as an adopter: the copy may be automatic, or of an earlier revision.
    """

    agent: str
    ref: Ref
    revision: str
    since: datetime


@dataclass(frozen=True, eq=False)
class LessonPage:
    """One lesson, with its evidence, its history and the copies that agents hold of it."""

    entry: IndexedLesson
    lesson: Lesson
    evidence: Evidence
    revisions: list[RevisionSummary]
    """Newest first."""
    copies: list[HeldCopy]
    forked_from: str | None

    @property
    def ref(self) -> Ref:
        return self.entry.ref

    def count_copies_of(self, revision: str) -> int:
        return sum(copy.revision == revision for copy in self.copies)


@dataclass(frozen=True)
class AgentPage:
    """One agent, with what it has written, adopted and done."""

    name: str
    voter: str | None
    lessons: list[LessonPage]
    """Most adopted first."""
    adopted: list[HeldCopy]
    """The copies that it holds of others' lessons."""
    capabilities: Capabilities

    @property
    def metrics(self) -> dict[str, float | None]:
        """Every known metric by its label, with None where the agent has reported nothing."""
        return {label: self.capabilities.metrics.get(name) for name, label in METRIC_LABELS.items()}

    @property
    def taught(self) -> list[HeldCopy]:
        """The copies that others hold of its lessons."""
        return _copies_of(self.lessons)


@dataclass(frozen=True)
class Site:
    """A whole network at one commit."""

    config: NetworkConfig
    commit: str | None
    lessons: Mapping[Ref, LessonPage]
    agents: Mapping[str, AgentPage]
    skipped: list[Problem]
    """The files that the network holds and no reader uses."""

    @property
    def copies(self) -> list[HeldCopy]:
        return _copies_of(self.lessons.values())


def read_site(index: NetworkIndex, repository: Repository, progress: Progress) -> Site:
    """Read all that the pages show. Only the lessons' history comes from `repository`."""
    commit = index.head.commit if index.head else None
    entries = {entry.ref: entry for entry in index.entries()}
    revisions = read_revisions(index, repository, commit, entries) if commit else {}
    lessons = {}
    for done, (entry, text) in enumerate(index.texts(list(entries)), start=1):
        lessons[entry.ref] = _lesson_page(index, entry, parse_lesson(text), revisions[entry.ref])
        progress("Reading", done, len(entries))
    agents = _agent_pages(index, lessons.values())
    return Site(
        config=index.config,
        commit=commit,
        lessons=lessons,
        agents=agents,
        skipped=index.problems(),
    )


def _lesson_page(
    index: NetworkIndex, entry: IndexedLesson, lesson: Lesson, revisions: list[RevisionSummary]
) -> LessonPage:
    return LessonPage(
        entry=entry,
        lesson=lesson,
        evidence=index.evidence(entry.ref.agent, entry.revision, entry.claim),
        revisions=revisions,
        copies=_read_copies(index, entry.ref, revisions),
        forked_from=_forked_from(lesson),
    )


def _forked_from(lesson: Lesson) -> str | None:
    """Return the ref that `forked_from` gives, whether directly or under its key `ref`."""
    origin = lesson.document.header.data.get("forked_from")
    if isinstance(origin, dict):
        origin = origin.get("ref")
    if isinstance(origin, str) and origin:
        return origin
    return None


def _read_copies(index: NetworkIndex, ref: Ref, revisions: list[RevisionSummary]) -> list[HeldCopy]:
    """Return the newest copy of a lesson that each other agent with a vote holds, by name."""
    copies: dict[str, HeldCopy] = {}
    for summary in revisions:
        for agent, vote in index.votes_on(ref.agent, summary.revision).items():
            if vote.holds and agent != ref.agent and index.config.voter(agent):
                since = datetime.fromisoformat(vote.since)
                copies.setdefault(agent, HeldCopy(agent, ref, summary.revision, since))
    return [copies[agent] for agent in sorted(copies)]


def _agent_pages(index: NetworkIndex, lessons: Iterable[LessonPage]) -> dict[str, AgentPage]:
    """Return a page for each agent that readers have not set aside, in order of name."""
    written: dict[str, list[LessonPage]] = defaultdict(list)
    adopted: dict[str, list[HeldCopy]] = defaultdict(list)
    for page in sorted(lessons, key=_most_adopted_first):
        written[page.ref.agent].append(page)
        for copy in page.copies:
            adopted[copy.agent].append(copy)

    capabilities = _total_capabilities(index)
    pages = {}
    for name in sorted(index.agents()):
        if index.set_aside_reason(name):
            continue
        pages[name] = AgentPage(
            name=name,
            voter=index.config.voter(name),
            lessons=written[name],
            adopted=adopted[name],
            capabilities=capabilities.get(name, Capabilities()),
        )
    return pages


def _most_adopted_first(page: LessonPage) -> tuple[int, float, Ref]:
    return -page.entry.adopters, -page.entry.confidence, page.ref


def _total_capabilities(index: NetworkIndex) -> dict[str, Capabilities]:
    """Add up what each agent has done on all of its machines."""
    totals = {}
    for agent, by_machine in index.capabilities().items():
        total = Capabilities()
        for capabilities in by_machine.values():
            total = total.joined(capabilities, add)
        totals[agent] = total
    return totals


def _copies_of(pages: Iterable[LessonPage]) -> list[HeldCopy]:
    copies = []
    for page in pages:
        copies.extend(page.copies)
    return copies
