"""`convert`: choosing which files to write, replace and remove."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.hosts.convert.agents_md import with_block
from lessonnet.hosts.convert.carried import carried_keys, what_is_lost, with_scope
from lessonnet.hosts.convert.common import file_name, writer_of
from lessonnet.hosts.convert.cursor_rules import from_cursor_rule, keeps_to_paths, to_cursor_rule
from lessonnet.hosts.convert.skills import from_skill, to_skill
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref, normalise
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.index.reader import LessonRow
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.outcome import qualified
from lessonnet.recall.projects import project_settings
from lessonnet.workspace.layers import AGENT, PROJECT
from lessonnet.workspace.lesson_files import read_lesson_text, walk
from lessonnet.workspace.results import Skip
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import DEFAULT_AGENT, Settings, read_settings

OutputFormat = Literal["skills", "cursor", "agents-md"]

DEFAULT_OUTPUTS = {"skills": ".agents/skills", "cursor": ".cursor/rules", "agents-md": "AGENTS.md"}
_HIDDEN_SOURCES = (".agents", ".claude/skills", ".cursor")
"""Hidden folders are not searched, but for these."""


@dataclass(frozen=True)
class Conversion:
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What the written files cannot do that lessonnet does for their lessons."""


class Converter:
    """Makes one conversion, and gathers what it did in `result`."""

    def __init__(self, settings: Settings, *, dry_run: bool, kind: str = AGENT) -> None:
        self._kind = kind
        self._settings = settings
        self._dry_run = dry_run
        self._agent = settings.agent or DEFAULT_AGENT
        self.result = Conversion()

    @classmethod
    def for_writing(cls, settings: Settings, output: Path | None, *, dry_run: bool) -> "Converter":
        """Return a converter for the lessons that belong in the files where the user stands.

        Those files get committed. So in a project they are the project's lessons, and a person's
        own are written only to a place that the person names.
        """
        root = settings.project
        if root and (root / SETTINGS_FILE).exists():
            # Its files are written under one name, whichever colleague converts them.
            writer = read_settings(root / SETTINGS_FILE).default_network.agent
            of_project = replace(project_settings(root, settings), agent=writer)
            return cls(of_project, dry_run=dry_run, kind=PROJECT)
        if root and output is None:
            raise UsageError(
                "there is no project here; to write your personal lessons, private ones included, "
                "name a place with --output"
            )
        return cls(settings, dry_run=dry_run)

    def write(self, output_format: OutputFormat, output: Path | None) -> None:
        """Write the workspace's active lessons in another tool's format."""
        target = (output or self._settings.root / DEFAULT_OUTPUTS[output_format]).resolve()
        if target.is_relative_to(self._settings.lessons.resolve()):
            raise UsageError(f"{target} is inside the lessons folder; name another place")
        if output_format == "agents-md":
            self._write_block(target)
        else:
            self._write_folder(output_format, target)

    def read(self, source: Path, *, force: bool) -> None:
        """Make private lessons of the skills and Cursor rules at a path."""
        files = list(_skills_and_rules(source.resolve()))
        if not files:
            raise UsageError(f"{source} holds no SKILL.md and no .mdc file")
        for file in files:
            if self._is_ours(file):
                continue
            try:
                self._read_file(file, force=force)
            except FormatError as error:
                self.result.skipped.append(Skip.broken(self._settings.relative(file), error))

    def _read_file(self, file: Path, *, force: bool) -> None:
        if _is_cursor_rule(file):
            target = self._settings.lessons / "cursor" / f"{normalise(file.stem)}.md"
            lesson = from_cursor_rule(read_lesson_text(file), file.stem)
        else:
            target = self._settings.lessons / "skills" / f"{normalise(file.parent.name)}.md"
            lesson = from_skill(read_lesson_text(file))
        is_just_written = self._settings.relative(target) in self.result.written
        self._save(target, lesson.text, replace=force and not is_just_written)

    def _write_block(self, file: Path) -> None:
        rows = []
        for row in self._lessons():
            keys = carried_keys(self._read_for("agents-md", row))
            rows.append(row._replace(rule=with_scope(row.rule, keys, " ")))
        text, left_out = with_block(file, rows)
        for lesson in left_out:
            self.result.skipped.append(Skip(lesson.path, "no room in the 32 KiB that Codex reads"))
        self._save(file, text, replace=True)

    def _write_folder(self, output_format: OutputFormat, folder: Path) -> None:
        wanted = dict(self._rendered(output_format, folder))
        # A lesson that could not be read is not gone, so with one of those nothing is removed.
        if not self.result.skipped:
            pattern = "*/SKILL.md" if output_format == "skills" else "*.mdc"
            for file in sorted(folder.glob(pattern)):
                if file not in wanted and self._is_ours(file):
                    self._remove(file, folder)
        for file, text in wanted.items():
            self._save(file, text, replace=self._is_ours(file))

    def _rendered(self, output_format: OutputFormat, folder: Path) -> Iterator[tuple[Path, str]]:
        rows = self._lessons()
        slug_counts = Counter(Ref(row.ref).slug for row in rows)
        for row in rows:
            lesson = self._read_for(output_format, row)
            is_unique = slug_counts[Ref(row.ref).slug] == 1
            name = file_name(qualified(row.network, row.ref), slug_is_unique=is_unique)
            if output_format == "skills":
                yield folder / name / "SKILL.md", to_skill(lesson, self._agent, name)
            else:
                yield folder / f"{name}.mdc", to_cursor_rule(lesson, self._agent)

    def _read_for(self, output_format: OutputFormat, row: LessonRow) -> Lesson:
        """Read a lesson, and warn of what it loses in a format."""
        lesson = parse_lesson(read_lesson_text(self._settings.root / row.path))
        has_globs = output_format == "cursor" and keeps_to_paths(lesson)
        if losses := what_is_lost(lesson, keeps_to_paths=has_globs):
            self.result.warnings.append(f"{row.path}: as {output_format}, {'; '.join(losses)}")
        return lesson

    def _lessons(self) -> list[LessonRow]:
        """Return the lessons to write, best first, and report the files that cannot be read.

        A lesson on probation is left out, since a static file cannot withhold it.
        """
        with fresh_index(IndexLocation(self._settings.root, kind=self._kind)) as index:
            for file, problem in index.unreadable_files().items():
                self.result.skipped.append(Skip(self._settings.relative(file), problem, error=True))
            return index.established()

    def _is_ours(self, file: Path) -> bool:
        return writer_of(file) == self._agent

    def _save(self, file: Path, text: str, *, replace: bool) -> None:
        path = self._settings.relative(file)
        if file.is_file() and read_bounded(file, MAX_FILE_BYTES) == text.encode():
            self.result.unchanged.append(path)
        elif file.exists() and not replace:
            reason = "it exists and differs, so it is kept"
            self.result.skipped.append(Skip(path, reason, error=True))
        else:
            if not self._dry_run:
                write_atomically(file, text)
            self.result.written.append(path)

    def _remove(self, file: Path, folder: Path) -> None:
        """Remove a file, and a skill's own folder if that leaves it empty."""
        self.result.removed.append(self._settings.relative(file))
        if self._dry_run:
            return
        file.unlink()
        if file.parent != folder and not any(file.parent.iterdir()):
            file.parent.rmdir()


def _skills_and_rules(source: Path) -> Iterator[Path]:
    if source.is_file():
        files = [source]
    else:
        folders = [source, *(source / name for name in _HIDDEN_SOURCES)]
        files = [file for folder in folders for file in walk(folder)]
    return (file for file in files if file.name.lower() == "skill.md" or _is_cursor_rule(file))


def _is_cursor_rule(file: Path) -> bool:
    return file.suffix.lower() == ".mdc"
