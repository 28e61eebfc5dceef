"""The adopted copies under lessons/adopted/."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lessonnet.errors import FormatError
from lessonnet.protocol.document import Document
from lessonnet.protocol.header import Value
from lessonnet.protocol.lesson import ACTIVE, Lesson, parse_lesson
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.protocol.published import Published, read_published
from lessonnet.protocol.records import MAX_NOTE_CHARACTERS, Stance
from lessonnet.workspace.lesson_files import read_text, walk
from lessonnet.workspace.settings import Settings

DEPRECATED = "deprecated"

Adopter = Literal["hand", "policy", "probation"]
DisableCause = Literal["retired", "evidence", "dropped", "revoked"]
"""Why lessonnet, and not the operator, disabled a copy."""


@dataclass(frozen=True)
class AdoptedCopy:
    ref: Ref
    path: Path
    lesson: Lesson
    revision: str
    """The revision that was adopted."""
    source: str

    @property
    def edited(self) -> bool:
        return self.lesson.revision != self.revision

    @property
    def vouches(self) -> bool:
        """Whether having this file is holding the revision."""
        return self.lesson.active and not self.edited

    @property
    def claim(self) -> float:
        return read_published(self.lesson).metadata.confidence

    @property
    def automatic(self) -> bool:
        return self.lesson.block.values.get("adopted_by") in ("policy", "probation")

    @property
    def on_probation(self) -> bool:
        return self.lesson.active and self.lesson.block.values.get("adopted_by") == "probation"

    @property
    def stance(self) -> Stance:
        return "automatic" if self.automatic else "adopted"

    @property
    def disabled_by(self) -> Value:
        return None if self.lesson.active else self.lesson.block.values.get("disabled_by")

    def moved(self, ref: Ref) -> str:
        return self._noting(ref=ref, lesson_id=ref.lesson_id).text

    def kept(self) -> str:
        return self._noting(adopted_by="policy").text

    def disabled(self, cause: DisableCause, reason: str) -> str:
        document = self._noting(disabled_by=cause, disabled_because=reason[:MAX_NOTE_CHARACTERS])
        return document.with_key("status", DEPRECATED).text

    def _noting(self, **facts: str) -> Document:
        block = read_published(self.lesson).metadata.to_block() | facts
        return self.lesson.document.with_key("network", block)


def copy_path(settings: Settings, ref: Ref) -> Path:
    return settings.adopted / ref.agent / ref.file


def adopted_refs(settings: Settings) -> set[Ref]:
    """Which lessons have a copy, told from the files' names alone."""
    paths = (file.relative_to(settings.adopted) for file in walk(settings.adopted))
    return {
        Ref(path.with_suffix("").as_posix())
        for path in paths
        if len(path.parts) > 2 and is_lesson_file(path.name) and not path.parts[0].startswith("@")
    }


def read_copy(settings: Settings, ref: Ref) -> AdoptedCopy:
    path = copy_path(settings, ref)
    return parse_copy(read_text(path), ref, path)


def parse_copy(text: str, ref: Ref, path: Path) -> AdoptedCopy:
    lesson = parse_lesson(text)
    revision, source = lesson.block.text("revision"), lesson.block.text("adopted_from")
    if not source or not revision or not re.fullmatch("[0-9a-f]{64}", revision):
        raise FormatError("has lost the `network` block that says what was adopted")
    if Ref.parse(ref) != ref:
        raise FormatError(f"its path is no ref; rename it to {Ref.parse(ref)}.md")
    read_published(lesson)
    return AdoptedCopy(ref, path, lesson, revision, source)


def render_copy(
    published: Published, ref: Ref, source: str, *, by: Adopter, text: Document | None = None
) -> str:
    """The provenance goes under `network`, so an untouched copy keeps the author's revision.

    `text` stands in for the author's, after a merge.
    """
    lesson = published.lesson
    # Unknown keys in the block are outside the revision, so no review has vouched for them.
    block = replace(published.metadata, extra={}).to_block() | {
        "adopted_from": source,
        "adopted_by": by,
        "ref": ref,
        "revision": lesson.revision,
    }
    document = (text or lesson.document).with_key("network", block)
    if lesson.active and document.header.data.get("status", ACTIVE) != ACTIVE:
        document = document.with_key("status", ACTIVE)  # gptme does not load `Active`
    return document.text


def authored_text(lesson: Lesson) -> Document:
    """The text less the two keys that lessonnet writes: what is compared and merged."""
    return lesson.document.without("network", "status")
