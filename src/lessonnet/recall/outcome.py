"""Recording how a run ended, exactly once."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lessonnet.errors import LessonnetError, UsageError
from lessonnet.protocol.labels import label
from lessonnet.recall.runs import Exposure, Run, lessons_by_arm
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.root import is_writable
from lessonnet.workspace.settings import DEFAULT_NETWORK, NO_NETWORK, Settings

MAX_LABEL_CHARACTERS = 100

_LABELS = ("role", "task_type")


@dataclass(frozen=True)
class Outcome:
    """How a run ended, and the lessons on which that is evidence."""

    success: bool | None
    """None if the check gave no result, so that the run counts for neither arm."""
    recorded: bool
    """False for that, and for a result that was recorded before."""
    shown: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)


def record_outcome(
    networks: Sequence[Settings],
    session: str,
    success: bool,
    facts: Mapping[str, str | float | None],
) -> Outcome:
    """Enter a run's result in the ledger. `facts` are its role, task type, model and costs.

    `networks` are the workspace's settings for each of its networks, the default first.
    """
    settings = networks[0]
    if not session:
        raise UsageError("the session's id is empty; give the one that `recall` was given")
    if not is_writable(settings.root):
        raise LessonnetError(
            f"the run was not recorded, because {settings.root} is read-only or its disk is full"
        )
    run = Run(settings.root, session)
    with run.lock():
        open_notes, last_result = _since_last_outcome(run)
        if last_result is not None and not open_notes:
            if last_result != success:
                result = "success" if last_result else "failure"
                raise LessonnetError(f"this run is on record as a {result}")
            return Outcome(success, recorded=False)

        exposures = [Exposure(**lesson) for note in open_notes for lesson in note["lessons"]]
        arms = lessons_by_arm(exposure for exposure in exposures if exposure.counted)
        stamp = f"{time.time_ns():x}"
        entry: dict[str, object] = {
            "kind": "outcome",
            "agent": settings.agent,
            "run": run.id,
            "success": success,
            **arms,
            **_facts_of_run(settings, open_notes, facts),
            "stamp": stamp,
        }
        if other_names := _other_names(networks):
            entry["agents"] = other_names
        # After a crash between these three, the stamp tells whether the ledger got the entry.
        run.add_note({"closing": stamp, "success": success}, durably=True)
        run.ledger.append([entry])
        run.add_note({"closed": stamp})
    return Outcome(
        success, recorded=True, shown=_refs(arms["shown"]), withheld=_refs(arms["withheld"])
    )


def qualified(network: str, ref: str) -> str:
    """Return a ref as users name it: after its network's name, unless that is the default."""
    if network in (DEFAULT_NETWORK, NO_NETWORK):
        return ref
    return f"{network}:{ref}"


def _other_names(networks: Sequence[Settings]) -> dict[str, str]:
    """Return the agent's name in each network where that is not its name in the default one."""
    default, *others = networks
    return {
        settings.network_name: settings.agent
        for settings in others
        if settings.agent and settings.agent != default.agent
    }


def _refs(lessons: list[dict[str, str]]) -> list[str]:
    return [qualified(lesson["network"], lesson["ref"]) for lesson in lessons]


def _since_last_outcome(run: Run) -> tuple[list[dict[str, Any]], bool | None]:
    """Return the notes of exposures that no outcome covers, and the last outcome's result.

    A resumed session may have had more lessons since it last ended.
    """
    notes = run.notes()
    closed_stamps = {note.get("closed") for note in notes}
    open_notes = []
    last_result = None
    for note in notes:
        if "lessons" in note:
            open_notes.append(note)
        elif "closing" in note:
            stamp = note["closing"]
            if stamp in closed_stamps or _is_in_ledger(run, stamp):
                open_notes = []
                last_result = note["success"]
    return open_notes, last_result


def _is_in_ledger(run: Run, stamp: str) -> bool:
    """Tell whether the ledger has an outcome. This reads all of it, so it is for after a crash."""
    mark = f'"stamp":"{stamp}"'.encode()
    for path in run.ledger.folder.glob("*.jsonl"):
        with path.open("rb") as file:
            if any(mark in line and line.endswith(b"\n") for line in file):
                return True
    return False


def _facts_of_run(
    settings: Settings, notes: list[dict[str, Any]], given: Mapping[str, str | float | None]
) -> dict[str, str | float]:
    """Gather a run's facts. What is given now wins over its recalls, and they over the settings."""
    facts: dict[str, Any] = {"role": settings.recall.role, "task_type": settings.recall.task_type}
    for note in notes:
        facts |= {name: note[name] for name in _LABELS if note.get(name) is not None}
    facts |= {name: value for name, value in given.items() if value is not None}
    return {name: _checked(name, value) for name, value in facts.items() if value is not None}


def _checked(name: str, value: Any) -> str | float:
    """Return a fact as the ledger stores it, or raise if it cannot be stored."""
    if name in (*_LABELS, "model"):
        if not value.isprintable() or len(value) > MAX_LABEL_CHARACTERS:
            raise UsageError(
                f"the {name} must be one line of at most {MAX_LABEL_CHARACTERS} characters"
            )
        scrubbed = scrub(value)[:MAX_LABEL_CHARACTERS]
        return label(scrubbed) if name in _LABELS else scrubbed
    if not 0 <= value < math.inf:
        raise UsageError(f"the {name} must be a number, 0 or more")
    return value if isinstance(value, int) else float(value)
