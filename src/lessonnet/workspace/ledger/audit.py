"""Reading a ledger file back, and finding what was done to it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from lessonnet.errors import FormatError
from lessonnet.protocol.chain import MAX_LINE_BYTES, NO_HASH, unseal
from lessonnet.protocol.schemas import check_schema
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import Settings

MAX_FAULTS = 20

Entry = dict[str, Any]
"""One line of a ledger file, as schema/ describes it."""


class Fault(NamedTuple):
    """Something wrong in a ledger file."""

    line: int | None
    """None if it is the file's end that is wrong."""
    cause: str


@dataclass
class Cursor:
    """How far one file has been read, and what was wrong on the way."""

    offset: int = 0
    """The bytes read."""
    line: int = 0
    """The lines read."""
    seq: int = 0
    """The number of the last sound entry."""
    head: str = NO_HASH
    """The hash of the last sound entry."""
    faults: list[Fault] = field(default_factory=list)

    def add_fault(self, line: int | None, cause: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append(Fault(line, cause))


@dataclass(frozen=True)
class LedgerCheck:
    """What `lessonnet ledger verify` found."""

    ok: bool
    files: int
    entries: int
    faults: list[Skip]
    torn: list[str]
    """Files that end in a write which a crash cut short. It was never acknowledged."""


def verify(settings: Settings) -> LedgerCheck:
    """Read every ledger file from its start, and report each fault."""
    ledger = Ledger(settings.state)
    replicas = {*ledger.replicas(), *ledger.expected()}  # a file and its anchor may both be gone
    entries = 0
    faults = []
    torn = []
    for replica in sorted(replicas):
        file = ledger.file(replica)
        path = settings.relative(file)
        cursor = Cursor()
        entries += sum(1 for _ in read_entries(ledger, replica, cursor))
        if cause := end_fault(ledger, replica, cursor):
            cursor.add_fault(None, cause)
        elif file.is_file() and file.stat().st_size > cursor.offset:
            torn.append(path)
        for fault in cursor.faults:
            faults.append(Skip.broken(path, FormatError(fault.cause, fault.line)))
    return LedgerCheck(
        ok=not faults, files=len(replicas), entries=entries, faults=faults, torn=torn
    )


def read_entries(ledger: Ledger, replica: str, cursor: Cursor) -> Iterator[Entry]:
    """Yield the sound entries after `cursor`, moving it on and adding each fault to it.

    One fault costs no later entry. A last line that a crash tore is no fault, and is left unread.
    """
    path = ledger.file(replica)
    if not path.is_file():
        return
    with path.open("rb") as file:
        file.seek(cursor.offset)
        follows_fault = False  # if so, a gap in the chain has been reported already
        while line := file.readline(MAX_LINE_BYTES):
            has_line_end = line.endswith(b"\n")
            entry = None
            try:
                if line.strip():
                    entry = _parse_entry(line, replica, after_seq=cursor.seq)
            except FormatError as error:
                if not has_line_end and len(line) < MAX_LINE_BYTES:
                    return  # torn in the middle
                cursor.add_fault(cursor.line + 1, str(error))
                follows_fault = True
            if entry and not has_line_end and entry["seq"] > _anchored_entries(ledger, replica):
                return  # torn just before its line end, so the next write will remove it

            cursor.offset += len(line)
            cursor.line += 1
            if not entry:
                continue
            if entry["prev"] != cursor.head and not follows_fault:
                cursor.add_fault(cursor.line, "an entry before this one was removed or replaced")
            cursor.seq = entry["seq"]
            cursor.head = entry["hash"]
            follows_fault = False
            yield entry


def entries_of(ledger: Ledger, kind: str) -> list[Entry]:
    """Return the sound entries of one kind from every replica, oldest first."""
    marker = f'"kind":"{kind}"'.encode()  # so that other lines need not be parsed
    entries = []
    for path in sorted(ledger.folder.glob("*.jsonl")):
        for line in _whole_lines_with(marker, path):
            with suppress(FormatError):
                entry = _parse_entry(line, path.stem, after_seq=0)
                if entry["kind"] == kind:
                    entries.append(entry)
    return sorted(entries, key=lambda entry: entry["time"])


def end_fault(ledger: Ledger, replica: str, cursor: Cursor) -> str | None:
    """Return what is wrong with the end of a file, once `cursor` has read what was there."""
    try:
        anchor = ledger.anchor(replica)
    except FormatError as error:
        return f"its anchor, {ledger.anchor_file(replica).name}, is lost: {error}"
    if cursor.seq < anchor.entries:
        # A hook may have appended since. Entries are written before their anchor, so all that this
        # anchor vouches for can be read by now.
        cursor = _read_on(ledger, replica, cursor)
    if cursor.seq < anchor.entries <= cursor.line and cursor.faults:
        return None  # the last entries are there, and already reported
    if cursor.seq < anchor.entries:
        return f"truncated: {anchor.entries} entries were written, and it ends at {cursor.seq}"
    if cursor.seq == anchor.entries and cursor.head != anchor.head:
        return "its last entry was replaced"
    return None


def _read_on(ledger: Ledger, replica: str, cursor: Cursor) -> Cursor:
    """Return a copy of a cursor that has read to the end of its file."""
    moved = replace(cursor, faults=list(cursor.faults))
    for _entry in read_entries(ledger, replica, moved):
        pass
    return moved


def _whole_lines_with(marker: bytes, path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while line := file.readline(MAX_LINE_BYTES):
            if marker in line and line.endswith(b"\n"):
                yield line


def _parse_entry(line: bytes, replica: str, *, after_seq: int) -> Entry:
    """Parse a line, checking its hash, its schema and that it belongs at this place."""
    entry = unseal(line)
    check_schema("ledger", entry)
    if entry["replica"] != replica:
        raise FormatError(f"this entry belongs in {entry['replica']}.jsonl")
    if entry["seq"] <= after_seq:
        raise FormatError("this entry is repeated or out of order")
    return entry


def _anchored_entries(ledger: Ledger, replica: str) -> int:
    """Return how many entries a replica's anchor vouches for."""
    try:
        return ledger.anchor(replica).entries
    except FormatError:
        return 0
