"""Recording how a run ended, once."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lessonnet.errors import LessonnetError, UsageError
from lessonnet.protocol.labels import label
from lessonnet.recall.runs import RUNS, Run
from lessonnet.workspace.settings import DEFAULT_NETWORK, NO_NETWORK, Settings

KEEP_RUNS_DAYS = 90
MAX_LABEL_CHARACTERS = 100


@dataclass(frozen=True)
class Outcome:
    success: bool | None
    """None if the check gave no result, so that the run counts for neither arm."""
    recorded: bool
    """False for that, and for a result that was recorded before."""
    shown: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)


def record_outcome(
    settings: Settings, session: str, success: bool, facts: Mapping[str, str | float | None]
) -> Outcome:
    if not session:
        raise UsageError("the session's id is empty; give the one that `recall` was given")
    with (run := Run(settings.root, session)).lock():
        pending, last = _since_last_outcome(run)
        if last is not None and not pending:
            if last != success:
                raise LessonnetError(
                    f"this run is on record as a {'success' if last else 'failure'}"
                )
            return Outcome(success, recorded=False)
        known = {"role": settings.recall.role, "task_type": settings.recall.task_type}
        for source in (*pending, facts):
            known |= {k: v for k, v in source.items() if v is not None and k != "lessons"}
        lessons = [it for event in pending for it in event["lessons"] if it["counted"]]
        arms = {
            arm: [
                {key: it[key] for key in ("network", "ref", "revision")}
                for it in lessons
                if it["arm"] == arm
            ]
            for arm in ("shown", "withheld")
        }
        entry: dict[str, object] = {
            "kind": "outcome",
            "agent": settings.agent,
            "run": run.id,
            "success": success,
        }
        entry |= arms | {k: _checked(k, v) for k, v in known.items() if v is not None}
        run.note({"closing": (stamp := f"{time.time_ns():x}"), "success": success}, durably=True)
        run.ledger.append([entry | {"stamp": stamp}])
        run.note({"closed": stamp})
    shown, withheld = ([qualified(it["network"], it["ref"]) for it in arm] for arm in arms.values())
    return Outcome(success, True, shown, withheld)


def qualified(network: str, ref: str) -> str:
    return ref if network in (DEFAULT_NETWORK, NO_NETWORK) else f"{network}:{ref}"


def forget_old_runs(settings: Settings) -> None:
    for file in (settings.local / RUNS).glob("*.jsonl"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - KEEP_RUNS_DAYS * 86_400:
                file.unlink()


def _since_last_outcome(run: Run) -> tuple[list[dict[str, Any]], bool | None]:
    """A resumed session may have had more lessons since it last ended."""
    events, pending, last = run.events(), [], None
    closed = {event.get("closed") for event in events}
    for event in events:
        if "lessons" in event:
            pending.append(event)
        elif "closing" in event and (event["closing"] in closed or _landed(run, event["closing"])):
            pending, last = [], event["success"]
    return pending, last


def _landed(run: Run, stamp: str) -> bool:
    """Only after a crash: whether the ledger got an outcome that was never acknowledged."""
    mark = f'"stamp":"{stamp}"'.encode()
    for path in run.ledger.folder.glob("*.jsonl"):
        with path.open("rb") as file:
            if any(mark in line and line.endswith(b"\n") for line in file):
                return True
    return False


def _checked(name: str, value: Any) -> str | float:
    if name in ("role", "task_type", "model"):
        if not value.isprintable() or len(value) > MAX_LABEL_CHARACTERS:
            raise UsageError(
                f"the {name} must be one line of at most {MAX_LABEL_CHARACTERS} characters"
            )
        return str(value) if name == "model" else label(value)
    if not 0 <= value < math.inf:
        raise UsageError(f"the {name} must be a number, 0 or more")
    return value if isinstance(value, int) else float(value)
