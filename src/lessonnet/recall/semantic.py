"""Turning search by meaning on and off."""

from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.matching.embeddings import HUB_MODEL, fetch_hub_model, load_embedder, model_folder
from lessonnet.recall.freshness import warm_index
from lessonnet.recall.location import IndexLocation
from lessonnet.workspace.root import NO_WORKSPACE, SETTINGS_FILE
from lessonnet.workspace.settings_editor import set_semantic


def turn_on(root: Path, folder: Path | None) -> str:
    """Use the model in a folder, or else fetch the hub's. Return the value of the setting.

    The settings change only once the model has been seen to load.
    """
    _require_settings(root)
    if folder is None:
        model = HUB_MODEL
        fetch_hub_model(model_folder(model, root))
    elif folder.resolve().is_relative_to(root):
        model = folder.resolve().relative_to(root).as_posix()
    else:
        model = str(folder.resolve())
    load_embedder(str(model_folder(model, root)))
    set_semantic(root, model)
    warm_index(IndexLocation(root))
    return model


def turn_off(root: Path) -> None:
    _require_settings(root)
    set_semantic(root, None)


def _require_settings(root: Path) -> None:
    if not (root / SETTINGS_FILE).exists():
        raise UsageError(NO_WORKSPACE)
