"""The hook for Claude Code and Codex, which share a format. It runs before click is imported."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from lessonnet.hosts import events
from lessonnet.recall.choice import Query
from lessonnet.recall.recall import recall
from lessonnet.recall.store import Store
from lessonnet.workspace.root import find_root

MAX_INPUT_BYTES = 16 * 1024 * 1024
MAX_CONTEXT_CHARACTERS = 10_000
"""Claude Code cuts a longer text to a preview."""
_TRANSCRIPT_TAIL = 256 * 1024
_GPTME_NAMES = {"Bash": "shell", "Edit": "patch", "apply_patch": "patch", "Write": "save"}


def main(host: str) -> None:
    """Always ends with exit code 0, since any other would stop or alarm the agent."""
    root = None
    try:
        root = find_root(Path.cwd())
        data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
        if len(data) > MAX_INPUT_BYTES:
            raise ValueError(f"the input is over {MAX_INPUT_BYTES // 1024**2} MiB")
        event = json.loads(data)
        cwd = Path(event.get("cwd") or ".").resolve()
        root = (
            find_root(Path(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)) or find_root(cwd) or root
        )
        if root and (context := _answer(event, host, root, cwd)):
            output = {"hookEventName": event["hook_event_name"], "additionalContext": context}
            print(json.dumps({"hookSpecificOutput": output}), flush=True)
    except Exception as error:  # noqa: BLE001
        events.log_failure(root, error)


def _answer(event: dict[str, Any], host: str, root: Path, cwd: Path) -> str:
    session = str(event.get("session_id") or "")
    match event["hook_event_name"]:
        case "SessionStart":
            return events.run_started(root, host)
        case "SessionEnd":
            events.run_ended(root, host, session)
            return ""
        case "UserPromptSubmit":
            query = Query(event["prompt"])
        case "PostToolUseFailure" if not event.get("is_interrupt"):
            query = _about_failure(event, event.get("error"))
        case "PostToolUse" if _has_failed(event):
            query = _about_failure(event, event.get("tool_response"))
        case _:
            return ""
    query = query._replace(cwd=cwd, most_characters=MAX_CONTEXT_CHARACTERS)
    return recall(Store(root), query, session).text


def _about_failure(event: dict[str, Any], error: object) -> Query:
    given, tool = event.get("tool_input"), event.get("tool_name") or ""
    command = given.get("command", "") if isinstance(given, dict) else given
    return Query.of_failure(_text(command), _text(error), (tool, _GPTME_NAMES.get(tool, tool)))


def _text(value: object) -> str:
    parts = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    )
    return (
        " ".join(map(_text, parts))
        if parts is not None
        else value
        if isinstance(value, str)
        else ""
    )


def _has_failed(event: dict[str, Any]) -> bool:
    """Codex has one event for every command, and leaves the exit code to its transcript."""
    response = event.get("tool_response")
    if isinstance(response, dict):
        return bool(response.get("exit_code"))
    if not (path := event.get("transcript_path")) or not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
        lines = file.read().split(b"\n")[:-1]
    call = str(event.get("tool_use_id")).encode()
    for line in reversed(lines):
        if call in line and b'"exit_code"' in line and line.startswith(b"{"):
            return bool(json.loads(line)["payload"].get("item", {}).get("exit_code"))
    return False
