"""What each run was shown or denied, kept until its result is known.

The ledger has the same facts, but finding one run there would mean reading all of it.
"""

import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from lessonnet.files import locked
from lessonnet.protocol.digests import sha256_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.root import STATE, local_folder

RUNS = "runs"


class Run:
    def __init__(self, root: Path, session: str) -> None:
        self.id = sha256_of(session.encode(errors="replace"))[:24]
        """A session's own name may be a path or a prompt, so it is stored nowhere."""
        self.ledger = Ledger(root / STATE)
        self.file = local_folder(root) / RUNS / f"{self.id}.jsonl"

    def lock(self) -> AbstractContextManager[None]:
        return locked(self.file.parent.with_suffix(".lock"))

    def events(self) -> list[dict[str, Any]]:
        events = []
        for line in self.file.read_bytes().splitlines() if self.file.exists() else ():
            with suppress(ValueError, RecursionError):  # torn by a crash
                events.append(json.loads(line))
        return [event for event in events if isinstance(event, dict)]

    def note(self, event: Mapping[str, object], durably: bool = False) -> None:
        self.file.parent.mkdir(exist_ok=True)
        with self.file.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(event)}")
            if durably:
                file.flush()
                os.fsync(file.fileno())

    def withholds(self, agent: str | None, revision: str, share: float) -> bool:
        """A fair draw, which comes out the same however often it is asked for.

        Each agent has its own, since a fleet may name its runs after the tasks that it shares.
        """
        return int(sha256_of(f"{agent} {self.id} {revision}".encode())[:12], 16) < share * 16**12
