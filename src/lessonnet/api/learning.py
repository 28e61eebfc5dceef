"""Learning lessons, and proving them. The code for it is loaded only when it is used."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.errors import FormatError, UnknownLessonError
from lessonnet.protocol.labels import label
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt import candidates
from lessonnet.workspace.adopt.copies import adopted_refs, copy_path
from lessonnet.workspace.lesson_files import own_refs, read_text
from lessonnet.workspace.settings import NO_NETWORK

if TYPE_CHECKING:
    from lessonnet.learn.dart import Score
    from lessonnet.learn.folding import Draft
    from lessonnet.learn.loop import Cycle
    from lessonnet.learn.prove import Subject
    from lessonnet.trust.proof import Proof


@dataclass(frozen=True)
class Learned:
    drafts: "list[Draft]"
    scores: "list[Score]"
    """One for each Agentic-DART run."""
    faults: list[str]
    """Sources in a folder that could not be read."""


class Learning(Base):
    @operation
    def learn(
        self,
        *sources: StrPath,
        role: str | None = None,
        task_type: str | None = None,
        truth: StrPath | None = None,
        dry_run: bool = False,
    ) -> Learned:
        """Write drafts from transcripts, decision graphs, repositories or Agentic-DART runs."""
        from lessonnet.learn.folding import Drafter, fold
        from lessonnet.learn.sources import Reading

        reading = Reading(None if truth is None else Path(truth), self._warn)
        found = fold(it for source in sources for it in reading.observations(Path(source)))
        scope = {key: label(it) for key, it in (("role", role), ("task_type", task_type)) if it}
        with self._default.writing(dry_run):
            drafter = Drafter(self._default.settings, scope, self._warn, dry_run=dry_run)
            drafts = [draft for key in found if (draft := drafter.write(key, found[key]))]
        return Learned(drafts, reading.scores, reading.faults)

    @operation
    def accept(self, *drafts: StrPath) -> list[str]:
        """Make drafts active, so that they are recalled and shared. Gives their paths."""
        from lessonnet.workspace.drafts import accept

        settings, files = self._default.settings, []
        for name in map(str, drafts):
            if not (own := self._own(name)):
                raise UnknownLessonError(f"{name} is not one of this agent's drafts")
            files.append(own[1])
        with settings.lock():
            for file in files:
                try:
                    accept(file)
                except FormatError as error:
                    raise FormatError(f"{settings.relative(file)}: {error}") from None
        return [settings.relative(file) for file in files]

    @operation
    def prove(self, /, lesson: StrPath, *, force: bool = False, **options: Any) -> "Proof":
        """Run a benchmark with and without a lesson, and accept it if it is a draft that helps.

        `options` are the settings under [prove], such as `bench`.
        """
        from lessonnet.learn.prove import check_safe, prove, record
        from lessonnet.workspace.drafts import DRAFT, accept, accepted

        link, subject = self._subject(str(lesson))
        own = (
            subject.ref.agent == (link.settings.agent or subject.ref.agent)
            and subject.network == NO_NETWORK
        )
        check_safe(subject, force or (own and not subject.lesson.learned))
        proof = prove(subject, link.settings, options)
        with link.adopted_lessons(dry_run=False) as adopted_lessons:
            record(subject, proof, adopted_lessons)
            if proof.kept and own and subject.file.is_file():
                now = parse_lesson(read_text(subject.file))
                if now.status == DRAFT and accepted(now).revision == subject.lesson.revision:
                    accept(subject.file)
        return proof

    @operation
    def loop(self, /, **options: Any) -> "Cycle":
        """One cycle. `options` are the settings under [prove] and [loop]."""
        from lessonnet.learn.loop import Loop

        return Loop(self._default.settings, options, self._warn).cycle()

    def watch(self, **options: Any) -> "Iterator[Cycle]":
        """Cycles without end, on a timer and at each new commit."""
        from lessonnet.learn.loop import Loop

        return Loop(self._default.settings, options, self._warn).watch()

    def _own(self, name: str) -> tuple[Ref, Path] | None:
        spellings = candidates.spellings_of(name)
        file = Path(name).resolve() if candidates.is_file_name(name) else None
        for ref, path in own_refs(self._default.settings).items():
            if path.resolve() == file or ref in spellings or ref.lesson_id in spellings:
                return ref, path
        return None

    def _subject(self, name: str) -> "tuple[JoinedNetwork, Subject]":
        from lessonnet.learn.prove import Subject

        if own := self._own(name):
            return self._default, Subject.own(own[0], NO_NETWORK, own[1])
        if candidates.is_file_name(name):
            link, _ = self._held(name)
            for ref in adopted_refs(link.settings):
                if (file := copy_path(link.settings, ref)).resolve() == Path(name).resolve():
                    return link, Subject.own(ref, link.name, file)
            return link, Subject.stray(Path(name).resolve(), link.settings)
        link, name = self._published(name)
        with link.network.read() as index:
            found = candidates.resolve(name, link.settings, index)
        if isinstance(found, candidates.Unreadable):
            raise FormatError(f"{found.ref}: {found.reason}")
        return link, Subject.published(found, link.settings)
