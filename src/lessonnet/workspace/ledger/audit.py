"""Reading a ledger file back, and finding what was done to it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.protocol.chain import MAX_LINE_BYTES, NO_HASH, unseal
from lessonnet.protocol.schemas import check_schema
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.results import Skip
from lessonnet.workspace.settings import Settings

MAX_FAULTS = 20


@dataclass
class Cursor:
    """How far one file has been read."""

    offset: int = 0
    line: int = 0
    seq: int = 0
    head: str = NO_HASH
    faults: list[tuple[int | None, str]] = field(default_factory=list)

    def fault(self, line: int | None, cause: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append((line, cause))


@dataclass(frozen=True)
class LedgerCheck:
    ok: bool
    files: int
    entries: int
    faults: list[Skip]
    torn: list[str]
    """Files that end in a write which a crash cut short. It was never acknowledged."""


def read_entries(ledger: Ledger, replica: str, cursor: Cursor) -> Iterator[dict[str, Any]]:
    """The sound entries after `cursor`, which moves on. One fault costs no later entry."""
    if not ledger.file(replica).is_file():
        return
    with ledger.file(replica).open("rb") as file:
        file.seek(cursor.offset)
        explained = False
        while line := file.readline(MAX_LINE_BYTES):
            try:
                entry = _sound(line, replica, cursor) if line.strip() else None
            except FormatError as error:
                if not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES:
                    return
                cursor.fault(cursor.line + 1, str(error))
                entry, explained = None, True
            if not line.endswith(b"\n") and entry and entry["seq"] > _anchored(ledger, replica):
                return  # torn just before its line end, so the next write will remove it
            cursor.offset, cursor.line = cursor.offset + len(line), cursor.line + 1
            if entry:
                if entry["prev"] != cursor.head and not explained:
                    cursor.fault(cursor.line, "an entry before this one was removed or replaced")
                cursor.seq, cursor.head, explained = entry["seq"], entry["hash"], False
                yield entry


def entries_of(ledger: Ledger, kind: str) -> list[dict[str, Any]]:
    """The sound entries of one kind, oldest first. Other lines are not parsed."""
    mark, found = f'"kind":"{kind}"'.encode(), []
    for path in sorted(ledger.folder.glob("*.jsonl")):
        with path.open("rb") as file:
            for line in iter(partial(file.readline, MAX_LINE_BYTES), b""):
                if mark in line and line.endswith(b"\n"):
                    with suppress(FormatError):
                        found.append(_sound(line, path.stem, Cursor()))
    return sorted((it for it in found if it["kind"] == kind), key=lambda it: it["time"])


def end_fault(ledger: Ledger, replica: str, cursor: Cursor) -> str | None:
    """Whether a file that has been read to its end has lost its tail."""
    try:
        anchor = ledger.anchor(replica)
    except FormatError as error:
        return f"its anchor, {ledger.anchor_file(replica).name}, is lost: {error}"
    if cursor.seq < anchor.entries <= cursor.line and cursor.faults:
        return None  # the last entries are there, and already reported
    if cursor.seq < anchor.entries:
        return f"truncated: {anchor.entries} entries were written, and it ends at {cursor.seq}"
    if cursor.seq == anchor.entries and cursor.head != anchor.head:
        return "its last entry was replaced"
    return None


def verify(settings: Settings) -> LedgerCheck:
    ledger = Ledger(settings.state)
    replicas = sorted({*ledger.replicas(), *filter(None, [ledger.current()])})
    entries, faults, torn = 0, [], []
    for replica in replicas:
        file, cursor = ledger.file(replica), Cursor()
        entries += sum(1 for _ in read_entries(ledger, replica, cursor))
        if cause := end_fault(ledger, replica, cursor):
            cursor.fault(None, cause)
        elif file.is_file() and file.stat().st_size > cursor.offset:
            torn.append(settings.relative(file))
        path = settings.relative(file)
        faults += [Skip.broken(path, FormatError(cause, line)) for line, cause in cursor.faults]
    return LedgerCheck(not faults, len(replicas), entries, faults, torn)


def _sound(line: bytes, replica: str, cursor: Cursor) -> dict[str, Any]:
    entry = unseal(line)
    check_schema("ledger", entry)
    if entry["replica"] != replica:
        raise FormatError(f"this entry belongs in {entry['replica']}.jsonl")
    if entry["seq"] <= cursor.seq:
        raise FormatError("this entry is repeated or out of order")
    return entry


def _anchored(ledger: Ledger, replica: str) -> int:
    try:
        return ledger.anchor(replica).entries
    except FormatError:
        return 0
