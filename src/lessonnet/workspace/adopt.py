"""Copying other agents' lessons into lessons/adopted/."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import write_atomically
from lessonnet.progress import Progress
from lessonnet.workspace.candidates import Candidate, Unreadable
from lessonnet.workspace.copies import copy_path, read_copy, render_copy
from lessonnet.workspace.review import review
from lessonnet.workspace.settings import Settings


@dataclass(frozen=True)
class Held:
    ref: str
    reasons: list[str]


@dataclass(frozen=True)
class AdoptResult:
    adopted: list[str] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """Already adopted at this revision."""
    backups: list[str] = field(default_factory=list)
    """Where `force` put the edited copies that it replaced."""


def adopt(
    candidates: Sequence[Candidate | Unreadable],
    settings: Settings,
    progress: Progress,
    *,
    force: bool,
    dry_run: bool,
) -> AdoptResult:
    result = AdoptResult()
    taken: dict[str, str] = {}
    reviews = review(candidates, settings)
    for done, (candidate, verdict) in enumerate(zip(candidates, reviews, strict=True)):
        progress("Adopting", done, len(candidates))
        if isinstance(candidate, Unreadable) or not verdict.valid:
            result.held.append(Held(verdict.ref, verdict.reasons))
            continue
        revision = candidate.published.lesson.revision
        try:
            if candidate.ref not in taken:
                taken[candidate.ref] = revision
                _adopt(candidate, settings, result, force=force, dry_run=dry_run)
            elif taken[candidate.ref] != revision:
                raise FormatError("another file in this batch has the same ref; adopt one of them")
        except FormatError as error:
            result.held.append(Held(candidate.ref, [str(error)]))
    return result


def _adopt(
    candidate: Candidate, settings: Settings, result: AdoptResult, *, force: bool, dry_run: bool
) -> None:
    ref = candidate.ref
    path = copy_path(settings, ref)
    if ref.agent == settings.agent:
        raise FormatError("it is this agent's own lesson")
    if not path.resolve().is_relative_to(settings.adopted.resolve()):
        raise FormatError(f"a symlink leads {settings.relative(path)} elsewhere; remove the link")
    text = render_copy(candidate.published, ref, candidate.source)
    if path.exists():
        try:
            copy = read_copy(settings, ref)
        except FormatError:
            copy = None
        current = copy and copy.revision == candidate.published.lesson.revision
        edited = not copy or copy.edited or not copy.lesson.active
        if current and not (edited and force):
            result.unchanged.append(ref)
            return
        if not force:
            state = "has local edits" if edited else "is at another revision"
            raise FormatError(f"{settings.relative(path)} {state}; pass --force to replace it")
        if edited and not dry_run:
            result.backups.append(settings.relative(_back_up(path, settings)))
    if not dry_run:
        write_atomically(path, text)
    result.adopted.append(ref)


def _back_up(path: Path, settings: Settings) -> Path:
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    backup = settings.state / "replaced" / f"{path.stem}.{digest}.md"
    backup.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(path, backup)
    return backup
