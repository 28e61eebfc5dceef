"""The data that assets/search.js searches.

It is written as a script, because a page that is opened from disk may not fetch JSON.
"""

import json
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from lessonnet.maintain.site.addresses import lesson_url
from lessonnet.maintain.site.inert import reveal_hidden
from lessonnet.maintain.site.model import LessonPage
from lessonnet.matching.triggers.summary import summarise_triggers
from lessonnet.trust.bands import band

SEARCH_DATA_FILE = "assets/lessons.js"
_MAX_CHARACTERS = 240
"""The most that is kept of each field, since every visitor loads them all."""


class _SearchRow(NamedTuple):
    """One lesson, written as a JSON array. `lessonFromRow` in search.js relies on this order."""

    ref: str
    url: str
    title: str
    rule: str
    triggers: str
    """The triggers, and the text that says when the lesson applies. Searched, but not shown."""
    confidence: float
    confidence_text: str
    band: str
    adopters: int
    disputed: int
    """1 or 0, which are shorter than `true` and `false`."""
    updated: str


def search_data(pages: Iterable[LessonPage]) -> str:
    """Return a script that sets `window.LESSONS` to a row for each lesson."""
    rows = [json.dumps(_row(page), ensure_ascii=False, separators=(",", ":")) for page in pages]
    return "window.LESSONS = [\n" + ",\n".join(rows) + "\n];\n"


def shorten(text: str) -> str:
    """Cut a long text to the length that a list of lessons shows, ending it with an ellipsis."""
    if len(text) <= _MAX_CHARACTERS:
        return text
    return text[: _MAX_CHARACTERS - 1].rstrip() + "…"


def _row(page: LessonPage) -> _SearchRow:
    entry = page.entry
    lesson = page.lesson
    triggers = shorten(" ".join(chain.from_iterable(summarise_triggers(lesson).match.values())))
    detection = shorten(lesson.section("detection") or lesson.description)
    return _SearchRow(
        ref=reveal_hidden(entry.ref),
        url=lesson_url(entry.ref),
        title=reveal_hidden(shorten(entry.title)),
        rule=reveal_hidden(shorten(lesson.rule)),
        triggers=reveal_hidden(f"{triggers} {detection}"),
        confidence=entry.confidence,
        confidence_text=f"{entry.confidence:.2f}",
        band=band(entry.confidence),
        adopters=entry.adopters,
        disputed=int(entry.disputed),
        updated=entry.updated[: len("YYYY-MM-DDThh:mm:ss")],
    )
