"""Appending to the ledger, at a cost that does not depend on its length.

A ledger file, a *replica*, has one writer for its whole life. If this machine cannot show that it
wrote the file's last entry, as after a clone, a copy or a restore, it starts a new file. So no
file ever has two histories, and the counts of different files can be added.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from lessonnet.errors import FormatError
from lessonnet.files import fingerprint, locked, read_bounded, write_atomically
from lessonnet.protocol.chain import LEDGER_VERSION, MAX_LINE_BYTES, NO_HASH, seal, unseal

REPLICA_CHARACTERS = 16
MAX_ANCHOR_BYTES = 1024

_HEX_DIGITS = frozenset("0123456789abcdef")


class Anchor(NamedTuple):
    """Where a replica ended at its last write. It is kept beside it, and shows up a lost tail."""

    entries: int = 0
    head: str = NO_HASH
    """The hash of the last entry."""
    size: int = 0
    """The file's length in bytes."""
    writer: str = ""
    """The fingerprint of the writer's marker file, which a copy of that file does not share."""


class Ledger:
    """A workspace's ledger files, and the one of them that this machine appends to."""

    def __init__(self, state: Path) -> None:
        self.folder = state / "ledger"
        self.local = state / "local"
        self._marker = self.local / "replica"  # names the replica that this machine writes

    def file(self, replica: str) -> Path:
        return self.folder / f"{replica}.jsonl"

    def anchor_file(self, replica: str) -> Path:
        return self.folder / f"{replica}.head"

    def replicas(self) -> list[str]:
        """Return the name of every replica that has a file or an anchor."""
        files = [*self.folder.glob("*.jsonl"), *self.folder.glob("*.head")]
        return sorted({file.stem for file in files if not file.name.startswith(".")})

    def current(self) -> str | None:
        """Return the replica that this machine wrote last."""
        try:
            name = read_bounded(self._marker, REPLICA_CHARACTERS).decode(errors="replace")
        except FormatError:
            return None
        is_a_name = len(name) == REPLICA_CHARACTERS and set(name) <= _HEX_DIGITS
        return name if is_a_name else None

    def anchor(self, replica: str) -> Anchor:
        """Read a replica's anchor, raising FormatError if it is missing or damaged."""
        try:
            stored = json.loads(read_bounded(self.anchor_file(replica), MAX_ANCHOR_BYTES))
            return Anchor(
                entries=int(stored["entries"]),
                head=str(stored["head"]),
                size=int(stored["size"]),
                writer=str(stored["writer"]),
            )
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise FormatError("not a ledger's anchor") from None

    def append(self, events: Sequence[Mapping[str, object]]) -> None:
        """Add events to this machine's replica. When this returns, they are on disk."""
        if not events:
            return
        time = datetime.now(UTC).isoformat(timespec="seconds")
        timed_events = [{"time": time, **event} for event in events]
        with locked(self.local / "ledger.lock"):
            replica, end = self._resume_replica() or self._begin_replica()
            end = self._write_entries(replica, end, timed_events)
            with suppress(OSError):  # to fail now would have the caller enter them again
                self._marker.touch()
                self._write_anchor(replica, end._replace(writer=fingerprint(self._marker)))

    def abandon(self) -> None:
        """Have the next event start a new replica."""
        self._marker.unlink(missing_ok=True)

    def _resume_replica(self) -> tuple[str, Anchor] | None:
        """Return the current replica and its end, if this machine can show that it wrote that."""
        replica = self.current()
        if replica is None:
            return None
        with suppress(FormatError, FileNotFoundError):
            anchor = self.anchor(replica)
            if anchor.writer == fingerprint(self._marker):
                return replica, self._true_end(replica, anchor)
        return None

    def _begin_replica(self) -> tuple[str, Anchor]:
        """Start an empty replica, and return it and its end."""
        replica = os.urandom(REPLICA_CHARACTERS // 2).hex()
        self._write_anchor(replica, Anchor())
        write_atomically(self._marker, replica)
        return replica, Anchor()

    def _true_end(self, replica: str, anchor: Anchor) -> Anchor:
        """Return the anchor, moved past any whole entries that a crash left beyond it."""
        # An entry's line ends with its hash.
        ending = f'{anchor.head}"}}\n'.encode() if anchor.entries else b""
        end = anchor
        with self.file(replica).open("rb") as file:
            file.seek(max(0, anchor.size - len(ending)))
            if file.read(len(ending)) != ending:
                raise FormatError("the file does not end as it was left")
            while (line := file.readline(MAX_LINE_BYTES)).endswith(b"\n"):
                entry = unseal(line)
                if entry.get("prev") != end.head:
                    raise FormatError("the chain is broken")
                end = _moved_past(end, line, entry["hash"])
        return end

    def _write_entries(
        self, replica: str, end: Anchor, events: Sequence[Mapping[str, object]]
    ) -> Anchor:
        """Chain events onto a replica at `end`, flush them to disk, and return the new end."""
        with self.file(replica).open("ab") as file:
            file.truncate(end.size)  # drops a line that a crash tore
            for event in events:
                line, entry_hash = seal(event, replica, end.entries + 1, end.head)
                file.write(line)
                end = _moved_past(end, line, entry_hash)
            file.flush()
            os.fsync(file.fileno())
        return end

    def _write_anchor(self, replica: str, anchor: Anchor) -> None:
        stored = {"version": LEDGER_VERSION, **anchor._asdict()}
        write_atomically(self.anchor_file(replica), json.dumps(stored) + "\n")


def _moved_past(end: Anchor, line: bytes, entry_hash: str) -> Anchor:
    """Return where a replica ends once it has one more entry."""
    return Anchor(
        entries=end.entries + 1, head=entry_hash, size=end.size + len(line), writer=end.writer
    )
