"""From the worst cases to edits that may mend them, likeliest first."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.learn.corrections import from_advice
from lessonnet.learn.edits import Bounds, Edit
from lessonnet.learn.folding import LEARNED, draft_of
from lessonnet.learn.model import Model, ModelError
from lessonnet.learn.observation import Observation, clipped
from lessonnet.learn.streams import text_of
from lessonnet.matching.words import terms
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.drafts import DRAFT, accepted, free_path
from lessonnet.workspace.lesson_files import own_files, read_text
from lessonnet.workspace.settings import Settings

WORST = 3
NUDGE = 0.2

_THRESHOLD = re.compile(
    r"""(?m)^[ \t]*["']?([\w.-]+)["']?[ \t]*[:=][ \t]*(\d{1,9}(?:\.\d{1,9})?)"""
    r"""(?=[ \t]*,?[ \t]*(?:#.*)?\r?$)"""
)
_TASK = (
    "An agent did badly on these benchmark cases. Propose one small, general change that is not "
    'among the rejected: a lesson, as {"title": ..., "rule": ..., "keywords": [...]}, or a change '
    'to one of the files, as {"path": ..., "old": text that occurs once, "new": ..., "why": ...}.'
)


class Reflection:
    def __init__(self, settings: Settings, bounds: Bounds, warn: Callable[[str], None]) -> None:
        self._settings, self._bounds, self._warn = settings, bounds, warn

    def edits(
        self, failing: Sequence[Mapping[str, Any]], rejected: Sequence[str]
    ) -> Iterator[Edit]:
        """`failing` are the benchmark's lines, worst first, with none that is held out."""
        if model := Model.of(self._settings, "loop"):
            try:
                yield self._from_model(model, failing[:WORST], rejected)
            except (ModelError, FormatError) as error:
                self._warn(f"went on without the model: {error}")
        for line in failing:
            if found := from_advice(
                text_of(line.get("feedback")), f"case {line['case']}", "feedback"
            ):
                with suppress(FormatError):
                    yield self._lesson(found)
        yield from self._drafts(failing[:WORST])
        yield from self._nudges()

    def _from_model(
        self, model: Model, worst: Sequence[Mapping[str, Any]], rejected: Sequence[str]
    ) -> Edit:
        material = {
            "cases": [
                {key: clipped(scrub(str(value)), 1000) for key, value in list(it.items())[:20]}
                for it in worst
            ],
            "files": {path: self._read(path)[:8000] for path in self._listed()},
            "rejected": rejected[-20:],
        }
        reply = model.ask(_TASK, material, "edit")
        if "path" not in reply:
            sources = tuple(f"case {it['case']}" for it in worst)
            found = Observation(
                "reflection",
                "",
                reply["title"],
                reply["rule"],
                tuple(reply["keywords"]),
                "positive",
                0.5,
                sources,
            )
            return self._lesson(found)
        path, part, new = (str(reply.get(key, "")) for key in ("path", "old", "new"))
        if not self._bounds.allows(path):
            raise FormatError(f"the loop may not write {path}")
        old = self._read(path)
        if part and old.count(part) != 1:
            raise FormatError(f"the text to replace is not in {path} exactly once")
        summary = f"Edit {path}: {clipped(scrub(str(reply.get('why'))), 200)}"
        return Edit(path, old, old.replace(part, new) if part else old + new, summary)

    def _lesson(self, found: Observation) -> Edit:
        lesson = accepted(draft_of(replace(found, context=""), "loop", {}))
        file = free_path(self._bounds.root / self._bounds.lessons / LEARNED, lesson.title)
        return _adding(file.relative_to(self._bounds.root).as_posix(), "", lesson)

    def _drafts(self, worst: Sequence[Mapping[str, Any]]) -> Iterator[Edit]:
        wanted, drafts = (
            set(terms(" ".join(str(value) for it in worst for value in it.values()))),
            [],
        )
        for file in own_files(self._settings):
            with suppress(FormatError):
                if (lesson := parse_lesson(read_text(file))).status == DRAFT:
                    drafts.append(
                        (
                            -len(wanted & set(terms(lesson.text))),
                            self._settings.relative(file),
                            lesson,
                        )
                    )
        for _, path, lesson in sorted(drafts, key=lambda it: it[:2]):
            if not (self._bounds.root / path).exists():  # git would not merge over the user's file
                path = f"{path[:-3]}-proven.md"
            if self._bounds.allows(path):
                yield _adding(path, self._read(path), accepted(lesson))

    def _nudges(self) -> Iterator[Edit]:
        for path in self._listed():
            old = self._read(path)
            for found in _THRESHOLD.finditer(old):
                name, value = found[1], float(found[2])
                step = NUDGE * value or 0.1 if "." in found[2] else max(1, round(NUDGE * value))
                for moved in (value - step, value + step) if name.lower() != "version" else ():
                    text = str(round(moved, 6) if "." in found[2] else int(moved))
                    if moved >= 0:
                        new = old[: found.start(2)] + text + old[found.end(2) :]
                        yield Edit(path, old, new, f"Set {name} to {text} in {path}")

    def _listed(self) -> list[str]:
        return [path for path in self._bounds.listed if self._bounds.allows(path)]

    def _read(self, path: str) -> str:
        file = self._bounds.root / path
        if not file.exists():
            return ""
        try:
            read_text(file)
        except FormatError as error:
            raise FormatError(f"{path}: {error}") from None
        return file.read_bytes().decode()


def _adding(path: str, old: str, lesson: Lesson) -> Edit:
    return Edit(path, old, lesson.text, f"Add a lesson: {clipped(lesson.rule, 200)}")
