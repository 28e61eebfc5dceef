"""Reading the fields of a payload in Claude Code's format, which differ from tool to tool."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lessonnet.hosts.host import Event
from lessonnet.matching.triggers.kind import Edit

SHELL = "Bash"
_GPTME_TOOL_NAMES = {"Bash": "shell", "Edit": "patch", "apply_patch": "patch", "Write": "save"}


def session_event(kind: str, payload: Mapping[str, Any]) -> Event:
    """Return an event with what every payload has: its session and its folders."""
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    return Event(
        kind=kind,
        session=str(payload.get("session_id") or ""),
        cwd=Path(payload.get("cwd") or ".").resolve(),
        project=Path(project).resolve() if project else None,
        subagent=str(payload.get("agent_id") or ""),
    )


def tool_event(kind: str, payload: Mapping[str, Any], output: object = None) -> Event:
    """Return an event with a tool's name, its command and what it printed."""
    tool = payload.get("tool_name") or ""
    return session_event(kind, payload)._replace(
        tools=(tool, _GPTME_TOOL_NAMES.get(tool, tool)),
        command=_command_in(payload.get("tool_input")),
        output=_printed_in(output),
    )


def _printed_in(response: object) -> str:
    """Return a tool's output, less what the host adds to a command's, like "No matches found"."""
    if isinstance(response, dict) and "stdout" in response:
        return _text_in([response["stdout"], response.get("stderr")])
    return _text_in(response)


def _command_in(tool_input: object) -> str:
    command = tool_input.get("command") if isinstance(tool_input, dict) else tool_input
    if isinstance(command, list):  # a program and its arguments
        import shlex

        return shlex.join(map(str, command))
    return _text_in(command)


def with_files(event: Event, payload: Mapping[str, Any]) -> Event:
    """Add what a call will read and edit. Only a shell's `command` is one that will be run."""
    tool = payload.get("tool_name")
    if tool == SHELL and "*** Begin Patch" not in event.command:
        return event
    from lessonnet.hosts.edits import edits_in_patch, folder_of_lone_patch, whole_file_edit

    if tool in (SHELL, "apply_patch"):
        event = event._replace(edits=list(edits_in_patch(event.command)))
        # Codex asks about a command that only applies a patch, and then about the patch. Both must
        # be the same call to us, or one lesson would stop it twice.
        folder = folder_of_lone_patch(event.command) if tool == SHELL else "."
        return event._replace(command="", cwd=(event.cwd / folder).resolve()) if folder else event
    match tool, payload.get("tool_input"):
        case "Read", {"file_path": str(path)}:
            return event._replace(reads=[path])
        case "Write", {"file_path": str(path), "content": str(content)}:
            edits = [whole_file_edit(path, content, event.cwd)]
        case "Edit", {"file_path": str(path)}:
            edits = [_replacing(path, [payload["tool_input"]])]
        case "MultiEdit", {"file_path": str(path), "edits": list(replacements)}:
            edits = [_replacing(path, replacements)]
        case "NotebookEdit", {"notebook_path": str(path), "new_source": str(source)}:
            edits = [Edit(path, source)]
        case _:
            edits = []
    return event._replace(edits=edits, command="")


def _replacing(path: str, replacements: list[Mapping[str, Any]]) -> Edit:
    return Edit(
        path,
        added=_text_in([replacement.get("new_string") for replacement in replacements]),
        removed=_text_in([replacement.get("old_string") for replacement in replacements]),
    )


def _text_in(value: object) -> str:
    """Join all the text in a JSON value, since each tool gives its result a shape of its own."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return _text_in(list(value.values()))
    if isinstance(value, list):
        return "\n".join(_text_in(item) for item in value)
    return ""
