"""The network's lessons as `list`, `search` and `show` give them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Literal

from lessonnet.matching.triggers.summary import TriggerSummary, summarise_triggers
from lessonnet.network.index import NetworkIndex
from lessonnet.network.index_lessons import IndexedLesson
from lessonnet.protocol.fields import format_time
from lessonnet.trust.bands import Band, band
from lessonnet.trust.evidence import Evidence, Voter
from lessonnet.trust.lift import Lift, lift_of
from lessonnet.workspace.adopt.candidates import Candidate
from lessonnet.workspace.adopt.copies import adopted_refs
from lessonnet.workspace.ledger.own_votes import OwnVotes
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.settings import Settings

Order = Literal["ref", "title", "confidence", "adoptions", "updated", "created"]

_DESCENDING_FIELDS = {
    "confidence": "confidence",
    "adoptions": "adoption_count",
    "updated": "updated",
    "created": "created",
}


@dataclass(frozen=True, slots=True)
class Listing:
    """One lesson in a list of the network's lessons."""

    ref: str
    lesson_id: str
    title: str
    revision: str
    confidence: float
    band: Band
    claimed_confidence: float
    adoption_count: int
    disputed: bool
    adopted: bool
    created: str
    updated: str
    network: str


@dataclass(frozen=True, slots=True)
class Details(Listing):
    """One lesson in full, with the evidence for it."""

    status: str
    rule: str
    keywords: list[str]
    body: str
    text: str
    """The whole file."""
    voters: list[Voter]
    lift: Lift
    success_rate: float | None
    own_lift: Lift
    """The lift by this workspace's runs alone."""
    triggers: TriggerSummary = field(default_factory=TriggerSummary)


def listings(entries: Iterable[IndexedLesson], settings: Settings) -> list[Listing]:
    """Return a listing for each indexed lesson, marking those that this workspace has adopted."""
    adopted = adopted_refs(settings)
    return [
        Listing(
            ref=entry.ref,
            lesson_id=entry.lesson_id,
            title=entry.title,
            revision=entry.revision,
            confidence=entry.confidence,
            band=band(entry.confidence),
            claimed_confidence=entry.claim,
            adoption_count=entry.adopters,
            disputed=entry.disputed,
            adopted=entry.ref in adopted,
            created=entry.created,
            updated=entry.updated,
            network=settings.network_name,
        )
        for entry in entries
    ]


def ordered(found: Iterable[Listing], order: Order) -> list[Listing]:
    """Sort listings: names from A to Z, and numbers and times from the highest down."""
    if order == "ref":
        return sorted(found, key=lambda listing: listing.ref)
    if order == "title":
        return sorted(found, key=lambda listing: listing.title.casefold())
    return sorted(found, key=attrgetter(_DESCENDING_FIELDS[order]), reverse=True)


def details(candidate: Candidate, index: NetworkIndex, settings: Settings) -> Details:
    """Describe one lesson in full, whether it comes from the network or from a file."""
    lesson = candidate.published.lesson
    claim = candidate.published.metadata.confidence
    evidence = index.evidence(candidate.ref.agent, lesson.revision, claim)
    [listing] = listings([_as_indexed(candidate, evidence)], settings)
    if candidate.path:
        listing = _with_network_dates(listing, index)
    own_votes = OwnVotes(Tally(settings, save=False), index, settings.member)
    listing_fields = {part.name: getattr(listing, part.name) for part in fields(listing)}
    return Details(
        **listing_fields,
        status=lesson.status,
        rule=lesson.rule,
        keywords=list(lesson.keywords),
        body=lesson.document.body,
        text=lesson.text,
        voters=evidence.voters,
        lift=evidence.lift,
        success_rate=evidence.success_rate,
        own_lift=lift_of([own_votes.on(candidate.ref, lesson.revision)]),
        triggers=summarise_triggers(lesson),
    )


def _with_network_dates(listing: Listing, index: NetworkIndex) -> Listing:
    """Give a file's listing the dates of its published lesson. An own file holds no dates."""
    entry = index.entry(listing.ref)
    if entry is None:
        return listing
    if entry.revision == listing.revision:
        return replace(listing, created=entry.created, updated=entry.updated)
    return replace(listing, created=entry.created)


def _as_indexed(candidate: Candidate, evidence: Evidence) -> IndexedLesson:
    """Return the entry that the index would hold for a lesson, which need not be published."""
    lesson = candidate.published.lesson
    metadata = candidate.published.metadata
    return IndexedLesson(
        path=candidate.ref.file,
        ref=candidate.ref,
        lesson_id=metadata.lesson_id,
        title=lesson.title or candidate.ref.slug,
        revision=lesson.revision,
        claim=metadata.confidence,
        status=lesson.status,
        created=format_time(metadata.created),
        updated=format_time(metadata.updated),
        snapshot=metadata.adoption_count,
        stated_rate=metadata.success_rate,
        success_rate=evidence.success_rate,
        confidence=evidence.confidence,
        adopters=evidence.adoption_count,
        disputed=evidence.disputed,
    )
