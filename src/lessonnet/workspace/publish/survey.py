"""Sorting the files under lessons/ into what may be shared and what is skipped, and why."""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.tombstones import RetirementReason
from lessonnet.trust.secrets import ALLOW_MARKER, SHORTEST_SECRET, find_secrets, redact
from lessonnet.workspace.lesson_files import (
    check_share,
    lesson_path_parts,
    read_text,
    walk,
    why_left_out,
)
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import Settings

ROUTED_ELSEWHERE = "it is for another network, which is read-only or was left out"


@dataclass(frozen=True)
class OwnLesson:
    path: str
    ref: Ref
    lesson: Lesson
    routed_here: bool

    @property
    def digest(self) -> str:
        """Unlike the revision, this changes with every edit."""
        return hashlib.sha256(self.lesson.text.encode()).hexdigest()

    @property
    def kept_back(self) -> RetirementReason | None:
        if not self.lesson.active:
            return "deprecated"
        return None if self.lesson.shared and self.routed_here else "unshared"


@dataclass
class Survey:
    lessons: dict[Ref, OwnLesson] = field(default_factory=dict)
    """The agent's readable lessons, shared or kept back."""
    skipped: list[Skip] = field(default_factory=list)
    in_doubt: set[Ref] = field(default_factory=set)
    """Refs that have a file which cannot be used. What was published under them stays."""

    @property
    def shared(self) -> list[OwnLesson]:
        return [own for own in self.lessons.values() if not own.kept_back]


def survey(
    settings: Settings,
    agent: str,
    only: Iterable[Path] | None = None,
    screened: Container[str] = (),
) -> Survey:
    """`screened` are the digests of files that an earlier sync has looked through for secrets."""
    found = Survey()
    files: dict[Ref, list[Path]] = defaultdict(list)
    for file in walk(settings.lessons) if only is None else only:
        parts = lesson_path_parts(file, settings)
        try:
            if reason := why_left_out(file, parts):
                found.skipped.append(Skip(settings.relative(file), reason))
            else:
                files[_ref(agent, parts)].append(file)
        except FormatError as error:
            found.skipped.append(Skip.broken(redact(settings.relative(file)), error))
    for ref, twins in files.items():
        for file in twins:
            path = settings.relative(file)
            try:
                if other := next((twin for twin in twins if twin != file), None):
                    raise FormatError(f"{settings.relative(other)} is also {ref}; rename one")
                _add(found, settings, path, ref, read_text(file), screened)
            except FormatError as error:
                found.skipped.append(Skip.broken(path, error))
                found.in_doubt.add(ref)
    return found


def _ref(agent: str, parts: tuple[str, ...]) -> Ref:
    path = "/".join(parts)
    if path.encode(errors="replace").decode() != path:
        raise FormatError("the path is not valid UTF-8; rename it")
    if secrets := find_secrets(path) if len(max(parts, key=len)) >= SHORTEST_SECRET else []:
        raise FormatError(f"the path holds what looks like {secrets[0].kind}; rename it")
    return Ref.of(agent, parts)


def _add(
    found: Survey, settings: Settings, path: str, ref: Ref, text: str, screened: Container[str]
) -> None:
    lesson = parse_lesson(text)
    if (origin := lesson.block.text("agent_origin")) not in (None, ref.agent):
        # The import command of protocol 1.0 put other agents' lessons among the agent's own.
        reason = f"a copy of {redact(origin)}'s lesson; if it is yours, remove `agent_origin`"
        found.skipped.append(Skip(path, reason))
        return
    check_share(lesson, settings)
    routed_here = settings.source in lesson.networks if lesson.networks else settings.share_all
    own = OwnLesson(path, ref, lesson, routed_here)
    if lesson.active and lesson.shared and not routed_here:
        found.skipped.append(Skip(path, ROUTED_ELSEWHERE))
    elif own.kept_back:
        reason = "share is false" if lesson.active else f"status is {redact(lesson.status)[:40]}"
        found.skipped.append(Skip(path, reason))
    elif own.digest not in screened and (secrets := find_secrets(text)):
        first, *rest = secrets
        more = f", as does line {', '.join(str(s.line) for s in rest[:10])}" if rest else ""
        raise FormatError(
            f"holds what looks like {first.kind}{more}; remove it, "
            f"or if it is no secret, add `{ALLOW_MARKER}` to the line",
            first.line,
        )
    found.lessons[ref] = own
