"""`LOG.md`: an entry for each piece of work. People edit it, so it is read loosely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

LOG_FILE = "LOG.md"
FIELDS = {"objective": "Objective", "outcome": "Outcome", "lesson": "Lesson", "next": "Next steps"}
"""The fields that an entry lists under its heading, with their labels."""

_HEADING = re.compile(r"#{2,3}\s+(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?)\S*(?P<rest>.*)")
_FIELD = re.compile(
    r"(?i)(?:[-*+]\s+)?\**(?P<name>objective|outcome|lesson|next|agent|commit)"
    r"(?:s|\ssteps?|\slearned)?\**:\**(?P<value>.*)"
)


@dataclass(frozen=True)
class LogEntry:
    """One piece of work, as its agent described it."""

    date: str
    agent: str = ""
    commit: str = ""
    """The commit's id, which may be abbreviated."""
    objective: str = ""
    outcome: str = ""
    lesson: str = ""
    next: str = ""
    line: int = 0
    """The line of its heading, if it was read from a file."""

    @property
    def text(self) -> str:
        """The entry as Markdown, less the fields that are empty."""
        heading = " · ".join(part for part in (self.date, self.agent, self.commit) if part)
        text = f"## {heading}\n\n"
        for key, label in FIELDS.items():
            value = " ".join(getattr(self, key).split())
            if value:
                text += f"- **{label}:** {value}\n"
        return text

    def is_about(self, commit: str) -> bool:
        return bool(self.commit) and commit.startswith(self.commit.lower())


class _Section(NamedTuple):
    """A dated heading, and the lines from there to the next heading of any kind."""

    line: int
    heading: re.Match[str]
    body: list[str]


def parse_log(text: str) -> list[LogEntry]:
    """Return the entries of a log, in the order of the file. Anything else is passed over."""
    entries = []
    for section in _sections(text):
        fields = _heading_fields(section.heading) | _body_fields(section.body)
        entries.append(LogEntry(**fields, line=section.line))
    return entries


def _sections(text: str) -> list[_Section]:
    sections = []
    current = None
    for number, line in enumerate(text.split("\n"), start=1):
        if heading := _HEADING.match(line):
            current = _Section(line=number, heading=heading, body=[])
            sections.append(current)
        elif line.startswith("#"):
            current = None
        elif current is not None:
            current.body.append(line)
    return sections


def _heading_fields(heading: re.Match[str]) -> dict[str, str]:
    """Read a heading: its date, then the agent, then the first word that looks like a commit."""
    fields = {"date": "-".join(part.zfill(2) for part in re.split("[-/.]", heading["date"]))}
    words = re.findall(r"\w[\w-]*", heading["rest"])
    if words:
        fields["agent"] = words[0].lower()
    for word in words[1:]:
        if re.fullmatch("[0-9a-fA-F]{7,64}", word):
            fields["commit"] = word
            break
    return fields


def _body_fields(lines: Sequence[str]) -> dict[str, str]:
    """Read the labelled lines of an entry. An indented line carries on the one before it."""
    fields: dict[str, list[str]] = {}
    current = None
    for line in lines:
        if field := _FIELD.match(line.strip()):
            current = [field["value"]]
            fields[field["name"].lower()] = current
        elif current is not None and line[:1].isspace():
            current.append(line)
        else:
            current = None
    return {name: " ".join(" ".join(parts).split()) for name, parts in fields.items()}
