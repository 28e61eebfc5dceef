"""`lessonnet hook HOST`: read a host's event, and print our answer in that host's format.

This runs before every tool call, and before click is imported. Each event loads only what it needs.
"""

import _thread  # `threading` would take a twentieth of the hook's time to import
import json
import os
import sys
from pathlib import Path
from typing import Any

from lessonnet.hosts.answers import answer
from lessonnet.hosts.host import Event
from lessonnet.hosts.registry import Registration
from lessonnet.workspace.root import find_root

MAX_INPUT_BYTES = 16 * 1024 * 1024
DEADLINE_SECONDS = 8
"""A hook that takes longer ends with no answer, so that the agent goes on."""


class Hook:
    """One call of the hook."""

    def __init__(self, registration: Registration) -> None:
        self._registration = registration
        self._root: Path | None = None
        self._running = _thread.allocate_lock()

    def run(self) -> None:
        """Answer the event on standard input. A failure is only logged, and the agent goes on."""
        with self._running:
            try:
                _thread.start_new_thread(self._exit_at_deadline, ())
                self._answer()
            except Exception as error:  # noqa: BLE001
                self._log(error)

    def _answer(self) -> None:
        self._root = find_root(Path.cwd())
        host = self._registration.load_hook()
        payload = _read_payload()
        event = host.parse_event(payload)
        if event is None:
            return
        self._root = _root_of(event) or self._root
        if self._root is None:
            return
        reply = answer(event, self._root, self._registration.name, host.max_context_characters)
        if reply.refuses:
            print(host.format_refusal(payload, reply.text), flush=True)
        elif reply.text:
            print(host.format_reply(payload, reply.text), flush=True)

    def _exit_at_deadline(self) -> None:
        if not self._running.acquire(timeout=DEADLINE_SECONDS):
            self._log(TimeoutError(f"skipped an event, which took over {DEADLINE_SECONDS} seconds"))
            os._exit(0)

    def _log(self, error: Exception) -> None:
        from lessonnet.hosts.hook_log import log_failure

        log_failure(self._root, error)


def _read_payload() -> Any:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise ValueError(f"the input is over {MAX_INPUT_BYTES // 1024**2} MiB")
    return json.loads(data)


def _root_of(event: Event) -> Path | None:
    """Return the workspace in which the session began, or else the one in which it is now."""
    if event.project and (root := find_root(event.project)):
        return root
    return find_root(event.cwd)
