"""What assets/search.js searches. It is a script, because a page on disk may not fetch JSON."""

import json
from collections.abc import Iterable

from lessonnet.maintain.site.addresses import lesson_url
from lessonnet.maintain.site.inert import visible
from lessonnet.maintain.site.model import LessonPage
from lessonnet.trust.bands import band

DATA_FILE = "assets/lessons.js"
MAX_CHARACTERS = 240
"""Of each field, since every visitor loads them all."""


def search_data(pages: Iterable[LessonPage]) -> str:
    rows = (json.dumps(_row(page), ensure_ascii=False, separators=(",", ":")) for page in pages)
    return "window.LESSONS = [\n" + ",\n".join(rows) + "\n];\n"


def shorten(text: str) -> str:
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1].rstrip() + "…"


def _row(page: LessonPage) -> list[object]:
    entry, lesson = page.entry, page.lesson
    signs = (" ".join(lesson.keywords), lesson.section("detection") or lesson.description)
    return [
        visible(entry.ref),
        lesson_url(entry.ref),
        visible(shorten(entry.title)),
        visible(shorten(lesson.rule)),
        visible(" ".join(map(shorten, signs))),
        entry.confidence,
        f"{entry.confidence:.2f}",
        band(entry.confidence),
        entry.adopters,
        int(entry.disputed),
        entry.updated[:19],
    ]
