"""Finding the lessons whose files are gone, and which of them have only moved."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from lessonnet.protocol.names import Ref
from lessonnet.protocol.tombstones import Tombstone
from lessonnet.workspace.publish.baseline import BaselineEntry
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.survey import OwnLesson, Survey
from lessonnet.workspace.settings import Settings


def find_missing(
    settings: Settings,
    survey: Survey,
    baseline: Mapping[Ref, BaselineEntry],
    overwrite: Collection[Ref],
) -> dict[Ref, str]:
    """Return the lessons with no file, which this machine once had or was told to overwrite.

    Each comes with the path that it had, or with its ref again if that is not known.
    """
    skipped_paths = {Path(skip.path) for skip in survey.skipped}
    expected = set(overwrite)
    for ref, last_sync in baseline.items():
        if ref.agent == settings.agent and _was_surveyed(last_sync.path, settings, skipped_paths):
            expected.add(ref)
    missing = sorted(expected - survey.lessons.keys() - survey.unusable)
    return {ref: baseline[ref].path if ref in baseline else ref for ref in missing}


def _was_surveyed(path: str, settings: Settings, skipped_paths: set[Path]) -> bool:
    """Return whether the survey would have read a file at `path`. If not, it may still be there."""
    file = Path(path)
    if not skipped_paths.isdisjoint([file, *file.parents]):
        return False
    return settings.absolute(path).is_relative_to(settings.lessons)


def find_renames(
    missing: Iterable[Ref], shared: Collection[OwnLesson], directory: OwnDirectory
) -> dict[Ref, Ref]:
    """Return the new ref of each missing lesson that lives on in another file.

    That is a file with its revision, preferably a new one, or else the one new file with its title.
    """
    by_revision = {own.lesson.revision: own.ref for own in shared}
    new_by_title: dict[str, list[Ref]] = defaultdict(list)
    for own in shared:
        if own.ref not in directory.lessons:
            by_revision[own.lesson.revision] = own.ref
            new_by_title[own.lesson.title].append(own.ref)

    renames = {}
    for ref in missing:
        published = directory.lessons.get(ref)
        if published is None:
            continue
        if published.revision in by_revision:
            renames[ref] = by_revision[published.revision]
        elif len(new_by_title[published.title]) == 1:
            renames[ref] = new_by_title[published.title][0]
    return renames


def mark_late_renames(
    tombstones: Mapping[Ref, Tombstone], publishing: Iterable[OwnLesson]
) -> dict[Ref, Tombstone]:
    """Return the tombstones, turning a deletion into a rename if its revision is now published.

    A move can take two syncs, as when the moved file was broken at the first.
    """
    new_refs = {own.lesson.revision: own.ref for own in publishing}
    marked = dict(tombstones)
    for ref, tombstone in tombstones.items():
        if tombstone.reason == "deleted" and tombstone.revision in new_refs:
            new_ref = new_refs[tombstone.revision]
            marked[ref] = replace(tombstone, reason="renamed", renamed_to=new_ref)
    return marked
