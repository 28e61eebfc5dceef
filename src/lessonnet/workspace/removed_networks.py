"""The names of the networks that a workspace has left.

A lesson may still name one under `share`. That is no typo: the lesson waits for the network's
return. Editing it instead would retire it there on that day.
"""

from pathlib import Path

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.root import STATE


def removed_networks(root: Path) -> set[str]:
    path = _path(root)
    if not path.exists():
        return set()
    try:
        names = load_stored(read_bounded(path, MAX_JSON_BYTES)).get("networks")
        if not isinstance(names, list):
            raise FormatError("`networks` must be a list of names")
    except FormatError as error:
        raise LessonnetError(f"{path}: {error}; mend it, or restore it from git") from None
    return set(map(str, names))


def note_removal(root: Path, name: str) -> None:
    names = sorted({*removed_networks(root), name})
    write_atomically(_path(root), dump_stored({"networks": names}))


def _path(root: Path) -> Path:
    return root / STATE / "removed-networks.json"
