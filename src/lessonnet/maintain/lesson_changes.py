"""What a proposed change does to each lesson, and what it claims for them without evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lessonnet.maintain.change import ProposedChange, PublishedFile
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.lesson import Lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import Metadata
from lessonnet.protocol.records import Vote
from lessonnet.trust.bands import band
from lessonnet.trust.evidence import Evidence
from lessonnet.trust.secrets import redact

ChangeKind = Literal["added", "changed", "renamed", "retired"]

_BANDS_THAT_NEED_EVIDENCE = ("validated", "reliable")


@dataclass(frozen=True)
class LessonChange:
    """What happens to one lesson."""

    ref: str
    kind: ChangeKind
    rule: str
    adopters: int = 0
    """How many voters hold the revision that this replaces or retires."""
    note: str = ""
    """The old rule where that has changed, the old ref, or the reason for retiring."""
    revision: str = ""
    """The revision that the change brings, if the lesson is added or changed."""


@dataclass(frozen=True)
class UnsupportedClaim:
    """A figure in a lesson's `network` block that no record supports."""

    ref: str
    claim: str


def list_lesson_changes(change: ProposedChange, index: NetworkIndex) -> Iterator[LessonChange]:
    """List the lessons that are added, changed, renamed or retired. `index` is the target's."""
    tombstones = change.after.tombstones
    deleted = change.deleted_refs()
    renamed_from = {tombstones[ref].renamed_to: ref for ref in deleted if ref in tombstones}

    for ref, new in change.after.lessons.items():
        old_ref = renamed_from.get(ref, ref)
        old = change.before.lessons.get(old_ref)
        if old is None:
            yield LessonChange(ref, "added", redact(new.lesson.rule), revision=new.lesson.revision)
        elif edit := _describe_edit(index, old_ref, old.lesson, ref, new.lesson):
            yield edit

    for ref in deleted:
        tombstone = tombstones.get(ref)
        if tombstone and tombstone.renamed_to in change.after.lessons:
            continue  # listed above, under its new ref
        lesson = change.before.lessons[ref].lesson
        adopters = _count_holders(index, ref, lesson)
        reason = str(tombstone) if tombstone else "no tombstone"
        yield LessonChange(ref, "retired", redact(lesson.rule), adopters=adopters, note=reason)


def list_unsupported_claims(
    change: ProposedChange, index: NetworkIndex
) -> Iterator[UnsupportedClaim]:
    """List what the changed lessons claim of themselves, and no record bears out."""
    for ref, new in change.after.lessons.items():
        for claim in _unsupported_claims(change, index, ref, new):
            yield UnsupportedClaim(ref, claim)


def _describe_edit(
    index: NetworkIndex, old_ref: Ref, old: Lesson, ref: Ref, new: Lesson
) -> LessonChange | None:
    """Describe a lesson that is there before and after. Return None if only its block differs."""
    kind: ChangeKind
    revision = ""
    if old.active and not new.active:
        kind = "retired"
        note = redact(new.status)
    elif old.revision != new.revision or old.active != new.active:
        kind = "changed"
        note = redact(old.rule) if old.rule != new.rule else ""
        revision = new.revision
    elif old_ref != ref:
        kind = "renamed"
        note = old_ref
    else:
        return None
    adopters = _count_holders(index, old_ref, old)
    rule = redact(new.rule)
    return LessonChange(ref, kind, rule, adopters=adopters, note=note, revision=revision)


def _unsupported_claims(
    change: ProposedChange, index: NetworkIndex, ref: Ref, new: PublishedFile
) -> Iterator[str]:
    """Word each of one lesson's unsupported claims.

    If the revision was there already, a confidence counts only where the change raises it, and a
    success rate only where the change alters it.
    """
    revision = new.lesson.revision
    claimed = new.metadata
    earlier = _earlier_metadata(change, ref, revision)
    votes = _votes_on(change, index, ref, revision)

    is_high = band(claimed.confidence) in _BANDS_THAT_NEED_EVIDENCE
    is_raised = earlier is None or claimed.confidence > earlier.confidence
    if is_high and is_raised and not any(vote.helped for vote in votes):
        yield f"a confidence of {claimed.confidence:g}"

    is_new_rate = earlier is None or claimed.success_rate != earlier.success_rate
    if claimed.success_rate is not None and is_new_rate and not any(vote.shown for vote in votes):
        yield f"a success rate of {claimed.success_rate:g}"

    if claimed.adoption_count > _evidence(index, ref, revision).adoption_count:
        yield f"an adoption count of {claimed.adoption_count}"


def _earlier_metadata(change: ProposedChange, ref: Ref, revision: str) -> Metadata | None:
    """Return the block that this very revision had before the change, if it was there."""
    old = change.before.lessons.get(ref)
    if old and old.lesson.revision == revision:
        return old.metadata
    return None


def _votes_on(change: ProposedChange, index: NetworkIndex, ref: Ref, revision: str) -> list[Vote]:
    """Return the votes on a revision that the network has, and those that the change brings."""
    votes = list(index.votes_on(ref.agent, revision).values())
    for record in change.after.records.values():
        votes.extend(vote for vote in record if vote.revision == revision)
    return votes


def _count_holders(index: NetworkIndex, ref: Ref, lesson: Lesson) -> int:
    return sum(voter.holds for voter in _evidence(index, ref, lesson.revision).voters)


def _evidence(index: NetworkIndex, ref: Ref, revision: str) -> Evidence:
    claim = 0.0  # the author's claim bears only on the confidence, which is not read here
    return index.evidence(ref.agent, revision, claim)
