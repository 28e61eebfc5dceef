"""Recalling lessons for a run: choosing, withholding, and recording both."""

import os
from typing import NamedTuple

from lessonnet.errors import DamagedCacheError
from lessonnet.recall import text
from lessonnet.recall.choice import Match, Query, choose
from lessonnet.recall.runs import Run
from lessonnet.recall.store import Catalogue, Store


class Selection(NamedTuple):
    matches: list[Match]
    text: str


def recall(store: Store, query: Query, session: str | None) -> Selection:
    """With no session, or in a benchmark, nothing is withheld or recorded."""
    query = query._replace(
        role=query.role or os.environ.get("LESSONNET_ROLE"),
        task_type=query.task_type or os.environ.get("LESSONNET_TASK_TYPE"),
    )
    try:
        shown = _attempt(store, query, session)
    except DamagedCacheError:
        shown = _attempt(store, query, session)
    lines = "".join(line for _, line in shown)
    return Selection([match for match, _ in shown], lines and text.HEADING + lines)


def _attempt(store: Store, query: Query, session: str | None) -> list[tuple[Match, str]]:
    with store.fresh() as catalogue:
        if not session or store.under_test:
            return choose(catalogue, query, ())
        with (run := Run(store.root, session)).lock():
            return _for_run(catalogue, query, run)


def _for_run(catalogue: Catalogue, query: Query, run: Run) -> list[tuple[Match, str]]:
    earlier = {it["revision"] for event in run.events() for it in event.get("lessons", ())}
    # The draw comes after the choice, so that nothing else differs between the two arms.
    if not (chosen := choose(catalogue, query, earlier)):
        return []
    arms: dict[str, list[dict[str, str]]] = {"shown": [], "withheld": []}
    notes, shown = [], []
    for match, line in chosen:
        arm = (
            "withheld"
            if run.withholds(catalogue.state["agent"], match.revision, match.withhold or 0)
            else "shown"
        )
        arms[arm].append(
            names := {"network": match.network, "ref": match.ref, "revision": match.revision}
        )
        notes.append({**names, "arm": arm, "counted": match.withhold is not None})
        if arm == "shown":
            shown.append((match, line))
    run.ledger.append(
        [{"kind": "exposure", "agent": catalogue.state["agent"], "run": run.id, **arms}]
    )
    run.note({"lessons": notes, "role": query.role, "task_type": query.task_type})
    return shown
