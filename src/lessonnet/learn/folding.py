"""Turning observations into drafts, so that repeats fold and a second reading adds nothing.

The ledger remembers each draft's sources, so one that a person deleted does not come back.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import write_atomically
from lessonnet.learn.model import Model, ModelError
from lessonnet.learn.observation import Observation, Signal, clipped
from lessonnet.matching.words import words
from lessonnet.protocol.labels import label
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import is_lesson_file
from lessonnet.trust.screen import screen
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.drafts import (
    DRAFT,
    MAX_RULE_CHARACTERS,
    check_generated,
    compose,
    free_path,
)
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.lesson_files import read_text, walk
from lessonnet.workspace.settings import Settings

LEARNED = "learned"
MAX_CONFIDENCE = 0.69
"""However often it is seen, a draft is a hypothesis."""
MAX_SOURCES_LISTED = 500

_WORDING = (
    "Reword this lesson for a coding agent: one short, general, imperative rule that adds no fact, "
    'and phrases that occur when it matters. Use {"title": ..., "rule": ..., "keywords": [...]}.'
)


@dataclass(frozen=True)
class Draft:
    path: str
    rule: str
    signal: Signal
    confidence: float
    source: str
    """The first pointer to its evidence."""
    kind: str
    sources: int
    new: bool
    """False if it was there, and has gained sources."""


def fold(observations: Iterable[Observation]) -> dict[str, Observation]:
    """By key. Each transcript is one source, however often the thing happens in it."""
    first: dict[str, Observation] = {}
    sources: dict[str, dict[str, str]] = defaultdict(dict)
    for it in observations:
        key = hashlib.sha256(f"{it.kind} {it.key}".encode(errors="replace")).hexdigest()[:16]
        first[key] = min(first.get(key, it), it, key=lambda one: one.needs)
        for source in map(scrub, it.sources):
            sources[key].setdefault(_origin(source), source)
    mended = {it.key.partition("\n")[0] for it in first.values() if it.kind == "fix"}
    return {
        key: replace(it, sources=tuple(sources[key].values()))
        for key, it in first.items()
        if len(sources[key]) >= it.needs
        and not (it.kind == "dead end" and it.key.partition("\n")[0] in mended)
    }


def draft_of(found: Observation, key: str, scope: Mapping[str, str]) -> Lesson:
    """Raises for text that would not pass a review."""
    front = {
        "status": DRAFT,
        "confidence": _confidence(found, len(found.sources)),
        "match": {"keywords": list(dict.fromkeys(filter(None, map(scrub, found.keywords))))},
        **scope,
        LEARNED: {
            "signal": found.signal,
            "kind": found.kind,
            "role": scope.get("role", label(scrub(found.role))),
            "task_type": scope.get("task_type", found.task_type),
            "key": key,
            "sources": list(found.sources[:MAX_SOURCES_LISTED]),
        },
    }
    rule = clipped(scrub(found.rule), MAX_RULE_CHARACTERS)
    context = f"\n## Context\n{scrub(found.context)}\n" if found.context else ""
    lesson = check_generated(
        compose(front, f"# {scrub(found.title)}\n\n## Rule\n{rule}\n{context}")
    )
    for flag in screen(lesson):
        raise FormatError(f"it {flag.what}")
    return lesson


class Drafter:
    """The caller holds the workspace's lock."""

    def __init__(
        self,
        settings: Settings,
        scope: Mapping[str, str],
        warn: Callable[[str], None],
        *,
        dry_run: bool,
    ) -> None:
        self._settings, self._scope, self._warn, self._dry_run = settings, scope, warn, dry_run
        self._model = None if dry_run else Model.of(settings, "loop")
        self._seen: dict[str, dict[str, str]] = defaultdict(dict)
        for entry in entries_of(Ledger(settings.state), "learn"):
            self._seen[entry["key"]] |= {_origin(source): source for source in entry["sources"]}
        self._files: dict[str, tuple[Path, Lesson]] = {}
        self._rules: set[str] = set()
        for file in filter(lambda it: is_lesson_file(it.name), walk(settings.lessons)):
            with suppress(FormatError):
                lesson = parse_lesson(read_text(file))
                self._rules.add(" ".join(words(lesson.rule)))
                if isinstance(learned := lesson.document.header.data.get(LEARNED), dict):
                    self._files[str(learned.get("key"))] = file, lesson

    def write(self, key: str, found: Observation) -> Draft | None:
        seen = self._seen[key]
        if not (news := [source for source in found.sources if _origin(source) not in seen]):
            return None
        known, found = bool(seen), replace(found, sources=(*seen.values(), *news))
        file, lesson = self._files.get(key, (None, None))
        if file and lesson and lesson.status == DRAFT:
            lesson = _with_sources(lesson, found)
        elif file or known or self._is_quoted(found) or not (lesson := self._new(key, found)):
            return None  # accepted text is never edited, since its evidence would start again
        path = file or free_path(self._settings.lessons / LEARNED, lesson.title)
        relative = self._settings.relative(path)
        if not self._dry_run:
            write_atomically(path, lesson.text)
            entry = {
                "kind": "learn",
                "agent": self._settings.agent,
                "key": key,
                "path": relative,
                "source": found.kind,
            }
            batches = (
                news[at : at + MAX_SOURCES_LISTED] for at in range(0, len(news), MAX_SOURCES_LISTED)
            )
            Ledger(self._settings.state).append([entry | {"sources": batch} for batch in batches])
        count = len(found.sources)
        return Draft(
            relative,
            lesson.rule,
            found.signal,
            _confidence(found, count),
            found.sources[0],
            found.kind,
            count,
            file is None,
        )

    def _is_quoted(self, found: Observation) -> bool:
        said = f" {' '.join(words(found.rule))} "
        return any(
            said == f" {rule} " or (rule.count(" ") >= 4 and f" {rule} " in said)
            for rule in self._rules
        )

    def _new(self, key: str, found: Observation) -> Lesson | None:
        try:
            plain = draft_of(found, key, self._scope)
        except FormatError as error:
            self._warn(f"left out what {found.sources[0]} shows: {error.cause}")
            return None
        try:
            if not self._model:
                return plain
            material = {
                "rule": plain.rule,
                "context": plain.section("context"),
                "keywords": plain.keywords,
            }
            reply = self._model.ask(_WORDING, material, "lesson")
            keywords = (*found.keywords[:1], *reply["keywords"])
            return draft_of(
                replace(found, title=reply["title"], rule=reply["rule"], keywords=keywords),
                key,
                self._scope,
            )
        except (ModelError, FormatError) as error:
            self._warn(f"kept the plain wording: {error}")
            return plain


def _with_sources(lesson: Lesson, found: Observation) -> Lesson:
    learned = lesson.document.header.data[LEARNED]
    assert isinstance(learned, dict)
    document = lesson.document.with_key(
        LEARNED, {**learned, "sources": list(found.sources[:MAX_SOURCES_LISTED])}
    )
    return parse_lesson(
        document.with_key("confidence", _confidence(found, len(found.sources))).text
    )


def _confidence(found: Observation, sources: int) -> float:
    return round(min(MAX_CONFIDENCE, 1 - (1 - found.confidence) * 0.95 ** (sources - 1)), 2)


def _origin(source: str) -> str:
    return source.rpartition(":")[0] or source
