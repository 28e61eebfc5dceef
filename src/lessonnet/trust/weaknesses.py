"""What is allowed in a lesson, but keeps it from doing its job."""

import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lessonnet.matching.words import is_common
from lessonnet.protocol.lesson import Lesson
from lessonnet.trust.secrets import redact

MAX_TRIGGERS_CHECKED = 200

_MATCHES_ANYTHING = re.compile(r"(?:[\^$.*+?()|]|\\[wWsSb])*")


@dataclass(frozen=True)
class Weakness:
    rule: str
    line: int
    message: str


def weaknesses(lesson: Lesson, name: str, standing: Mapping[str, str]) -> Iterator[Weakness]:
    """`standing` is the lower-case text that an agent sees in every run, by its file's name."""
    header = lesson.document.header
    if not lesson.section("rule"):
        yield Weakness("no-rule", 1, "it has no `## Rule` section")
    if not (lesson.keywords or lesson.patterns or lesson.tools):
        message = "it has no trigger under `match`, so gptme will never show it"
        yield Weakness("no-trigger", header.line_of("match"), message)
    yield from _triggers(lesson, standing)
    for key, message in (
        ("keywords", "gptme ignores a top-level `keywords`"),
        ("globs", "gptme discards `match` and `status` beside `globs`"),
    ):
        if key in header.data:
            yield Weakness(f"gptme-{key}", header.line_of(key), message)
    if "---" in header.text:
        line = header.first_line + header.text.count("\n", 0, header.text.index("---"))
        message = "gptme ends the frontmatter early at the `---` inside it"
        yield Weakness("gptme-dashes", line, message)
    if "template" in name.lower():
        yield Weakness("gptme-template", 1, "gptme skips a file whose name holds `template`")


def _triggers(lesson: Lesson, standing: Mapping[str, str]) -> Iterator[Weakness]:
    def line_of(key: str, trigger: str) -> int:
        header = lesson.document.header
        before, found, _ = header.text_of("match").partition(trigger)
        return (
            header.line_of("match") + before.count("\n") if found else header.line_of("match", key)
        )

    for keyword in lesson.keywords[:MAX_TRIGGERS_CHECKED]:
        plain = keyword.lower().strip().strip("*")
        causes = [f"occurs in {name}" for name, text in standing.items() if plain in text]
        if causes := ["is one common word"] if is_common(plain) else causes:
            message = f"the keyword {redact(keyword)[:80]!r} {causes[0]}, so it will always fire"
            yield Weakness("always-fires", line_of("keywords", keyword), message)
    for pattern in lesson.patterns[:MAX_TRIGGERS_CHECKED]:
        line = line_of("patterns", pattern)
        if not _compiles(pattern):
            yield Weakness("bad-pattern", line, "a pattern is no valid regex, so it never fires")
        elif _MATCHES_ANYTHING.fullmatch(pattern):
            yield Weakness("always-fires", line, "a pattern fits any text, so it will always fire")


def _compiles(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True
