"""Recalling lessons for a run: choosing them, withholding some for trials, and recording both."""

import os

from lessonnet.errors import DamagedCacheError
from lessonnet.recall import text
from lessonnet.recall.choice import Choice, choose
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.index.reader import RecallIndex
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query
from lessonnet.recall.runs import Exposure, Run


def recall(location: IndexLocation, query: Query, session: str | None) -> list[Choice]:
    """Return the lessons to show, best first.

    With no session, in a benchmark or in a read-only workspace, nothing is withheld or recorded.
    """
    query = query._replace(
        role=query.role or os.environ.get("LESSONNET_ROLE"),
        task_type=query.task_type or os.environ.get("LESSONNET_TASK_TYPE"),
    )
    try:
        return _recall_once(location, query, session)
    except DamagedCacheError:  # the index has been deleted, so this builds it again
        return _recall_once(location, query, session)


def context_text(shown: list[Choice]) -> str:
    """Return the text to add to an agent's context, which is empty if there is no lesson."""
    if not shown:
        return ""
    return text.HEADING + "".join(choice.line for choice in shown)


def _recall_once(location: IndexLocation, query: Query, session: str | None) -> list[Choice]:
    with fresh_index(location) as index:
        if not session or location.in_benchmark or location.folder is None:
            return choose(index, query)
        run = Run(location.root, session, location.folder)
        with run.lock():
            if location.read_only:
                return _recall_without_trials(index, query, run)
            return _recall_for_run(index, query, run)


def _recall_without_trials(index: RecallIndex, query: Query, run: Run) -> list[Choice]:
    """Show each lesson once to a run whose result cannot be entered in the ledger."""
    shown = choose(index, query, run.revisions_met())
    if shown:
        run.note_shown(choice.lesson.revision for choice in shown)
    return shown


def _recall_for_run(index: RecallIndex, query: Query, run: Run) -> list[Choice]:
    agent = index.state.agent
    shown = []
    exposures = []
    # The draw comes after the choice, so that nothing else differs between the two arms.
    for choice in choose(index, query, run.revisions_met()):
        lesson = choice.lesson
        is_withheld = run.withholds(agent, lesson.revision, lesson.withhold or 0)
        if not is_withheld:
            shown.append(choice)
        exposures.append(
            Exposure(
                network=lesson.network,
                ref=lesson.ref,
                revision=lesson.revision,
                arm="withheld" if is_withheld else "shown",
                counted=lesson.withhold is not None,
            )
        )
    if exposures:
        run.record_exposures(agent, exposures, role=query.role, task_type=query.task_type)
    return shown
