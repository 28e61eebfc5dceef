"""Importing Loomkin's `agent_metrics` table into the ledger, from JSON, JSON Lines or CSV."""

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded
from lessonnet.learn.streams import MAX_DOCUMENT_BYTES, objects_in
from lessonnet.protocol.document import decode
from lessonnet.protocol.labels import label
from lessonnet.protocol.names import check_agent
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.settings import Settings

_ROWS_PER_ENTRY = 5000
_ROW_ID_LENGTH = 16
_MAX_TASK_TYPE_LENGTH = 100
_BOOLEANS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


class _Attempt(NamedTuple):
    """One row of the table: an agent tried a task."""

    row_id: str
    agent: str
    task_type: str
    success: bool


def import_loomkin(settings: Settings, file: Path) -> dict[str, int]:
    """Add the rows of a file that the ledger lacks, and return how many each agent had."""
    try:
        attempts = list(_attempts_in(_read_rows(file)))
    except (FormatError, ValueError, RecursionError, csv.Error) as error:
        raise FormatError(f"{file}: {error}; give Loomkin's agent_metrics as JSON or CSV") from None

    with settings.lock():
        imported: set[str] = set()
        for entry in entries_of(Ledger(settings.state), "import"):
            imported.update(entry["rows"])
        new_by_agent: dict[str, list[_Attempt]] = defaultdict(list)
        for attempt in attempts:
            if attempt.row_id not in imported:
                new_by_agent[attempt.agent].append(attempt)

        entries = []
        for agent, new in new_by_agent.items():
            for start in range(0, len(new), _ROWS_PER_ENTRY):
                entries.append(_ledger_entry(agent, new[start : start + _ROWS_PER_ENTRY]))
        Ledger(settings.state).append(entries)
    return {agent: len(new_by_agent[agent]) for agent in sorted(new_by_agent)}


def _read_rows(file: Path) -> list[dict[str, Any]]:
    """Return the rows of a file, whose first character tells its format."""
    data = read_bounded(file, MAX_DOCUMENT_BYTES)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise FormatError(f"over the limit of {MAX_DOCUMENT_BYTES // 1024**2} MiB")
    text = decode(data).strip()
    if text.startswith("["):
        return objects_in(json.loads(text))
    if text.startswith("{"):
        return objects_in([json.loads(line) for line in text.split("\n") if line.strip()])
    return _csv_rows(text)


def _csv_rows(text: str) -> list[dict[str, Any]]:
    header = text.partition("\n")[0]
    dialect = csv.Sniffer().sniff(header, delimiters=",;\t")
    rows = []
    for row in csv.DictReader(io.StringIO(text), dialect=dialect):
        if any(row.values()):
            rows.append({str(column).strip().lower(): value for column, value in row.items()})
    return rows


def _attempts_in(rows: Sequence[dict[str, Any]]) -> Iterator[_Attempt]:
    """Yield each row as an attempt, under an id that is the same whenever the file is imported.

    A row is known by its `id` column, or else by all that it holds. Equal rows are numbered, so
    that each of them counts once.
    """
    occurrences: Counter[str] = Counter()
    for row in rows:
        success = _BOOLEANS.get(str(row.get("success")).strip().lower())
        if success is None or not row.get("agent_name") or not row.get("task_type"):
            raise FormatError(
                "a row lacks `agent_name`, `task_type`, or a `success` of true or false"
            )
        identity = str(row.get("id") or json.dumps(row, sort_keys=True))
        occurrences[identity] += 1
        digest = hashlib.sha256(f"{identity} {occurrences[identity]}".encode()).hexdigest()
        yield _Attempt(
            row_id=digest[:_ROW_ID_LENGTH],
            agent=_agent_name(str(row["agent_name"])),
            task_type=_task_type(str(row["task_type"])),
            success=success,
        )


def _agent_name(display_name: str) -> str:
    """Turn a name such as `Zoë Reviewer` into `zoe-reviewer`."""
    decomposed = unicodedata.normalize("NFKD", display_name.casefold())
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    return check_agent("-".join(re.findall(r"[^\W_]+", unaccented)))


def _task_type(text: str) -> str:
    return label(scrub(text))[:_MAX_TASK_TYPE_LENGTH]


def _ledger_entry(agent: str, attempts: Sequence[_Attempt]) -> dict[str, object]:
    """Return the entry that counts these attempts, and remembers their rows."""
    tried = Counter(attempt.task_type for attempt in attempts)
    succeeded = Counter(attempt.task_type for attempt in attempts if attempt.success)
    return {
        "kind": "import",
        "agent": agent,
        "tasks": {task_type: [tried[task_type], succeeded[task_type]] for task_type in tried},
        "rows": [attempt.row_id for attempt in attempts],
    }
