"""A project's lessons. A cloned repository is a stranger's text, so little of it is believed."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lessonnet.errors import FormatError, LessonnetError, UsageError
from lessonnet.matching.triggers.patterns import REGEX_HAZARD
from lessonnet.protocol.lesson import Lesson
from lessonnet.trust.screen import Flag, screen
from lessonnet.workspace.recall_settings import HookSettings
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import LESSONS, Settings, read_settings

HELD = "the screen holds it"


def project_settings(root: Path, person: Settings) -> Settings:
    """Return the person's settings, turned to a project's lessons.

    The project says only where those are, and what it would run if the person consented.
    """
    lessons, hooks = LESSONS, HookSettings()
    with suppress(UsageError):  # `validate` reports the fault, and the lessons still apply
        file = read_settings(root / SETTINGS_FILE)
        lessons, hooks = file.lessons or LESSONS, file.hooks
    folder = (root / lessons).resolve()
    if not folder.is_relative_to(root):
        raise LessonnetError(f"the lessons of the project {root} are outside it, so are not read")
    recall = person.recall._replace(withhold=0)
    return replace(person, root=root, lessons=folder, recall=recall, hooks=hooks)


def flags_against(lesson: Lesson) -> list[Flag]:
    """Return what the screen has against a project's lesson.

    A regex is held in a network's lesson because gptme would run it with no time limit. Here that
    would protect nobody, since gptme reads a project's lessons by itself.
    """
    return [flag for flag in screen(lesson) if flag.what != REGEX_HAZARD]


def require_screened(lesson: Lesson, allowed: set[str]) -> None:
    """Raise unless a lesson passes the screen, or the person has allowed this revision."""
    if lesson.revision not in allowed and (flags := flags_against(lesson)):
        raise FormatError(f"{HELD}, as {flags[0]}; read it, and then run `lessonnet allow` on it")
