"""Keeping gptme's own injection of lessons away from those that lessonnet recalls."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from gptme.config import get_config
from gptme.message import Message

from lessonnet.errors import LessonnetError
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.stamps import stamp_lessons
from lessonnet.workspace.layers import PROJECT
from lessonnet.workspace.projects import lessons_folder
from lessonnet.workspace.settings import load_settings

_HOLDOUT_VARIABLE = "LESSONS_HOLDOUT"
_OUR_HOLDOUTS = "lessonnet:"
"""In the list of held-out lessons, this follows the user's entries and precedes ours."""


class LeftAlone(NamedTuple):
    """The paths of the lessons that lessonnet must not show."""

    shown_by_gptme: Collection[str] = ()
    held_out: Collection[str] = ()
    """By the user, so they stop no call either."""


def take_over_lessons(location: IndexLocation, messages: Sequence[Message]) -> LeftAlone:
    """Take every layer's lessons from gptme, and return those that lessonnet must not show."""
    files = [file for layer in location.layers for file in _lesson_files(layer)]
    unnameable = {file for file in files if "," in str(file)}  # commas divide gptme's list
    users_names = _hold_out([file for file in files if file not in unnameable])
    held_out = [file for file in files if any(_is_named(file, name) for name in users_names)]
    return LeftAlone(
        shown_by_gptme=_paths_in_layers(location, unnameable | _shown_by_gptme(messages)),
        held_out=_paths_in_layers(location, held_out),
    )


def _paths_in_layers(location: IndexLocation, files: Collection[Path]) -> set[str]:
    return {
        file.relative_to(layer.root).as_posix()
        for file in files
        for layer in location.layers
        if file.is_relative_to(layer.root)
    }


def _lesson_files(layer: IndexLocation) -> list[Path]:
    try:
        if layer.kind == PROJECT:
            folders = {lessons_folder(layer.root)}
        else:
            folders = {load_settings(layer.root, lessons=layer.lessons)[0].lessons}
    except LessonnetError:  # recall cannot read this layer either, and logs why
        return []
    if layer.in_benchmark:  # gptme would still load the workspace's own
        folders.add(layer.root / "lessons")
    return [Path(file) for folder in folders for file in stamp_lessons(str(folder))]


def _shown_by_gptme(messages: Sequence[Message]) -> set[Path]:
    paths = set()
    for message in messages:
        if message.role == "system" and message.content.startswith("# Relevant Lessons"):
            paths.update(re.findall(r"(?m)^\*Path: (.+)\*$", message.content))
    return {Path(path) for path in paths}


def _hold_out(files: Sequence[Path]) -> set[str]:
    """Stop gptme from showing these files, or it would double them and spoil every trial.

    Return the names that the user has put in the same list.
    """
    config = get_config()
    users_list, _, _ = (config.get_env(_HOLDOUT_VARIABLE) or "").partition(_OUR_HOLDOUTS)
    users_list = users_list.strip(",")
    ours = map(str, files)
    config.env_overrides[_HOLDOUT_VARIABLE] = ",".join([users_list, _OUR_HOLDOUTS, *ours])

    users_names = {name.strip().lower().removeprefix("./") for name in users_list.split(",")}
    return users_names - {""}


def _is_named(file: Path, name: str) -> bool:
    return name == file.stem.lower() or f"/{file}".lower().endswith(f"/{name}")
