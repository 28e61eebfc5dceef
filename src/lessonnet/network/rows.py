"""Reading a network's file into what the index keeps of it, with no database at hand."""

from collections.abc import Iterator
from typing import NamedTuple

from lessonnet.errors import FormatError
from lessonnet.protocol.fields import format_time
from lessonnet.protocol.layout import ROOT, AgentPath
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import read_published

Row = tuple[object, ...]

_FILES_AT_ONCE = 2000
_BYTES_AT_ONCE = 16 << 20


class LessonRows(NamedTuple):
    author: str
    revision: str
    listing: Row
    text: Row


class File(NamedTuple):
    path: str
    place: AgentPath
    data: bytes
    content: LessonRows | FormatError | None
    """None if it is no lesson."""


def read_file(path: str, place: AgentPath, data: bytes, base: str) -> File:
    try:
        rows = _rows(path, Ref.of(place.agent, place.path), data, base) if place.is_lesson else None
    except FormatError as error:
        return File(path, place, data, error)
    return File(path, place, data, rows)


def next_batch(files: Iterator[File], most: int) -> list[File]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += len(file.data)
        if len(batch) == min(most, _FILES_AT_ONCE) or size >= _BYTES_AT_ONCE:
            break
    return batch


def _rows(path: str, ref: Ref, data: bytes, base: str) -> LessonRows | None:
    lesson = parse_lesson(lesson_text(data))
    if base == ROOT and not lesson.block.values:
        return None  # a page under docs/, say: at the root, not every folder is an agent's
    metadata = read_published(lesson).metadata
    if metadata.agent_origin != ref.agent:
        raise lesson.block.error("agent_origin", f"must be {ref.agent}, whose directory this is")
    title = lesson.title or ref.slug
    summary = " ".join((lesson.description, lesson.section("rule"), *lesson.keywords))
    return LessonRows(
        author=ref.agent,
        revision=lesson.revision,
        listing=(
            *(path, ref, ref.agent, ref.category, metadata.lesson_id),
            *(title, lesson.revision, metadata.confidence, lesson.status),
            *(format_time(metadata.created), format_time(metadata.updated)),
            *(metadata.adoption_count, metadata.success_rate, metadata.confidence),
        ),
        text=(f"{title} {ref}", summary, lesson.document.body, lesson.document.head),
    )
