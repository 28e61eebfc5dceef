"""Writing the workspace's lessons as other tools' files, and reading those as lessons."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.hosts import formats
from lessonnet.protocol.document import MAX_FILE_BYTES, decode
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import normalise
from lessonnet.recall import text
from lessonnet.recall.outcome import qualified
from lessonnet.recall.store import Store
from lessonnet.workspace.lesson_files import read_text, walk
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import DEFAULT_AGENT, Settings

Format = Literal["skills", "cursor", "agents-md"]

DEFAULT_PLACES = {"skills": ".agents/skills", "cursor": ".cursor/rules", "agents-md": "AGENTS.md"}
MAX_AGENTS_BYTES = 32 * 1024
"""Codex reads no more."""
BEGIN, END = "<!-- lessonnet:begin -->", "<!-- lessonnet:end -->"


@dataclass(frozen=True)
class Conversion:
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)


@dataclass(frozen=True)
class _Source:
    path: str
    ref: str
    rule: str
    confidence: float


class Converter:
    def __init__(self, settings: Settings, *, dry_run: bool) -> None:
        self._settings, self._dry_run = settings, dry_run
        self._maker = settings.agent or DEFAULT_AGENT
        self.result = Conversion()

    def write(self, kind: Format, output: Path | None) -> None:
        place = (output or self._settings.root / DEFAULT_PLACES[kind]).resolve()
        if place.is_relative_to(self._settings.lessons.resolve()):
            raise UsageError(f"{place} is inside the lessons folder; name another place")
        if kind == "agents-md":
            self._write_block(place)
            return
        wanted = dict(self._files(kind, place))
        for file in sorted(place.glob("*/SKILL.md" if kind == "skills" else "*.mdc")):
            if file not in wanted and _maker(file) == self._maker and not self.result.skipped:
                self._remove(file, place)
        for file, content in wanted.items():
            self._save(file, content, replace=_maker(file) == self._maker)

    def read(self, source: Path, force: bool) -> None:
        found = list(_foreign_files(source.resolve()))
        if not found:
            raise UsageError(f"{source} holds no SKILL.md and no .mdc file")
        for file in (it for it in found if _maker(it) != self._maker):
            try:
                if file.suffix.lower() == ".mdc":
                    place = Path("cursor", f"{normalise(file.stem)}.md")
                    lesson = formats.from_cursor(read_text(file), file.stem)
                else:
                    place = Path("skills", f"{normalise(file.parent.name)}.md")
                    lesson = formats.from_skill(read_text(file))
                taken = (
                    self._settings.relative(self._settings.lessons / place) in self.result.written
                )
                self._save(self._settings.lessons / place, lesson.text, replace=force and not taken)
            except FormatError as error:
                self.result.skipped.append(Skip.broken(self._settings.relative(file), error))

    def _sources(self) -> list[_Source]:
        """Best first. One on probation is left out, since a static file cannot withhold it."""
        with Store(self._settings.root).fresh() as catalogue:
            rows = catalogue.db.execute(
                "SELECT path, network, ref, rule, confidence FROM lessons "
                "WHERE harm IS NULL AND NOT probation ORDER BY confidence DESC, path"
            ).fetchall()
            broken = catalogue.db.execute("SELECT file, problem FROM files WHERE problem NOT NULL")
            for file, problem in broken:
                path = self._settings.relative(Path(os.fsdecode(file)))
                self.result.skipped.append(Skip(path, problem, error=True))
        return [_Source(path, qualified(network, ref), *rest) for path, network, ref, *rest in rows]

    def _files(self, kind: Format, folder: Path) -> Iterator[tuple[Path, str]]:
        sources = self._sources()
        slugs = Counter(source.ref.rpartition("/")[2] for source in sources)
        for source in sources:
            lesson: Lesson = parse_lesson(read_text(self._settings.root / source.path))
            name = formats.short_name(source.ref, slugs[source.ref.rpartition("/")[2]] == 1)
            if kind == "skills":
                yield folder / name / "SKILL.md", formats.to_skill(lesson, self._maker, name)
            else:
                yield folder / f"{name}.mdc", formats.to_cursor(lesson, self._maker)

    def _write_block(self, file: Path) -> None:
        """Every byte outside the marks stays as it is."""
        try:
            data = read_bounded(file, MAX_FILE_BYTES) if file.exists() else b""
            if len(data) > MAX_FILE_BYTES:
                raise FormatError(f"over the limit of {MAX_FILE_BYTES // 1024} KiB; shorten it")
            decode(data)
            before, after = _around_block(old := data.decode())
        except FormatError as error:
            raise FormatError(f"{file}: {error}") from None
        newline = "\r\n" if "\r\n" in old else "\n"
        block = f"{BEGIN}\n{text.HEADING}"
        room = MAX_AGENTS_BYTES - len(f"{before}{block}{END}{after}".encode()) - 2
        for source in {it.rule: it for it in self._sources()}.values():
            line = text.line(source.rule.replace("<!--", "&lt;!--"), source.confidence, source.path)
            if (size := len(line.encode()) + 1) <= room:
                block, room = block + line, room - size
            else:
                self.result.skipped.append(
                    Skip(source.path, "no room in the 32 KiB that Codex reads")
                )
        self._save(file, before + f"{block}{END}".replace("\n", newline) + after, replace=True)

    def _save(self, file: Path, content: str, replace: bool) -> None:
        path = self._settings.relative(file)
        if file.is_file() and read_bounded(file, MAX_FILE_BYTES) == content.encode():
            self.result.unchanged.append(path)
        elif file.exists() and not replace:
            self.result.skipped.append(
                Skip(path, "it exists and differs, so it is kept", error=True)
            )
        else:
            if not self._dry_run:
                write_atomically(file, content)
            self.result.written.append(path)

    def _remove(self, file: Path, folder: Path) -> None:
        self.result.removed.append(self._settings.relative(file))
        if not self._dry_run:
            file.unlink()
            if file.parent != folder and not any(file.parent.iterdir()):
                file.parent.rmdir()


def _maker(file: Path) -> str | None:
    with suppress(FormatError):
        found = re.search(rf'(?m)^(?:  |<!-- ){formats.MARK}: "?([\w-]+)', read_text(file))
        return found[1] if found else None
    return None


def _foreign_files(source: Path) -> Iterator[Path]:
    places = [source, *(source / it for it in (".agents", ".claude/skills", ".cursor"))]
    for file in [source] if source.is_file() else (file for it in places for file in walk(it)):
        if file.name.lower() == "skill.md" or file.suffix.lower() == ".mdc":
            yield file


def _around_block(old: str) -> tuple[str, str]:
    marks = list(re.finditer(rf"(?m)^\ufeff?({BEGIN}|{END})[ \t]*(?=\r?$)", old))
    if not marks:
        newline = "\r\n" if "\r\n" in old else "\n"
        return old + newline * (2 - old.endswith("\n")) * bool(old), newline
    if [mark[1] for mark in marks] != [BEGIN, END]:
        raise FormatError(f"it must have one line {BEGIN} and then one line {END}; mend those")
    return old[: marks[0].start(1)], old[marks[1].end(1) :]
