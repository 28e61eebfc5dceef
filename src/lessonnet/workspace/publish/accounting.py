"""Finding the published files that this workspace can account for by itself.

A signature must never launder what somebody else put in the agent's directory, so signing asks.
"""

from collections.abc import Mapping

from lessonnet.network.index_lessons import IndexedLesson
from lessonnet.protocol.names import Ref
from lessonnet.workspace.publish.baseline import BaselineEntry
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.plan import Plan
from lessonnet.workspace.publish.survey import OwnLesson, Survey


def files_accounted_for(
    plan: Plan, survey: Survey, baseline: Mapping[Ref, BaselineEntry], directory: OwnDirectory
) -> set[str]:
    """Return the published paths that say only what this workspace does, or that it replaces."""
    paths = {*plan.records.accounted_for, directory.receipts_path}  # no reader acts on receipts
    refreshed = set(plan.refreshed)
    for ref, entry in directory.lessons.items():
        # A refreshed lesson keeps the network's text, so it does not count as replaced.
        is_replaced = entry.path in plan.files and ref not in refreshed
        if is_replaced or _matches_file(entry, survey.lessons.get(ref)):
            paths.add(entry.path)
    if _knows_every_tombstone(baseline, directory):
        paths.add(directory.tombstones_path)
    return paths


def _matches_file(entry: IndexedLesson, own: OwnLesson | None) -> bool:
    if own is None or not entry.active:
        return False
    return own.lesson.revision == entry.revision and own.lesson.claim in (None, entry.claim)


def _knows_every_tombstone(baseline: Mapping[Ref, BaselineEntry], directory: OwnDirectory) -> bool:
    return all(
        ref in baseline and baseline[ref].updated == tombstone.retired
        for ref, tombstone in directory.tombstones.items()
    )
