"""The network's lessons as `list`, `search` and `show` give them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from lessonnet.network.index import IndexedLesson, NetworkIndex
from lessonnet.protocol.fields import format_time
from lessonnet.trust.bands import Band, band
from lessonnet.trust.evidence import Evidence, Voter
from lessonnet.trust.lift import Lift, lift_of
from lessonnet.workspace.adopt.candidates import Candidate
from lessonnet.workspace.adopt.copies import adopted_refs
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.settings import Settings

Order = Literal["ref", "title", "confidence", "adoptions", "updated", "created"]


@dataclass(frozen=True, slots=True)
class Listing:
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
    """By this workspace's runs alone."""


# Names read from A to Z; numbers and times from the highest down.
_ORDERS: dict[Order, tuple[Callable[[Listing], Any], bool]] = {
    "ref": (lambda listing: listing.ref, False),
    "title": (lambda listing: listing.title.casefold(), False),
    "confidence": (lambda listing: listing.confidence, True),
    "adoptions": (lambda listing: listing.adoption_count, True),
    "updated": (lambda listing: listing.updated, True),
    "created": (lambda listing: listing.created, True),
}


def listings(entries: Iterable[IndexedLesson], settings: Settings) -> list[Listing]:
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
            network=settings.source,
        )
        for entry in entries
    ]


def ordered(found: Iterable[Listing], order: Order) -> list[Listing]:
    key, descending = _ORDERS[order]
    return sorted(found, key=key, reverse=descending)


def _entry_of(candidate: Candidate, evidence: Evidence) -> IndexedLesson:
    lesson, metadata = candidate.published.lesson, candidate.published.metadata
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


def details(candidate: Candidate, index: NetworkIndex, settings: Settings) -> Details:
    lesson = candidate.published.lesson
    claim = candidate.published.metadata.confidence
    evidence = index.evidence(candidate.ref.agent, lesson.revision, claim)
    [listing] = listings([_entry_of(candidate, evidence)], settings)
    if candidate.path and (entry := index.entry(candidate.ref)):  # an own file holds no dates
        updated = entry.updated if entry.revision == lesson.revision else listing.updated
        listing = replace(listing, created=entry.created, updated=updated)
    return Details(
        **{field.name: getattr(listing, field.name) for field in fields(listing)},
        status=lesson.status,
        rule=lesson.rule,
        keywords=list(lesson.keywords),
        body=lesson.document.body,
        text=lesson.text,
        voters=evidence.voters,
        lift=evidence.lift,
        success_rate=evidence.success_rate,
        own_lift=lift_of([Tally(settings, save=False).vote_on(candidate.ref, lesson.revision)]),
    )
