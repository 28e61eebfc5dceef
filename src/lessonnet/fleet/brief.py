"""What the next agent should know first, within a budget of tokens."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import LessonnetError
from lessonnet.fleet.baton import read_baton
from lessonnet.fleet.lock import Lock
from lessonnet.learn.observation import clipped
from lessonnet.protocol.log import FIELDS, LOG_FILE
from lessonnet.recall.text import tokens
from lessonnet.workspace.log import read_log
from lessonnet.workspace.settings import load_settings

BUDGET = 600
LATEST_ENTRIES = 3
MAX_DRIFT_LINES = 5


@dataclass(frozen=True)
class Brief:
    text: str
    tokens: int
    left_out: int


def brief(root: Path, budget: int = BUDGET) -> Brief:
    """Whole lines only. The sections take turns, so that a long one cannot crowd out the rest."""
    sources = {
        "## Baton": _baton,
        f"## Latest in {LOG_FILE}": _entries,
        "## Drift from Agent.lock": _drift,
    }
    sections = {heading: _lines(source, root) for heading, source in sources.items()}
    kept: dict[str, list[str]] = {heading: [] for heading in sections}
    room = budget
    for turn in range(min(budget, max(map(len, sections.values())))):
        for heading, lines in sections.items():
            new = [heading] * (not kept[heading]) + lines[turn : turn + 1]
            if lines[turn:] and (cost := tokens("\n".join(new)) + 1) <= room:
                kept[heading] += new
                room -= cost
    text = "".join(f"{line}\n" for lines in kept.values() for line in lines)
    shown = sum(len(lines[1:]) for lines in kept.values())
    return Brief(text, tokens(text), sum(map(len, sections.values())) - shown)


def _lines(source: Callable[[Path], Iterator[str]], root: Path) -> list[str]:
    try:
        lines = list(source(root))
    except LessonnetError as error:
        lines = [f"- {error}"]
    return ["".join(filter(str.isprintable, line)) for line in lines]


def _baton(root: Path) -> Iterator[str]:
    yield from baton.lines if (baton := read_baton(root)) else ()


def _entries(root: Path) -> Iterator[str]:
    entries = sorted(read_log(root / LOG_FILE), key=lambda it: (it.date, it.line), reverse=True)
    for it in entries[:LATEST_ENTRIES]:
        said = (
            f"{label}: {clipped(getattr(it, key), 200)}"
            for key, label in FIELDS.items()
            if getattr(it, key)
        )
        yield f"- {it.date}, {it.agent}. {' | '.join(said)}"


def _drift(root: Path) -> Iterator[str]:
    drift = lock.drift() if (lock := Lock(load_settings(root))).path.exists() else []
    yield from (f"- {it}" for it in drift[:MAX_DRIFT_LINES])
    if more := len(drift[MAX_DRIFT_LINES:]):
        yield f"- and {more} more, which `lessonnet fleet lock check` lists"
