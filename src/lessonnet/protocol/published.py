"""A published lesson: the author's file with a `network` block in its frontmatter."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TypeVar

from lessonnet.errors import FormatError
from lessonnet.protocol.fields import Fields, format_time
from lessonnet.protocol.header import Value
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref

SCHEMA_VERSION = "1.0"
NO_CLAIM = 0.5
"""The confidence that is published for a lesson whose author states none."""

SHARED_BY = "shared_by"
"""In an author's own file, the names under which it was shared. It is never published."""

_KNOWN_KEYS = frozenset(
    {
        SHARED_BY,
        "lesson_id",
        "agent_origin",
        "created",
        "updated",
        "confidence",
        "success_rate",
        "adoption_count",
        "schema_version",
    }
)
_T = TypeVar("_T")


@dataclass(frozen=True)
class Metadata:
    """The contents of a `network` block."""

    lesson_id: str
    agent_origin: str
    created: datetime
    updated: datetime
    confidence: float
    success_rate: float | None = None
    adoption_count: int = 0
    schema_version: str = SCHEMA_VERSION
    extra: dict[str, Value] = field(default_factory=dict)
    """The keys that this version does not know, which are kept as they are."""

    def to_block(self) -> dict[str, object]:
        """Return the block's keys and values, in the order in which they are written."""
        block: dict[str, object] = {
            "lesson_id": self.lesson_id,
            "agent_origin": self.agent_origin,
            "created": format_time(self.created),
            "updated": format_time(self.updated),
            "confidence": self.confidence,
        }
        if self.success_rate is not None:
            block["success_rate"] = self.success_rate
        block["adoption_count"] = self.adoption_count
        block["schema_version"] = self.schema_version
        block.update(self.extra)
        return block


@dataclass(frozen=True)
class Published:
    """A lesson, with its `network` block read and checked."""

    lesson: Lesson
    metadata: Metadata


def read_published(lesson: Lesson) -> Published:
    """Read a lesson's `network` block, or raise `FormatError` if it is absent or unsound."""
    block = lesson.block
    if not block.values:
        raise FormatError("has no `network` block; publish it with `lessonnet sync` or `export`")
    version = _schema_version(block)  # first, because a later major may change everything else

    def required(key: str, value: _T | None) -> _T:
        if value is None:
            raise block.error(key, "is missing")
        return value

    metadata = Metadata(
        lesson_id=required("lesson_id", block.text("lesson_id")),
        agent_origin=required("agent_origin", block.text("agent_origin")),
        created=required("created", block.time("created")),
        updated=required("updated", block.time("updated")),
        confidence=required("confidence", lesson.claim),
        success_rate=block.fraction("success_rate"),
        adoption_count=block.count("adoption_count") or 0,
        schema_version=version,
        extra=_extra(block),
    )
    return Published(lesson, metadata)


def time_after(earlier: datetime, now: datetime) -> datetime:
    """Return the time for a lesson's next event: later than the last, whatever the clocks say."""
    return max(now, earlier + timedelta(seconds=1))


def metadata_for(lesson: Lesson, ref: Ref, now: datetime, earlier: Published | None) -> Metadata:
    """Return the block for an author's lesson. `earlier` is how it was last published, if ever."""
    block = lesson.block
    if earlier is None:
        created = block.time("created") or now
        updated = max(created, block.time("updated") or now)
    else:
        created = earlier.metadata.created
        updated = earlier.metadata.updated
        if earlier.lesson.revision != lesson.revision:
            updated = time_after(updated, now)
    return Metadata(
        lesson_id=ref.lesson_id,
        agent_origin=ref.agent,
        created=created,
        updated=updated,
        confidence=NO_CLAIM if lesson.claim is None else lesson.claim,
        success_rate=block.fraction("success_rate"),
        schema_version=_schema_version(block),
        extra=_extra(block),
    )


def with_metadata(lesson: Lesson, metadata: Metadata) -> Published:
    """Write the block, and read the result back as every other agent will."""
    text = lesson.document.with_key("network", metadata.to_block()).text
    return read_published(parse_lesson(text))


def _extra(block: Fields) -> dict[str, Value]:
    return {key: value for key, value in block.values.items() if key not in _KNOWN_KEYS}


def _schema_version(block: Fields) -> str:
    """Return a block's schema version, refusing one that this lessonnet cannot read."""
    version = block.text("schema_version") or SCHEMA_VERSION
    major = _major_version(version)
    if major is None:
        raise block.error("schema_version", 'must be a version, such as "1.0"')
    if major != 1:
        problem = f"is {major}.x, and this lessonnet reads 1.x; upgrade lessonnet to read it"
        raise block.error("schema_version", problem)
    return version


@lru_cache(maxsize=64)
def _major_version(version: str) -> int | None:
    from semver import Version  # loaded only once a block is read

    try:
        return Version.parse(version, optional_minor_and_patch=True).major
    except ValueError:
        return None
