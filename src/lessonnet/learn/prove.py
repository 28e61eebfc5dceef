"""Proving one lesson by a benchmark, which never sees the live lessons' folder."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.learn.bench import Arm, Bench, active_lessons
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.trust.hidden import find_hidden
from lessonnet.trust.proof import Proof
from lessonnet.trust.screen import screen
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.candidates import Candidate, from_file
from lessonnet.workspace.adopt.copies import copy_path, render_copy
from lessonnet.workspace.drafts import accepted
from lessonnet.workspace.lesson_files import read_text
from lessonnet.workspace.settings import DEFAULT_AGENT, NO_NETWORK, Settings


@dataclass(frozen=True)
class Subject:
    ref: Ref
    network: str
    file: Path
    """Where it is among the lessons, or would be."""
    lesson: Lesson
    """As it is when active."""

    @classmethod
    def own(cls, ref: Ref, network: str, file: Path) -> Self:
        try:
            lesson = accepted(parse_lesson(read_text(file)))
        except FormatError as error:
            raise FormatError(f"{file}: {error}") from None
        if not lesson.active:
            lesson = parse_lesson(lesson.document.with_key("status", "active").text)
        return cls(ref, network, file, lesson)

    @classmethod
    def stray(cls, file: Path, settings: Settings) -> Self:
        """A file from outside the lessons: an exported lesson, or any other."""
        if isinstance(found := from_file(file, settings), Candidate):
            return cls.published(found, settings)
        ref = Ref.of(settings.agent or DEFAULT_AGENT, ("outside", file.name))
        return replace(cls.own(ref, NO_NETWORK, file), file=settings.lessons / ref.file)

    @classmethod
    def published(cls, candidate: Candidate, settings: Settings) -> Self:
        text = render_copy(candidate.published, candidate.ref, candidate.source, by="hand")
        return cls(
            candidate.ref, candidate.source, copy_path(settings, candidate.ref), parse_lesson(text)
        )


def check_safe(subject: Subject, force: bool) -> None:
    """A benchmark hands the lesson to an agent that runs commands, just as adopting it would."""
    for hidden in find_hidden(subject.lesson):
        raise LessonnetError(f"{subject.ref} is blocked at {hidden}")
    for flag in () if force else screen(subject.lesson):
        raise LessonnetError(f"in {subject.ref}, {flag}; read it, then pass --force")


def prove(subject: Subject, settings: Settings, overrides: Mapping[str, Any]) -> Proof:
    bench = Bench(settings, "final", overrides, seed=int(subject.lesson.revision[:6], 16))
    name = subject.file.relative_to(settings.lessons).as_posix()
    others = {path: text for path, text in active_lessons(settings.lessons).items() if path != name}
    return bench.compare(
        Arm("without the lesson", settings.root, others),
        Arm("with the lesson", settings.root, others | {name: subject.lesson.text}),
    )


def record(subject: Subject, proof: Proof, adopted_lessons: AdoptedLessons) -> None:
    """Reaching the same verdict again is no more evidence."""
    revision = subject.lesson.revision
    counted = (
        proof.verdict in ("kept", "regressed")
        and adopted_lessons.tally.proof(revision) != proof.verdict
    )
    facts = {"verdict": proof.verdict, "reason": scrub(proof.reason), "counted": counted}
    adopted_lessons.enter("proof", subject.ref, revision, subject.network, **facts)


class Gate:
    """Stands between the policy and an adoption, where the settings name a benchmark."""

    def __init__(self, adopted_lessons: AdoptedLessons) -> None:
        self._adopted_lessons = adopted_lessons
        self._left = adopted_lessons.settings.policy.max_per_run

    def __call__(self, candidate: Candidate) -> list[str]:
        adopted_lessons = self._adopted_lessons
        subject = Subject.published(candidate, adopted_lessons.settings)
        if adopted_lessons.tally.proof(subject.lesson.revision) == "kept":
            return []
        if adopted_lessons.dry_run or self._left <= 0:
            return ["the benchmark has yet to be run on it"]
        self._left -= 1
        record(subject, proof := prove(subject, adopted_lessons.settings, {}), adopted_lessons)
        return [] if proof.kept else [f"the benchmark rejected it: {proof.reason}"]
