"""The brief: what the next agent should know first, within a budget of tokens."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lessonnet.errors import LessonnetError
from lessonnet.fleet.baton import read_baton
from lessonnet.fleet.lock import Lock
from lessonnet.learn.observation import clipped
from lessonnet.protocol.log import FIELDS, LOG_FILE, LogEntry
from lessonnet.recall.text import tokens
from lessonnet.workspace.log import read_log
from lessonnet.workspace.settings import Settings, load_settings

DEFAULT_BUDGET = 600
LATEST_ENTRIES = 3
MAX_FIELD_CHARACTERS = 200
MAX_DRIFT_LINES = 5


@dataclass(frozen=True)
class Brief:
    """The text of a brief, and its size."""

    text: str
    tokens: int
    left_out: int
    """How many lines did not fit in the budget."""


def build_brief(
    root: Path, budget: int = DEFAULT_BUDGET, networks: Sequence[Settings] = ()
) -> Brief:
    """Summarise the baton, the latest log entries and any drift from the lock.

    `networks` are the settings to judge drift by, if not those at `root`.
    """
    sections = {
        "## Baton": _read_section(_baton_lines, root),
        f"## Latest in {LOG_FILE}": _read_section(_log_lines, root),
        "## Drift from Agent.lock": _read_section(partial(_drift_lines, networks=networks), root),
    }
    text = ""
    left_out = 0
    for heading, kept in _fit(sections, budget).items():
        if kept:
            text += "\n".join([heading, *kept]) + "\n"
        left_out += len(sections[heading]) - len(kept)
    return Brief(text, tokens(text), left_out)


def _fit(sections: Mapping[str, list[str]], budget: int) -> dict[str, list[str]]:
    """Return the whole lines of each section that fit in the budget.

    The sections take turns, so that a long one cannot crowd out the rest.
    """
    kept: dict[str, list[str]] = {heading: [] for heading in sections}
    room = budget
    longest = max(len(lines) for lines in sections.values())
    for turn in range(min(budget, longest)):
        for heading, lines in sections.items():
            if turn >= len(lines):
                continue
            line = lines[turn]
            # The first line that a section keeps pays for the heading too.
            addition = line if kept[heading] else f"{heading}\n{line}"
            cost = tokens(addition) + 1
            if cost <= room:
                kept[heading].append(line)
                room -= cost
    return kept


def _read_section(read_lines: Callable[[Path], list[str]], root: Path) -> list[str]:
    """Return a section's lines, made printable. A damaged file gives its error as the only line."""
    try:
        lines = read_lines(root)
    except LessonnetError as error:
        lines = [f"- {error}"]
    return ["".join(filter(str.isprintable, line)) for line in lines]


def _baton_lines(root: Path) -> list[str]:
    baton = read_baton(root)
    return baton.lines if baton else []


def _log_lines(root: Path) -> list[str]:
    entries = read_log(root / LOG_FILE)
    newest_first = sorted(entries, key=lambda entry: (entry.date, entry.line), reverse=True)
    return [_entry_line(entry) for entry in newest_first[:LATEST_ENTRIES]]


def _entry_line(entry: LogEntry) -> str:
    fields = []
    for key, label in FIELDS.items():
        if value := getattr(entry, key):
            fields.append(f"{label}: {clipped(value, MAX_FIELD_CHARACTERS)}")
    return f"- {entry.date}, {entry.agent}. {' | '.join(fields)}"


def _drift_lines(root: Path, networks: Sequence[Settings]) -> list[str]:
    lock = Lock(networks or load_settings(root))
    if not lock.path.exists():
        return []
    drift = lock.drift()
    lines = [f"- {difference}" for difference in drift[:MAX_DRIFT_LINES]]
    if len(drift) > MAX_DRIFT_LINES:
        more = len(drift) - MAX_DRIFT_LINES
        lines.append(f"- and {more} more, which `lessonnet fleet lock check` lists")
    return lines
