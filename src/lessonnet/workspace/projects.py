"""Finding the project that a lesson is to be committed with."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.git.remotes import work_tree_top
from lessonnet.workspace.layers import is_claimed, personal_root
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import LESSONS, read_settings


def nearest_project(start: Path) -> Path:
    """Return the root of the nearest project in the repository, or else the repository's top."""
    top = work_tree_top(start)
    for folder in (start, *start.parents):
        if folder == personal_root():
            break
        if folder == top or _is_project(folder):
            return folder
    raise UsageError("--project needs a repository or a project; go to one, or leave it out")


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


def _is_project(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).exists() and not (is_claimed(folder) and names_an_agent(folder))
