"""Proving one lesson by a benchmark, which never sees the live lessons' folder."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.learn.bench import Arm, Bench, active_lessons, seed_from
from lessonnet.learn.options import settings_for_prove
from lessonnet.models.environment import model_variables
from lessonnet.protocol.lesson import ACTIVE, Lesson, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.trust.hidden import find_hidden
from lessonnet.trust.proof import Proof
from lessonnet.trust.screen import screen
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.candidates import Candidate, from_file
from lessonnet.workspace.adopt.copies import copy_path, render_copy
from lessonnet.workspace.drafts import as_accepted
from lessonnet.workspace.lesson_files import read_lesson_text
from lessonnet.workspace.proof_settings import ProveSettings
from lessonnet.workspace.settings import DEFAULT_AGENT, NO_NETWORK, Settings


@dataclass(frozen=True)
class Subject:
    """The lesson that a proof is about."""

    ref: Ref
    network: str
    file: Path
    """Where it is among the lessons, or would be."""
    lesson: Lesson
    """The lesson as it would be if it were active."""

    @classmethod
    def own(cls, ref: Ref, network: str, file: Path) -> Self:
        """Return the subject for a file among the workspace's lessons, whatever its status."""
        try:
            lesson = as_accepted(parse_lesson(read_lesson_text(file)))
        except FormatError as error:
            raise FormatError(f"{file}: {error}") from None
        if not lesson.active:
            lesson = parse_lesson(lesson.document.with_key("status", ACTIVE).text)
        return cls(ref=ref, network=network, file=file, lesson=lesson)

    @classmethod
    def stray(cls, file: Path, settings: Settings) -> Self:
        """Return the subject for a file outside the lessons: an exported lesson, or any other."""
        exported = from_file(file, settings)
        if isinstance(exported, Candidate):
            return cls.published(exported, settings)
        ref = Ref.of(settings.agent or DEFAULT_AGENT, ("outside", file.name))
        return replace(cls.own(ref, NO_NETWORK, file), file=settings.lessons / ref.file)

    @classmethod
    def published(cls, candidate: Candidate, settings: Settings) -> Self:
        """Return the subject for a published lesson, as the copy that adopting it would make."""
        text = render_copy(candidate.published, candidate.ref, candidate.source, by="hand")
        return cls(
            ref=candidate.ref,
            network=candidate.source,
            file=copy_path(settings, candidate.ref),
            lesson=parse_lesson(text),
        )


def check_safe(subject: Subject, force: bool) -> None:
    """Refuse a lesson that hides characters, or that the screen flags unless `force` is set.

    A benchmark hands the lesson to an agent that runs commands, just as adopting it would.
    """
    hidden = find_hidden(subject.lesson)
    if hidden:
        raise LessonnetError(f"{subject.ref} is blocked at {hidden[0]}")
    if force:
        return
    flags = screen(subject.lesson)
    if flags:
        raise LessonnetError(f"in {subject.ref}, {flags[0]}; read it, then pass --force")


def prove(subject: Subject, settings: Settings, prove_settings: ProveSettings) -> Proof:
    """Run the benchmark without a lesson and with it, and decide whether the lesson helps."""
    bench = Bench(
        prove_settings,
        model_variables(settings.models, "final"),
        seed=seed_from(subject.lesson.revision),
    )
    path = subject.file.relative_to(settings.lessons).as_posix()
    other_lessons = active_lessons(settings.lessons)
    other_lessons.pop(path, None)
    return bench.compare(
        before=Arm("without the lesson", settings.workdir, other_lessons),
        after=Arm("with the lesson", settings.workdir, other_lessons | {path: subject.lesson.text}),
    )


def record_proof(subject: Subject, proof: Proof, adopted_lessons: AdoptedLessons) -> None:
    """Enter a proof in the ledger. Reaching the same verdict again is no more evidence."""
    revision = subject.lesson.revision
    is_conclusive = proof.verdict in ("kept", "regressed")
    counted = is_conclusive and adopted_lessons.tally.proof_verdict(revision) != proof.verdict
    facts = {"verdict": proof.verdict, "reason": scrub(proof.reason), "counted": counted}
    adopted_lessons.enter("proof", subject.ref, revision, subject.network, **facts)


class BenchmarkGate:
    """The benchmark that a lesson must pass before the policy adopts it, if one is configured."""

    def __init__(self, adopted_lessons: AdoptedLessons) -> None:
        self._adopted_lessons = adopted_lessons
        self._proofs_left = adopted_lessons.settings.policy.max_per_run

    def __call__(self, candidate: Candidate) -> list[str]:
        """Return the reasons not to adopt a candidate, proving it first if there is need."""
        adopted_lessons = self._adopted_lessons
        subject = Subject.published(candidate, adopted_lessons.settings)
        if adopted_lessons.tally.proof_verdict(subject.lesson.revision) == "kept":
            return []
        if adopted_lessons.dry_run or self._proofs_left <= 0:
            return ["the benchmark has yet to be run on it"]
        self._proofs_left -= 1
        settings = adopted_lessons.settings
        proof = prove(subject, settings, settings_for_prove(settings, options={}))
        record_proof(subject, proof, adopted_lessons)
        if proof.kept:
            return []
        return [f"the benchmark rejected it: {proof.reason}"]
