"""The adopted copies under lessons/adopted/."""

from dataclasses import dataclass, replace
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import ACTIVE, Lesson, parse_lesson
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.protocol.published import Published
from lessonnet.workspace.settings import Settings
from lessonnet.workspace.survey import read_text, walk


@dataclass(frozen=True)
class Copy:
    ref: Ref
    path: Path
    lesson: Lesson
    revision: str
    """The revision that was adopted."""
    source: str

    @property
    def edited(self) -> bool:
        return self.lesson.revision != self.revision


def copy_path(settings: Settings, ref: Ref) -> Path:
    return settings.adopted / ref.agent / ref.file


def adopted_refs(settings: Settings) -> set[Ref]:
    """Which lessons have a copy, told from the files' names alone."""
    paths = (file.relative_to(settings.adopted) for file in walk(settings.adopted))
    return {
        Ref(path.with_suffix("").as_posix())
        for path in paths
        if len(path.parts) > 2 and is_lesson_file(path.name)
    }


def read_copy(settings: Settings, ref: Ref) -> Copy:
    path = copy_path(settings, ref)
    lesson = parse_lesson(read_text(path))
    revision, source = lesson.block.text("revision"), lesson.block.text("adopted_from")
    if not revision or not source:
        raise FormatError("has lost the `network` block that says what was adopted")
    return Copy(ref, path, lesson, revision, source)


def render_copy(published: Published, ref: Ref, source: str) -> str:
    """The provenance goes under `network`, so an untouched copy keeps the author's revision."""
    lesson = published.lesson
    provenance = {"adopted_from": source, "ref": ref, "revision": lesson.revision}
    # Unknown keys in the block are outside the revision, so no review has vouched for them.
    block = replace(published.metadata, extra={}).to_block() | provenance
    document = lesson.document.with_key("network", block)
    if lesson.active and document.header.data.get("status", ACTIVE) != ACTIVE:
        document = document.with_key("status", ACTIVE)  # gptme does not load `Active`
    return document.text
