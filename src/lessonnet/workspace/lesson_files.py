"""Finding and reading the files under lessons/."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.lesson import Lesson, lesson_text
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.workspace.settings import ADOPTED, DEFAULT_AGENT, Settings

ADOPTED_COPY = "an adopted copy"


def read_text(path: Path) -> str:
    return lesson_text(read_bounded(path, MAX_FILE_BYTES))


def walk(folder: Path) -> Iterator[Path]:
    """Every file under `folder`, in order. A folder that is not entered stands for its files."""
    pending = [folder] if folder.is_dir() else []
    while pending:
        path = pending.pop()
        closed = path.is_symlink() or path.name.startswith(".") or not os.access(path, os.R_OK)
        if path == folder or (not closed and path.is_dir()):
            pending += sorted(path.iterdir(), reverse=True)
        else:
            yield path


def own_files(settings: Settings) -> Iterator[Path]:
    """The files that an agent would load as its own lessons, shared or not."""
    for file in walk(settings.lessons):
        with suppress(FormatError):
            if not why_left_out(file, lesson_path_parts(file, settings)):
                yield file


def own_refs(settings: Settings) -> dict[Ref, Path]:
    files = {}
    for file in own_files(settings):
        with suppress(FormatError):
            files[Ref.of(settings.agent or DEFAULT_AGENT, lesson_path_parts(file, settings))] = file
    return files


def lesson_path_parts(file: Path, settings: Settings) -> tuple[str, ...]:
    """A lesson's path under lessons/. For a file elsewhere, its folder is its category."""
    if file.is_relative_to(settings.lessons):
        return file.relative_to(settings.lessons).parts
    return file.parts[-1:] if file.parent.name in ("", "lessons") else file.parts[-2:]


def check_share(lesson: Lesson, settings: Settings) -> None:
    if not set(lesson.networks) <= set(settings.networks):
        raise FormatError(
            f"`share` names an unknown network; use one of {', '.join(settings.networks)}",
            lesson.document.header.line_of("share"),
        )


def why_left_out(file: Path, parts: tuple[str, ...]) -> str | None:
    folders = [name.lower() for name in parts[:-1]]
    if folders[:1] == [ADOPTED]:
        return ADOPTED_COPY
    if "templates" in folders:
        return "a template"
    if file.name.startswith("."):
        return "hidden"
    if file.is_symlink():
        return "a symlink, which could lead outside the lessons"
    if file.is_dir():
        raise FormatError("a folder that cannot be read; check its permissions")
    if not is_lesson_file(file.name):
        return "a README" if file.name.lower() == "readme.md" else "not a .md file"
    return None
