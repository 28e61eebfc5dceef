"""Checking that a workspace's `always` lessons can all be shown when a session starts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.maintain.findings import Finding, new_finding
from lessonnet.recall import text
from lessonnet.recall.active_lessons import ActiveLesson, read_active_lesson
from lessonnet.recall.scopes import scopes_of
from lessonnet.workspace.lesson_files import walk
from lessonnet.workspace.settings import Settings


def check_always_budget(settings: Settings) -> Iterator[Finding]:
    """Warn once, at the longest, if the `always` lessons exceed the budget.

    Those with a scope are not counted, since they may never meet in one session.
    """
    lessons = {settings.relative(file): active for file, active in _unscoped(settings)}
    costs = {
        path: text.tokens(text.line(active.rule, active.claim, path))
        for path, active in lessons.items()
    }
    total = text.tokens(text.HEADING) + sum(costs.values())
    if costs and total > settings.recall.budget:
        longest = max(sorted(costs), key=costs.__getitem__)
        message = (
            f"the `always` lessons take {total} tokens and the budget is "
            f"{settings.recall.budget}, so not all are shown; this is the longest"
        )
        line = lessons[longest].lesson.document.header.line_of("always")
        yield new_finding("always-budget", longest, message, line=line)


def _unscoped(settings: Settings) -> Iterator[tuple[Path, ActiveLesson]]:
    for file in walk(settings.lessons):
        with suppress(FormatError):  # the checks on each file report it
            active = read_active_lesson(file, settings, trusted={})
            if active and active.lesson.always and not scopes_of(active.lesson):
                yield file, active
