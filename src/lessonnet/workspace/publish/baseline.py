"""What this machine's files were when they last agreed with a network.

It is how sync tells a deletion from a file that was never here, and an edit from a stale copy.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.network.index import NetworkIndex
from lessonnet.network.remote import Remote
from lessonnet.protocol.names import Ref
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.settings import Settings

GONE = "gone"
UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True)
class BaselineEntry:
    path: str
    digest: str
    """The file's digest; GONE once it is deleted; UNCONFIRMED while a push may have landed."""
    revisions: tuple[str, ...]
    """The revisions that this machine may replace."""
    updated: str
    """When the lesson was last updated or retired, by the network's account."""
    commit: str = ""
    """One that held it, where this machine publishes directly."""


def baseline_path(settings: Settings, remote: Remote) -> Path:
    return settings.local / f"baseline-{remote.key}.json"


def load_baseline(path: Path, index: NetworkIndex) -> dict[Ref, BaselineEntry]:
    if path.exists():
        return _read(path)
    # The network may have had another address. The same revision at the same second shows it.
    return {
        ref: known
        for other in sorted(path.parent.glob("baseline-*.json"))
        for ref, known in _read(other).items()
        for entry in index.named(ref)
        if entry.revision in known.revisions and entry.updated == known.updated
    }


def _read(path: Path) -> dict[Ref, BaselineEntry]:
    try:
        return {
            Ref(ref): BaselineEntry(
                path=str(known["path"]),
                digest=known["digest"],
                revisions=(*known["revisions"],),
                updated=str(known["updated"]),
                commit=str(known.get("commit", "")),
            )
            for ref, known in load_stored(read_bounded(path, MAX_JSON_BYTES))["lessons"].items()
        }
    except (FormatError, AttributeError, KeyError, TypeError) as error:
        cause = error if isinstance(error, FormatError) else "damaged"
        raise LessonnetError(
            f"{path}: {cause}. Deleting it is safe: sync then treats this machine as new"
        ) from None


def save_baseline(path: Path, baseline: Mapping[Ref, BaselineEntry]) -> None:
    if baseline:
        lessons = {ref: vars(baseline[ref]) for ref in sorted(baseline)}
        write_atomically(path, dump_stored({"lessons": lessons}))
