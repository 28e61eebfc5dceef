"""Who is good at what, by the network's records and by this workspace's ledger."""

import csv
import hashlib
import io
import json
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import add
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, UnreachableError
from lessonnet.files import read_bounded
from lessonnet.learn.streams import MAX_DOCUMENT_BYTES, objects
from lessonnet.matching.words import terms
from lessonnet.network.index import NetworkIndex
from lessonnet.network.network import Network
from lessonnet.progress import no_progress
from lessonnet.protocol.document import decode
from lessonnet.protocol.labels import label
from lessonnet.protocol.names import check_agent
from lessonnet.protocol.records import RECORDS, Capabilities
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.settings import Settings

_Z = 1.96
_ROWS_PER_ENTRY = 5000
_TRUTH = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


@dataclass(frozen=True)
class Ranked:
    agent: str
    attempts: int
    successes: int
    success_rate: float
    lower_bound: float
    task_types: list[str]
    learned_from: dict[str, int]


@contextmanager
def network_index(settings: Settings) -> Iterator[NetworkIndex]:
    """Fetched if it never was, so a new workspace starts with the whole fleet's history."""
    network = Network(settings.remote, settings.timeout, no_progress)
    with suppress(UnreachableError), network.read():
        pass
    with network.cached() as index:
        yield index


def capabilities(settings: Settings, index: NetworkIndex) -> dict[str, Capabilities]:
    records = defaultdict(dict, index.capabilities())
    for replica, agent, done in Tally(settings, save=False).capabilities():
        path = f"{index.base}{agent}/{RECORDS}{replica}.json"
        records[agent][path] = records[agent].get(path, done).joined(done, max)
    totals = {}
    for agent in filter(None, records):
        totals[agent] = Capabilities()
        for done in records[agent].values():
            totals[agent] = totals[agent].joined(done, add)
    return totals


def who(settings: Settings, task: str) -> list[Ranked]:
    """By the task type of that name, or else by those whose words are all in `task`."""
    with network_index(settings) as index:
        known = capabilities(settings, index)
    names, asked = {name for done in known.values() for name in done.tasks}, set(terms(task))
    wanted = {label(task)} & names or {it for it in names if set() < set(terms(it)) <= asked}
    wanted = wanted or {it for it in names if set() < asked <= set(terms(it))}
    ranked = []
    for agent, done in known.items():
        types = sorted(wanted & done.tasks.keys())
        if attempts := sum(done.tasks[it][0] for it in types):
            successes = sum(min(done.tasks[it]) for it in types)
            rate, bound = round(successes / attempts, 3), round(_wilson(successes, attempts), 3)
            ranked.append(Ranked(agent, attempts, successes, rate, bound, types, done.learned_from))
    return sorted(ranked, key=lambda it: (-it.lower_bound, -it.attempts, it.agent))


def import_loomkin(settings: Settings, file: Path) -> dict[str, int]:
    """How many rows were new, by agent. A row is known by all that it holds."""
    try:
        rows = [(row, *_result(row)) for row in _rows(file)]
    except (FormatError, ValueError, RecursionError, csv.Error) as error:
        raise FormatError(f"{file}: {error}; give Loomkin's agent_metrics as JSON or CSV") from None
    with settings.lock():
        known = {
            name for entry in entries_of(Ledger(settings.state), "import") for name in entry["rows"]
        }
        repeats: Counter[str] = Counter()
        new: dict[str, list[tuple[str, str, bool]]] = defaultdict(list)
        for row, agent, task, success in rows:
            repeats[text := str(row.get("id") or json.dumps(row, sort_keys=True))] += 1
            if (
                name := hashlib.sha256(f"{text} {repeats[text]}".encode()).hexdigest()[:16]
            ) not in known:
                new[agent].append((name, task, success))
        batches = [
            (agent, some[at : at + _ROWS_PER_ENTRY])
            for agent, some in new.items()
            for at in range(0, len(some), _ROWS_PER_ENTRY)
        ]
        Ledger(settings.state).append([_entry(agent, batch) for agent, batch in batches])
    return {agent: len(some) for agent, some in sorted(new.items())}


def _entry(agent: str, rows: list[tuple[str, str, bool]]) -> dict[str, object]:
    tasks: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for _, task, success in rows:
        tasks[task] = [tasks[task][0] + 1, tasks[task][1] + success]
    return {"kind": "import", "agent": agent, "tasks": tasks, "rows": [name for name, _, _ in rows]}


def _rows(file: Path) -> list[dict[str, Any]]:
    if len(data := read_bounded(file, MAX_DOCUMENT_BYTES)) > MAX_DOCUMENT_BYTES:
        raise FormatError(f"over the limit of {MAX_DOCUMENT_BYTES // 1024**2} MiB")
    text = decode(data).strip()
    if text.startswith("["):
        return objects(json.loads(text))
    if text.startswith("{"):
        return objects([json.loads(line) for line in text.split("\n") if line.strip()])
    reader = csv.DictReader(
        io.StringIO(text), dialect=csv.Sniffer().sniff(text.partition("\n")[0], ",;\t")
    )
    return [
        {str(key).strip().lower(): value for key, value in row.items()}
        for row in reader
        if any(row.values())
    ]


def _result(row: dict[str, Any]) -> tuple[str, str, bool]:
    success = _TRUTH.get(str(row.get("success")).strip().lower())
    if success is None or not row.get("agent_name") or not row.get("task_type"):
        raise FormatError("a row lacks `agent_name`, `task_type`, or a `success` of true or false")
    letters = unicodedata.normalize("NFKD", str(row["agent_name"]).casefold())
    unaccented = "".join(char for char in letters if not unicodedata.combining(char))
    agent = check_agent("-".join(re.findall(r"[^\W_]+", unaccented)))
    return agent, label("".join(filter(str.isprintable, str(row["task_type"]))))[:100], success


def _wilson(successes: int, attempts: int) -> float:
    """The low end of a 95% interval. One success in one gives 0.21, and 40 in 50 give 0.67."""
    rate, pull = successes / attempts, _Z**2 / attempts
    spread = _Z * math.sqrt(rate * (1 - rate) / attempts + pull / (4 * attempts))
    return max(0.0, (rate + pull / 2 - spread) / (1 + pull))
