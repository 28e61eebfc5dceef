"""Finding a workspace, without reading its settings."""

from pathlib import Path

from lessonnet.files import write_atomically

SETTINGS_FILE = "lessonnet.toml"
STATE = ".lessonnet"
NO_WORKSPACE = "this is no workspace; go to one, or run `lessonnet init --agent NAME` here"


def find_root(start: Path) -> Path | None:
    return next((d for d in (start, *start.parents) if (d / SETTINGS_FILE).exists()), None)


def local_folder(root: Path) -> Path:
    """The folder for what is true of this machine only, made so that git ignores it."""
    folder = root / STATE / "local"
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n")
    return folder
