"""`lessonnet hook HOST`: read a host's event, and print our answer in that host's format.

This runs on every prompt, before click is imported. Each event loads only what it needs.
"""

import json
import sys
from pathlib import Path
from typing import Any

from lessonnet.hosts.host import PROMPT, SESSION_END, SESSION_START, Event
from lessonnet.hosts.registry import Registration
from lessonnet.workspace.root import find_root

MAX_INPUT_BYTES = 16 * 1024 * 1024


def answer_event(registration: Registration) -> None:
    """Answer the event on standard input. A failure is only logged, so that the agent goes on."""
    root = None
    try:
        root = find_root(Path.cwd())
        host = registration.load_hook()
        payload = _read_payload()
        event = host.parse_event(payload)
        if event is None:
            return
        root = _root_of(event) or root
        if root is None:
            return
        if context := _respond(event, root, registration.name, host.max_context_characters):
            print(host.format_reply(payload, context), flush=True)
    except Exception as error:  # noqa: BLE001
        from lessonnet.hosts.hook_log import log_failure

        log_failure(root, error)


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


def _respond(event: Event, root: Path, host: str, max_characters: int) -> str:
    """Act on an event, and return the text to add to the agent's context."""
    if event.kind == SESSION_START:
        from lessonnet.hosts.sessions import start_session

        return start_session(root, host)
    if event.kind == SESSION_END:
        from lessonnet.hosts.sessions import end_session

        end_session(root, host, event.session)
        return ""
    return _recall_for(event, root, max_characters)


def _recall_for(event: Event, root: Path, max_characters: int) -> str:
    from lessonnet.recall.location import IndexLocation
    from lessonnet.recall.query import Query, failure_query
    from lessonnet.recall.recall import recall
    from lessonnet.recall.showing import text_for_agent

    if event.kind == PROMPT:
        query = Query(event.prompt)
    else:
        query = failure_query(event.command, event.error, event.tools)
    query = query._replace(cwd=event.cwd, max_characters=max_characters)
    return text_for_agent(recall(IndexLocation(root), query, event.session))
