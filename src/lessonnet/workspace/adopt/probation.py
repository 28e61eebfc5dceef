"""Trying lessons that nobody has proven yet, because someone has to go first."""

from datetime import datetime
from itertools import islice

from lessonnet.errors import FormatError
from lessonnet.trust.evidence import DISABLE_BELOW
from lessonnet.trust.judgement import end_of_probation, is_worth_trying
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.by_hand import concerns, install
from lessonnet.workspace.adopt.candidates import from_network
from lessonnet.workspace.adopt.review import Reviewer
from lessonnet.workspace.clock import now
from lessonnet.workspace.results import Decision

MAX_CONSIDERED = 500
MAX_REVIEWED = 50
ON_PROBATION = "it is unproven and passes every other check, so it is on probation"


def end_probations(holdings: AdoptedLessons) -> tuple[list[Decision], list[Decision]]:
    """The lessons that are kept, and those that are let go."""
    kept, released = [], []
    for copy in [it for it in holdings.copies.values() if it.on_probation and not it.edited]:
        mine = holdings.tally.vote_on(copy.ref, copy.revision)
        active = max(mine.since, holdings.tally.last_used(copy.revision))
        idle = (now() - datetime.fromisoformat(active)).days if active else 0
        evidence = holdings.evidence_of(copy)
        match end_of_probation(holdings.settings.policy, evidence, mine, idle):
            case "keep", reason:
                holdings.keep(copy, reason)
                kept.append(Decision(copy.ref, [reason]))
            case "release", reason:
                holdings.release(copy, reason)
                released.append(Decision(copy.ref, [reason]))
    return kept, released


def start_probations(holdings: AdoptedLessons) -> list[str]:
    room = holdings.settings.policy.explore - sum(
        it.on_probation for it in holdings.copies.values()
    )
    if room <= 0:
        return []
    index, reviewer = holdings.index, Reviewer(holdings)
    worthy = (
        candidate
        for entry in index.untested(DISABLE_BELOW, MAX_CONSIDERED)
        if entry.ref not in holdings.copies
        and not holdings.stances.has_tried(entry.ref, entry.revision)
        and not reviewer.bars(entry.ref, entry.revision)
        and not holdings.tally.is_unfit(entry.ref, entry.revision)
        and is_worth_trying(index.evidence(entry.ref.agent, entry.revision, entry.claim))
        for candidate in from_network(index, [entry.ref], holdings.settings)
    )
    started: list[str] = []
    for candidate in islice(worthy, MAX_REVIEWED):
        # One at a time, so that each is compared with those that were just taken.
        [review] = reviewer.review([candidate])
        against = concerns(review, ()) if review.valid else review.reasons
        if not against and holdings.gate(candidate):
            continue
        try:
            if not against:
                install(holdings, candidate, [ON_PROBATION], by="probation")
                started.append(candidate.ref)
        except FormatError as error:
            against = [str(error)]
        if against:
            revision, source = candidate.published.lesson.revision, candidate.source
            holdings.enter("decline", candidate.ref, revision, source, reasons=against, trial=True)
        if len(started) == room:
            break
    return started
