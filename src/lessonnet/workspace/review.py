"""Judging a candidate before it is adopted."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from lessonnet.trust.weaknesses import weaknesses
from lessonnet.workspace.candidates import Candidate, Unreadable
from lessonnet.workspace.copies import copy_path
from lessonnet.workspace.settings import Settings


@dataclass(frozen=True)
class Review:
    ref: str
    valid: bool
    """Whether the lesson is one that this workspace can adopt at all."""
    reasons: list[str]
    warnings: list[str] = field(default_factory=list)
    title: str = ""
    rule: str = ""
    adopted: bool = False


def review(candidates: Iterable[Candidate | Unreadable], settings: Settings) -> list[Review]:
    return [_review(candidate, settings) for candidate in candidates]


def _review(candidate: Candidate | Unreadable, settings: Settings) -> Review:
    if isinstance(candidate, Unreadable):
        return Review(candidate.ref, valid=False, reasons=[candidate.reason])
    lesson = candidate.published.lesson
    reasons = [] if lesson.active else [f"its status is {lesson.status}"]
    return Review(
        ref=candidate.ref,
        valid=not reasons,
        reasons=reasons,
        warnings=weaknesses(lesson, candidate.ref),
        title=lesson.title,
        rule=lesson.rule,
        adopted=copy_path(settings, candidate.ref).exists(),
    )
