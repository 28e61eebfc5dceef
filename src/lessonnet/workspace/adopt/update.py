"""Bringing adopted copies to their authors' new revisions, with the adopter's edits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import unified_diff

from lessonnet.errors import FormatError
from lessonnet.git.merge import MergeSide, merge_texts
from lessonnet.protocol.document import Document
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.by_hand import FORCE_IT
from lessonnet.workspace.adopt.candidates import Candidate, from_network
from lessonnet.workspace.adopt.copies import AdoptedCopy, Adopter, authored_text, render_copy
from lessonnet.workspace.adopt.review import Review, Reviewer
from lessonnet.workspace.results import Decision

RETURNING = ("retired", "revoked")
"""What disables a copy only for as long as its lesson is out of the network."""
_CHOOSE = "`lessonnet update --prefer mine` or `--prefer theirs` settles it"


@dataclass(frozen=True)
class UpdateResult:
    updated: list[str] = field(default_factory=list)
    held: list[Decision] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    diffs: dict[str, str] = field(default_factory=dict)
    """What each author changed, as a unified diff."""
    clashes: dict[str, str] = field(default_factory=dict)
    """For each lesson that would not merge, the lines that both sides changed."""
    backups: list[str] = field(default_factory=list)


class _ClashError(FormatError):
    def __init__(self, merged: str) -> None:
        super().__init__(f"conflict: the author changed lines that were edited here; {_CHOOSE}")
        self.lines = merged[merged.index("<<<<<<< mine") : merged.rindex(">>>>>>> theirs")]
        self.lines += ">>>>>>> theirs\n"


def update(
    holdings: AdoptedLessons,
    refs: Iterable[Ref],
    *,
    prefer: MergeSide | None = None,
    force: bool = False,
    automatic: bool = False,
) -> UpdateResult:
    result = UpdateResult()
    due: list[str] = []
    for ref in refs:
        if ref in holdings.broken:
            result.held.append(Decision(ref, [f"its copy cannot be read: {holdings.broken[ref]}"]))
        else:
            (due if has_update(holdings, holdings.copies[ref]) else result.unchanged).append(ref)
    candidates = list(from_network(holdings.index, due, holdings.settings))
    reviewer = Reviewer(holdings)
    reason = "its author is in `follow`" if automatic else "updated by hand"
    for candidate, review in zip(candidates, reviewer.review(candidates), strict=True):
        ref, copy = candidate.ref, holdings.copies[candidate.ref]
        result.diffs[ref] = _diff(holdings, copy, candidate)
        against = [] if review.valid else review.reasons
        if not against and not force and (new := _new_concerns(review, copy, reviewer)):
            against = [*new, FORCE_IT]
        try:
            if not against:
                result.backups.extend(holdings.back_up(ref) if prefer == "theirs" else [])
                merge_revision(holdings, copy, candidate, [reason], prefer, automatic=automatic)
                result.updated.append(ref)
        except FormatError as error:
            against = [str(error)]
            if isinstance(error, _ClashError):
                result.clashes[ref] = error.lines
        if against:
            result.held.append(Decision(ref, against))
    return result


def has_update(holdings: AdoptedLessons, copy: AdoptedCopy) -> bool:
    """Whether the network has a new revision, or has a retired lesson back."""
    entry = holdings.index.entry(copy.ref)
    if entry is None or not entry.active or copy.disabled_by == "dropped":
        return False
    if holdings.index.successor(copy.ref, copy.revision) != copy.ref:
        return False  # another lesson has taken its name
    return entry.revision != copy.revision or copy.disabled_by in RETURNING


def merge_revision(
    holdings: AdoptedLessons,
    copy: AdoptedCopy,
    candidate: Candidate,
    reasons: list[str],
    prefer: MergeSide | None = None,
    *,
    automatic: bool,
) -> None:
    """Raises, with the copy untouched, unless the result is a whole lesson."""
    published = candidate.published
    merged = _merged(holdings.base_of(copy), authored_text(copy.lesson), candidate, prefer)
    by: Adopter = "policy" if automatic else "hand"
    text = render_copy(published, copy.ref, candidate.source, by=by, text=merged)
    if not (copy.lesson.active or copy.disabled_by):
        text = parse_lesson(text).document.with_key("status", copy.lesson.status).text
    holdings.install(copy.ref, text, published.lesson, reasons)


def _merged(
    base: Document | None, mine: Document, candidate: Candidate, prefer: MergeSide | None
) -> Document | None:
    """None where the author's text serves as it is."""
    if base is None:
        if prefer is None:
            raise FormatError(f"it is edited, and its merge base in .lessonnet/ is lost; {_CHOOSE}")
        return mine if prefer == "mine" else None
    if mine.text == base.text:
        return None
    theirs = authored_text(candidate.published.lesson)
    text, clean = merge_texts(mine.text, base.text, theirs.text, prefer)
    if not clean:
        raise _ClashError(text)
    try:
        return parse_lesson(text).document
    except FormatError as error:
        remedy = "edit the copy, or replace it with `lessonnet adopt --force`"
        raise FormatError(f"the merged lesson would be broken ({error}); {remedy}") from None


def _new_concerns(review: Review, copy: AdoptedCopy, reviewer: Reviewer) -> list[str]:
    """An overlap that the copy already has was accepted with it. A flag is new with each text."""
    if not review.conflicts:
        return review.flags
    [before] = reviewer.library.compare([(reviewer.library.path_of(copy.ref), copy.lesson)])
    known = {(conflict.local, conflict.kind == "contradiction") for conflict in before.conflicts}
    return review.flags + [
        str(conflict)
        for conflict in review.conflicts
        if not known & {(conflict.local, conflict.kind == "contradiction"), (conflict.local, True)}
    ]


def _diff(holdings: AdoptedLessons, copy: AdoptedCopy, candidate: Candidate) -> str:
    lesson = candidate.published.lesson
    old = holdings.base_of(copy) or authored_text(copy.lesson)
    lines = unified_diff(
        old.text.rstrip("\n").split("\n"),
        authored_text(lesson).text.rstrip("\n").split("\n"),
        fromfile=f"{copy.ref} {copy.revision[:12]}",
        tofile=f"{copy.ref} {lesson.revision[:12]}",
        lineterm="",
    )
    return "".join(f"{line}\n" for line in lines)
