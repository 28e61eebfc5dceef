"""The baseline: what this machine's files were when they last agreed with a network.

It is how sync tells a deletion from a file that was never here, and an edit from a stale copy.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.git.checkout import Version
from lessonnet.network.index import NetworkIndex
from lessonnet.network.remote import Remote
from lessonnet.protocol.names import Ref
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.settings import Settings

GONE = "gone"
"""Stands for the digest of a file that has been deleted."""
UNCONFIRMED = "unconfirmed"
"""Stands for the digest of a file whose push may or may not have landed."""

_BLOB_DIGITS = 12


class Moment(NamedTuple):
    """The versions of a file that the user's git had at one time, by the ids of their blobs.

    Blobs outlast a rebase, as commits do not.
    """

    ours: tuple[str, ...]
    """Those on the way to the checked-out commit, oldest first."""
    elsewhere: tuple[str, ...]
    """The latest on each other branch and in each stash."""
    pushed: bool
    """Whether this machine changed the network at that time, and did not just agree with it."""


class BaselineEntry(NamedTuple):
    """One lesson as it was when this machine and the network last agreed on it."""

    path: str
    digest: str
    """The file's digest, or GONE, or UNCONFIRMED."""
    revisions: tuple[str, ...]
    """The revisions that this machine has seen, and so may replace."""
    updated: str
    """When the lesson was last updated or retired, by the network's account."""
    commit: str = ""
    """A commit that held the lesson. It is known only where this machine publishes directly."""
    moment: Moment | None = None
    """Git's history of the file when the two came to agree, if the workspace is kept in git."""


def short_blobs(versions: Iterable[Version]) -> tuple[str, ...]:
    """Return the blobs of some versions as a `Moment` names them."""
    return tuple(version.blob[:_BLOB_DIGITS] for version in versions)


def baseline_path(settings: Settings, remote: Remote) -> Path:
    return settings.local / f"baseline-{remote.key}.json"


def load_baseline(path: Path, index: NetworkIndex) -> dict[Ref, BaselineEntry]:
    """Return the baseline at `path`, or else what still applies of those beside it."""
    if path.exists():
        return _read(path)
    # The network may have had another address, and so another baseline.
    baseline = {}
    for other_path in sorted(path.parent.glob("baseline-*.json")):
        for ref, last_sync in _read(other_path).items():
            if _is_in_network(ref, last_sync, index):
                baseline[ref] = last_sync
    return baseline


def save_baseline(path: Path, baseline: Mapping[Ref, BaselineEntry]) -> None:
    """Write a baseline, unless it is empty."""
    if baseline:
        lessons = {ref: _dump_entry(baseline[ref]) for ref in sorted(baseline)}
        write_atomically(path, dump_stored({"lessons": lessons}))


def _is_in_network(ref: Ref, last_sync: BaselineEntry, index: NetworkIndex) -> bool:
    """Return whether this network has the same revision, published at the same second."""
    return any(
        entry.revision in last_sync.revisions and entry.updated == last_sync.updated
        for entry in index.named(ref)
    )


def _read(path: Path) -> dict[Ref, BaselineEntry]:
    try:
        lessons = load_stored(read_bounded(path, MAX_JSON_BYTES))["lessons"]
        return {Ref(ref): _parse_entry(stored) for ref, stored in lessons.items()}
    except (FormatError, AttributeError, KeyError, TypeError) as error:
        cause = error if isinstance(error, FormatError) else "damaged"
        raise LessonnetError(
            f"{path}: {cause}. Deleting it is safe: sync then treats this machine as new"
        ) from None


def _dump_entry(entry: BaselineEntry) -> dict[str, Any]:
    stored = entry._asdict()
    if moment := stored.pop("moment"):
        stored["moment"] = moment._asdict()
    return stored


def _parse_entry(stored: dict[str, Any]) -> BaselineEntry:
    moment = None
    if seen := stored.get("moment"):
        moment = Moment(tuple(seen["ours"]), tuple(seen["elsewhere"]), bool(seen["pushed"]))
    return BaselineEntry(
        path=str(stored["path"]),
        digest=stored["digest"],
        revisions=tuple(stored["revisions"]),
        updated=str(stored["updated"]),
        commit=str(stored.get("commit", "")),
        moment=moment,
    )
