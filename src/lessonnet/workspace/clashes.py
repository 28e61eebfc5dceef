"""Finding the lessons that a new one repeats or goes against."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.matching.profiles import profile_of
from lessonnet.matching.repos import names_repo, repo_name
from lessonnet.matching.triggers.registry import EXACT_KINDS
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import is_lesson_file
from lessonnet.trust.comparison import MAX_CONFLICTS, compare
from lessonnet.trust.secrets import redact
from lessonnet.workspace.lesson_files import read_lesson_text, walk

_MAX_QUOTED_CHARACTERS = 120


def active_lessons(folders: Iterable[Path]) -> dict[Path, Lesson]:
    """Return the active lessons under some folders, adopted copies included."""
    lessons = {}
    for folder in folders:
        for file in walk(folder):
            if is_lesson_file(file.name) and not file.is_symlink():
                with suppress(FormatError):
                    lessons[file] = parse_lesson(read_lesson_text(file))
    return {file: lesson for file, lesson in lessons.items() if lesson.active}


def clashes(new: Lesson, others: Mapping[Path, Lesson]) -> list[str]:
    """Describe each duplicate of a lesson, and each conflict with it, that can apply beside it."""
    beside = {str(file): other for file, other in others.items() if _repos_meet(new, other)}
    profiles = {profile_of(other): path for path, other in beside.items()}
    [comparison] = compare(profiles, [("", profile_of(new))])
    found = {}
    for conflict in comparison.conflicts:
        kind = "a duplicate" if conflict.kind == "duplicate" else "a conflict"
        found[conflict.local] = f"{kind}: {conflict}"
    for path, other in beside.items():
        if other.rule.casefold() == new.rule.casefold():
            found[path] = f"a duplicate: it has the same rule as {path}"
        elif trigger := next(_shared_triggers(new, other), None):
            found.setdefault(path, f"a possible conflict: {trigger!r} also fires {path}")
    return [
        redact(f'{finding}, which says "{beside[path].rule[:_MAX_QUOTED_CHARACTERS]}"')
        for path, finding in list(found.items())[:MAX_CONFLICTS]
    ]


def _repos_meet(one: Lesson, other: Lesson) -> bool:
    if not one.repos or not other.repos:
        return True
    return any(
        names_repo(left, right) or names_repo(right, left)
        for left in map(repo_name, one.repos)
        for right in map(repo_name, other.repos)
    )


def _shared_triggers(one: Lesson, other: Lesson) -> Iterator[str]:
    for kind in sorted(EXACT_KINDS):
        theirs = other.match.texts_or_nothing(kind)
        yield from (trigger for trigger in one.match.texts_or_nothing(kind) if trigger in theirs)
