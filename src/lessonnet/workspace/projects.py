"""Finding the project that a person works in, and its lessons."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.git.remotes import work_tree_top
from lessonnet.workspace.layers import acting_layer, find_layers, is_claimed, personal_root
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import LESSONS, Settings, read_settings


def nearest_project(start: Path) -> Path:
    """Return the root of the nearest project in the repository, or else the repository's top."""
    if root := _project_or_top(start):
        return root
    raise UsageError("--project needs a repository or a project; go to one, or leave it out")


def in_repository(settings: Settings, start: Path) -> Settings:
    """Return a person's settings for work on the project or repository around `start`.

    The name, ledger, networks, models and benchmark stay the person's, so that a cloned
    repository's settings have no say.
    """
    if not settings.is_personal or start.is_relative_to(settings.root):
        return settings
    return replace(settings, project=_project_or_top(start) or start)


def unused_settings(settings: Settings) -> str | None:
    """Return a warning if the project's settings are an agent's, which a person may expect used."""
    if settings.project is None:
        return None
    with suppress(UsageError):
        file = read_settings(settings.project / SETTINGS_FILE)
        if file.default_network.agent or file.prove.bench or file.models:
            return (
                f"your own settings apply, and not those in {settings.project / SETTINGS_FILE}; "
                "if that workspace is yours, claim it with `lessonnet init --agent NAME`"
            )
    return None


def acting_root(folder: Path) -> Path:
    """Return the workspace whose settings count in a folder. Never a project that is unclaimed."""
    acting = acting_layer(find_layers(folder.resolve()))
    return acting.root if acting else folder


def lessons_folder(project: Path) -> Path:
    """Return the folder for a project's lessons. Its settings and links may be a stranger's."""
    named = read_settings(project / SETTINGS_FILE).lessons
    folder = (project / (LESSONS if named is None else named)).resolve()
    if not folder.is_relative_to(project) or ".git" in folder.relative_to(project).parts:
        raise UsageError(f"the lessons folder of {project} leads out of its files, to {folder}")
    return folder


def readable_lessons_folders(roots: Iterable[Path]) -> list[Path]:
    """Return the lessons folder of each project whose settings give a sound one."""
    folders = []
    for root in roots:
        with suppress(UsageError):
            folders.append(lessons_folder(root))
    return folders


def names_an_agent(root: Path) -> bool:
    """Return whether a folder's settings name an agent, whose sync would publish its lessons."""
    return read_settings(root / SETTINGS_FILE).default_network.agent is not None


def agent_named_in(root: Path) -> str | None:
    """Return the agent that a project's settings name, if they can be read and name one."""
    try:
        return read_settings(root / SETTINGS_FILE).default_network.agent
    except UsageError:
        return None


def _project_or_top(start: Path) -> Path | None:
    top = work_tree_top(start)
    for folder in (start, *start.parents):
        if folder == personal_root():
            return None
        if folder == top or _is_project(folder):
            return folder
    return None


def _is_project(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).exists() and not (is_claimed(folder) and names_an_agent(folder))
