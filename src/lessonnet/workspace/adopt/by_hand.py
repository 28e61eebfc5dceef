"""Adopting the lessons that a person names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from lessonnet.errors import FormatError
from lessonnet.progress import Progress
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.candidates import Candidate, Unreadable
from lessonnet.workspace.adopt.copies import Adopter, render_copy
from lessonnet.workspace.adopt.review import Review, Reviewer, binding
from lessonnet.workspace.results import Decision

FORCE_IT = "read it with `lessonnet review`, and pass --force to take it all the same"


@dataclass(frozen=True)
class AdoptResult:
    adopted: list[str] = field(default_factory=list)
    held: list[Decision] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """Already adopted at this revision."""
    backups: list[str] = field(default_factory=list)
    """Where `force` put the edited copies that it replaced."""
    reasons: dict[str, list[str]] = field(default_factory=dict)
    """Why each lesson was adopted."""
    warnings: list[str] = field(default_factory=list)


def concerns(review: Review, taken: Collection[str]) -> list[str]:
    """What holds a lesson for a person."""
    return review.flags + binding(review.conflicts, taken)


def install(
    holdings: AdoptedLessons, candidate: Candidate, reasons: list[str], by: Adopter
) -> None:
    published = candidate.published
    text = render_copy(published, candidate.ref, candidate.source, by=by)
    holdings.install(candidate.ref, text, published.lesson, reasons)


def adopt(
    candidates: Sequence[Candidate | Unreadable],
    holdings: AdoptedLessons,
    progress: Progress,
    *,
    force: bool,
) -> AdoptResult:
    result = AdoptResult()
    reviewer = Reviewer(holdings)
    revisions: dict[str, str | None] = {}
    taken: set[str] = set()
    progress("Reviewing", 0, None)
    reviews = reviewer.review(candidates)
    for done, (candidate, review) in enumerate(zip(candidates, reviews, strict=True)):
        progress("Adopting", done, len(candidates))
        if isinstance(candidate, Unreadable) or not review.valid:
            result.held.append(Decision(review.ref, review.reasons))
        elif review.ref not in revisions:
            revisions[review.ref] = review.revision
            if _adopt(candidate, concerns(review, taken), holdings, result, force):
                taken.add(reviewer.library.path_of(candidate.ref))
        elif revisions[review.ref] != review.revision:
            reason = "another file in this batch has the same ref; adopt one of them"
            result.held.append(Decision(review.ref, [reason]))
    return result


def _adopt(
    candidate: Candidate,
    doubts: list[str],
    holdings: AdoptedLessons,
    result: AdoptResult,
    force: bool,
) -> bool:
    ref = candidate.ref
    copy = holdings.copies.get(ref)
    current = copy is not None and copy.revision == candidate.published.lesson.revision
    if copy and current and (copy.vouches or not force):
        result.unchanged.append(ref)
        if not copy.lesson.active:
            result.warnings.append(f"the copy of {ref} is disabled; --force replaces it")
        return False
    held = []
    if ref.agent == holdings.settings.member:
        held = ["it is this agent's own lesson"]
    elif ref in holdings.broken and not force:
        held = [f"its copy cannot be read ({holdings.broken[ref]}); pass --force to replace it"]
    elif copy and not force:
        state = "has local edits" if copy.edited else "is at another revision"
        held = [f"its copy {state}; `lessonnet update` merges, and --force replaces it"]
    elif doubts and not force:
        held = [*doubts, FORCE_IT]
    else:
        reasons = ["adopted by hand", *(f"forced, though {doubt}" for doubt in doubts)]
        try:
            result.backups.extend(holdings.back_up(ref))
            install(holdings, candidate, reasons, by="hand")
        except FormatError as error:
            held = [str(error)]
        else:
            result.adopted.append(ref)
            result.reasons[ref] = reasons
    if held:
        result.held.append(Decision(ref, held))
    return not held
