"""Writing the agent's lessons to a plain folder, in the form in which sync publishes them."""

from dataclasses import dataclass, field
from pathlib import Path

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import write_atomically
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.published import Published, metadata_for, read_published, with_metadata
from lessonnet.workspace.clock import now
from lessonnet.workspace.lesson_files import read_text
from lessonnet.workspace.publish.survey import OwnLesson, survey
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import DEFAULT_AGENT, Settings


@dataclass(frozen=True)
class ExportResult:
    exported: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not any(skip.error for skip in self.skipped)


def export(
    settings: Settings, output: Path, lesson: Path | None, *, force: bool, dry_run: bool
) -> ExportResult:
    if lesson is None and not settings.lessons.is_dir():
        raise UsageError(f"there is no folder {settings.lessons}; name one with --lessons-dir")
    if output.resolve().is_relative_to(settings.lessons.resolve()):
        raise UsageError(f"{output} is inside the lessons folder; export to another folder")
    files = survey(settings, settings.agent or DEFAULT_AGENT, None if lesson is None else [lesson])
    result = ExportResult(skipped=files.skipped)
    for own in files.lessons.values():
        if own.kept_back and (stale := output / own.ref.file).exists():
            reason = f"an earlier export of a lesson that is now {own.kept_back}; delete it"
            result.skipped.append(Skip(settings.relative(stale), reason, error=True))
    for own in files.shared:
        target = output / own.ref.file
        try:
            _check_target(target, own, settings)
            earlier = _earlier(target)
            text = with_metadata(
                own.lesson, metadata_for(own.lesson, own.ref, now(), earlier)
            ).lesson.text
        except FormatError as error:
            result.skipped.append(Skip.broken(own.path, error))
            continue
        if earlier and earlier.lesson.text == text:
            result.unchanged.append(own.ref)
        elif target.exists() and not force:
            reason = f"{settings.relative(target)} exists and differs; pass --force to replace it"
            result.skipped.append(Skip(own.path, reason))
        else:
            if not dry_run:
                write_atomically(target, text)
            result.exported.append(own.ref)
    result.skipped.sort(key=lambda skip: skip.path)
    return result


def _check_target(target: Path, own: OwnLesson, settings: Settings) -> None:
    resolved = target.resolve()
    source = (settings.root / own.path).resolve()
    if resolved == source or resolved.is_relative_to(settings.lessons.resolve()):
        raise FormatError("its export would land among the lessons; export to another folder")


def _earlier(target: Path) -> Published | None:
    try:
        return read_published(parse_lesson(read_text(target)))
    except FormatError:
        return None
