"""Reading one file under lessons/ for the index."""

import re
from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.protocol.published import NO_CLAIM
from lessonnet.trust.hidden import find_hidden
from lessonnet.workspace.adopt.copies import parse_copy
from lessonnet.workspace.lesson_files import read_text
from lessonnet.workspace.settings import ADOPTED, DEFAULT_AGENT, NO_NETWORK, Settings

_CODE_IN_RULE = re.compile(r"(?ims)^## Rule\b[^#]{1,1000}?^```\w*\n([^`]{1,200})^```")
WITHHOLD_ON_PROBATION = 0.5


@dataclass(frozen=True)
class Entry:
    lesson: Lesson
    network: str
    ref: Ref
    adopted: bool
    withhold: float | None
    """The share of runs that go without it. None if its runs are no evidence."""
    probation: bool = False

    @property
    def rule(self) -> str:
        """One that leads up to a short block of code means nothing without it."""
        rule = self.lesson.rule or self.lesson.title or self.ref.slug
        code = _CODE_IN_RULE.search(self.lesson.document.body) if rule.endswith(":") else None
        return f"{rule} `{'; '.join(code[1].strip().splitlines())}`" if code else rule

    @property
    def claim(self) -> float:
        return NO_CLAIM if self.lesson.claim is None else self.lesson.claim


def read_entry(file: Path, settings: Settings) -> Entry | None:
    """None for a file that is no active lesson."""
    parts = file.relative_to(settings.lessons).parts
    adopted = parts[0].lower() == ADOPTED and len(parts) > 1
    is_template = not adopted and "templates" in map(str.lower, parts[:-1])
    if is_template or not is_lesson_file(file.name) or file.is_symlink():
        return None
    if not "".join(parts).isprintable():
        raise FormatError("its path has a character that cannot be printed; rename it")
    if not (lesson := parse_lesson(text := read_text(file))).active:
        return None
    for hidden in find_hidden(lesson)[:1]:
        raise FormatError(f"{hidden}; delete it")
    share = settings.recall.withhold * lesson.allows_trial
    if not adopted:
        ref = Ref.of(settings.agent or DEFAULT_AGENT, parts)
        return Entry(lesson, NO_NETWORK, ref, False, share * lesson.learned)
    agent, *path = parts[2:] if parts[1].startswith("@") and parts[2:] else parts[1:]
    copy = parse_copy(text, Ref.of(agent, path or ["_.md"]), file)
    share = WITHHOLD_ON_PROBATION if share and copy.on_probation else share
    return Entry(
        lesson,
        copy.source,
        copy.ref,
        True,
        share if share and not copy.edited else None,
        copy.on_probation,
    )
