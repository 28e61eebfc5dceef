"""Keeping gptme's own injection of lessons away from those that lessonnet recalls."""

import re
from collections.abc import Sequence
from pathlib import Path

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


def take_over_lessons(location: IndexLocation, messages: Sequence[Message]) -> set[str]:
    """Take every layer's lessons from gptme, and return the paths of those that are left to it."""
    files = [file for layer in location.layers for file in _lesson_files(layer)]
    return {
        file.relative_to(layer.root).as_posix()
        for file in _hold_out(files) | _shown_by_gptme(messages)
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


def _hold_out(files: Sequence[Path]) -> set[Path]:
    """Stop gptme from showing these files, or it would double them and spoil every trial.

    Return those that lessonnet must leave alone: the user's own holdouts, and any with a comma in
    its path, which gptme's list cannot name.
    """
    unnameable = {file for file in files if "," in str(file)}
    config = get_config()
    users_list, _, _ = (config.get_env(_HOLDOUT_VARIABLE) or "").partition(_OUR_HOLDOUTS)
    users_list = users_list.strip(",")
    ours = [str(file) for file in files if file not in unnameable]
    config.env_overrides[_HOLDOUT_VARIABLE] = ",".join([users_list, _OUR_HOLDOUTS, *ours])

    users_names = {name.strip().lower().removeprefix("./") for name in users_list.split(",")}
    users_names.discard("")
    return unnameable | {
        file for file in files if any(_is_named(file, name) for name in users_names)
    }


def _is_named(file: Path, name: str) -> bool:
    return name == file.stem.lower() or f"/{file}".lower().endswith(f"/{name}")
