"""Run as a program, this syncs the workspace in its working directory with nobody watching.

A failure goes to standard error, which the hook points at its log. After several in a row, the
person is told once.
"""

import sys
from contextlib import ExitStack
from pathlib import Path

from lessonnet.api.joined_networks import NO_OVERRIDES, JoinedNetworks
from lessonnet.api.sharing import SyncOptions, sync
from lessonnet.errors import LessonnetError
from lessonnet.progress import no_progress
from lessonnet.recall.freshness import warm_index
from lessonnet.recall.housekeeping import forget_stale_state
from lessonnet.recall.location import IndexLocation
from lessonnet.workspace.news import note_background_failure
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.sync_record import sync_lock

_OPTIONS = SyncOptions(
    pull=True, push=True, dry_run=False, prune=False, resign=False, repin=False, is_locked=True
)


def sync_in_background(root: Path) -> None:
    """Sync the workspace at `root` unless another sync is running. Then index it and tidy it."""
    if not (root / SETTINGS_FILE).exists():
        return  # it has been removed, and a workspace further up is not ours to sync
    with ExitStack() as stack:
        try:
            stack.enter_context(sync_lock(root, wait=False))
        except LessonnetError:
            return
        if cause := _why_sync_failed(root):
            _log(cause)
            note_background_failure(root, cause)
    # Lessons may have arrived even if publishing failed.
    warm_index(IndexLocation(root))
    forget_stale_state(root)


def _why_sync_failed(root: Path) -> str | None:
    """Sync, and return the cause if that fails for any network."""
    try:
        networks = JoinedNetworks(root, NO_OVERRIDES, no_progress, _log)
        failures = sync(networks, _OPTIONS, overwrite=()).failures
    except (LessonnetError, OSError) as error:
        return str(error)
    return "; ".join(f"{failure.network}: {failure.error}" for failure in failures) or None


def _log(message: str) -> None:
    print(f"lessonnet sync: {message!r}", file=sys.stderr)


if __name__ == "__main__":
    try:
        sync_in_background(Path.cwd())
    except (LessonnetError, OSError) as error:
        _log(str(error))
        sys.exit(1)
