"""Making drafts active, without a benchmark."""

from collections.abc import Iterable

from lessonnet.api.lesson_names import StrPath, find_own
from lessonnet.errors import FormatError, UnknownLessonError
from lessonnet.workspace.drafts import accept
from lessonnet.workspace.settings import Settings


def accept_drafts(settings: Settings, drafts: Iterable[StrPath]) -> list[str]:
    """Make the drafts active, and return their paths. If a name is unknown, none is changed."""
    files = []
    for draft in drafts:
        own = find_own(settings, draft)
        if own is None:
            raise UnknownLessonError(f"{draft} is not one of this agent's drafts")
        _, file = own
        files.append(file)
    with settings.lock():
        for file in files:
            try:
                accept(file)
            except FormatError as error:
                raise FormatError(f"{settings.relative(file)}: {error}") from None
    return [settings.relative(file) for file in files]
