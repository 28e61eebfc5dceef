"""`LOG.md`: an entry for each piece of work. People edit it, so it is read loosely."""

import re
from dataclasses import dataclass

LOG_FILE = "LOG.md"
FIELDS = {"objective": "Objective", "outcome": "Outcome", "lesson": "Lesson", "next": "Next steps"}

_HEADING = re.compile(r"#{2,3}\s+(\d{4}[-/.]\d\d?[-/.]\d\d?)\S*(.*)")
_FIELD = re.compile(
    r"(?i)(?:[-*+]\s+)?\**(objective|outcome|lesson|next|agent|commit)(?:s|\ssteps?"
    r"|\slearned)?\**:\**(.*)"
)


@dataclass(frozen=True)
class LogEntry:
    date: str
    agent: str = ""
    commit: str = ""
    objective: str = ""
    outcome: str = ""
    lesson: str = ""
    next: str = ""
    line: int = 0

    @property
    def text(self) -> str:
        values = ((label, " ".join(getattr(self, key).split())) for key, label in FIELDS.items())
        heading = " · ".join(filter(None, (self.date, self.agent, self.commit)))
        return f"## {heading}\n\n" + "".join(f"- **{label}:** {it}\n" for label, it in values if it)

    def is_about(self, commit: str) -> bool:
        return bool(self.commit) and commit.startswith(self.commit.lower())


def parse_log(text: str) -> list[LogEntry]:
    found: list[tuple[int, dict[str, list[str]]]] = []
    fields: dict[str, list[str]] = {}
    value: list[str] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if heading := _HEADING.match(line):
            names = re.findall(r"\w[\w-]*", heading[2])
            commits = [it for it in names[1:] if re.fullmatch("[0-9a-fA-F]{7,64}", it)]
            date = "-".join(part.zfill(2) for part in re.split("[-/.]", heading[1]))
            fields, value = (
                {"date": [date], "agent": [it.lower() for it in names[:1]], "commit": commits[:1]},
                [],
            )
            found.append((number, fields))
        elif line.startswith("#"):
            fields, value = {}, []
        elif field := _FIELD.match(line.strip()):
            fields[field[1].lower()] = value = [field[2]]
        elif line[:1].isspace():
            value.append(line)
        else:
            value = []
    return [
        LogEntry(**{key: " ".join(" ".join(it).split()) for key, it in fields.items()}, line=number)
        for number, fields in found
    ]
