"""Appending to the ledger, at a cost that does not depend on its length.

A ledger file, a *replica*, has one writer for its whole life. If this machine cannot show that it
wrote the file's last entry, as after a clone, a copy or a restore, it starts a new file. So no
file ever has two histories, and the counts of different files can be added.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from lessonnet.errors import FormatError
from lessonnet.files import fingerprint, locked, read_bounded, write_atomically
from lessonnet.protocol.chain import LEDGER_VERSION, MAX_LINE_BYTES, NO_HASH, seal, unseal

REPLICA = re.compile(r"[0-9a-f]{16}")


class Anchor(NamedTuple):
    """`<replica>.head`: where the file ended at its last write. It shows up a lost tail."""

    entries: int = 0
    head: str = NO_HASH
    size: int = 0
    writer: str = ""


class Ledger:
    def __init__(self, state: Path) -> None:
        self.folder = state / "ledger"
        self.local = state / "local"
        self._mark = self.local / "replica"

    def file(self, replica: str) -> Path:
        return self.folder / f"{replica}.jsonl"

    def anchor_file(self, replica: str) -> Path:
        return self.folder / f"{replica}.head"

    def replicas(self) -> list[str]:
        files = (*self.folder.glob("*.jsonl"), *self.folder.glob("*.head"))
        return sorted({file.stem for file in files if not file.name.startswith(".")})

    def current(self) -> str | None:
        """The replica that this machine wrote last."""
        with suppress(FormatError):
            name = read_bounded(self._mark, 16).decode(errors="replace")
            return name if REPLICA.fullmatch(name) else None
        return None

    def anchor(self, replica: str) -> Anchor:
        try:
            stored = json.loads(read_bounded(self.anchor_file(replica), 1024))
            entries, head, size, writer = (stored[name] for name in Anchor._fields)
            return Anchor(int(entries), str(head), int(size), str(writer))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise FormatError("not a ledger's anchor") from None

    def append(self, events: Sequence[Mapping[str, object]]) -> None:
        """When this returns, the events are on disk."""
        if not events:
            return
        time = datetime.now(UTC).isoformat(timespec="seconds")
        with locked(self.local / "ledger.lock"):
            replica, (entries, head, size, _) = self._resume() or self._begin()
            with self.file(replica).open("ab") as file:
                file.truncate(size)  # drops a line that a crash tore
                for event in events:
                    entries += 1
                    line, head = seal({"time": time, **event}, replica, entries, head)
                    size += file.write(line)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # to fail now would have the caller enter them again
                self._mark.touch()
                self._write_anchor(replica, Anchor(entries, head, size, fingerprint(self._mark)))

    def abandon(self) -> None:
        """Have the next event start a new replica."""
        self._mark.unlink(missing_ok=True)

    def _resume(self) -> tuple[str, Anchor] | None:
        if (replica := self.current()) is None:
            return None
        with suppress(FormatError, FileNotFoundError):
            anchor = self.anchor(replica)
            if anchor.writer == fingerprint(self._mark):
                return replica, self._true_end(replica, anchor)
        return None

    def _true_end(self, replica: str, anchor: Anchor) -> Anchor:
        """The anchor, moved past any whole entries that a crash left beyond it."""
        entries, head, size, writer = anchor
        ending = f'{head}"}}\n'.encode() if entries else b""
        with self.file(replica).open("rb") as file:
            file.seek(max(0, size - len(ending)))
            if file.read(len(ending)) != ending:
                raise FormatError("the file does not end as it was left")
            while (line := file.readline(MAX_LINE_BYTES)).endswith(b"\n"):
                if (entry := unseal(line)).get("prev") != head:
                    raise FormatError("the chain is broken")
                entries, head, size = entries + 1, entry["hash"], size + len(line)
        return Anchor(entries, head, size, writer)

    def _begin(self) -> tuple[str, Anchor]:
        replica = os.urandom(8).hex()
        self._write_anchor(replica, Anchor())
        write_atomically(self._mark, replica)
        return replica, Anchor()

    def _write_anchor(self, replica: str, anchor: Anchor) -> None:
        stored = {"version": LEDGER_VERSION, **anchor._asdict()}
        write_atomically(self.anchor_file(replica), json.dumps(stored) + "\n")
