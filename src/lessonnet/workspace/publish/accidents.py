"""The guard against a sync that looks like an accident, which only `--prune` may carry out."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from lessonnet.protocol.names import Ref
from lessonnet.protocol.tombstones import Tombstone
from lessonnet.workspace.publish.baseline import BaselineEntry
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.survey import Survey

FEW_LESSONS = 3


def mass_deletion(
    retiring: Iterable[Tombstone], directory: OwnDirectory, lessons_folder: Path, *, is_in_git: bool
) -> str | None:
    """Return a complaint if more lessons have vanished than anyone is likely to delete.

    That is more than a few and more than half, or any at all if the whole folder is gone. In git
    a missing folder is no such sign, since git removes a folder with its last file.
    """
    deleted = sum(tombstone.reason == "deleted" for tombstone in retiring)
    is_folder_lost = not is_in_git and not lessons_folder.is_dir()
    allowed = 0 if is_folder_lost else max(FEW_LESSONS, len(directory.lessons) / 2)
    if deleted <= allowed:
        return None
    return (
        f"{deleted} of the published lessons vanished from {lessons_folder}; "
        "restore them, or sync with --prune to retire them for every agent"
    )


def wrong_lessons_folder(
    survey: Survey, baseline: Mapping[Ref, BaselineEntry], directory: OwnDirectory
) -> str | None:
    """Return a complaint if a file that has not moved would be published under a new ref.

    A ref is a path under the lessons folder, so this sync was given another folder than the last.
    """
    published_as = {
        last_sync.path: ref for ref, last_sync in baseline.items() if ref in directory.lessons
    }
    for own in survey.shared:
        if own.ref not in directory.lessons and own.path in published_as:
            return (
                f"{own.path} was published as {published_as[own.path]}, "
                f"and would now be {own.ref}; "
                "name the lessons folder that you named then, or sync with --prune"
            )
    return None
