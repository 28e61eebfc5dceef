"""Claude Code's format for hooks: its payloads, replies and settings. Other hosts use it too."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonnet.hosts.host import (
    PROMPT,
    SESSION_END,
    SESSION_START,
    TOOL_CALL,
    TOOL_FAILURE,
    TOOL_RESULT,
    Event,
    UserWiring,
)
from lessonnet.matching.triggers.kind import Edit

if TYPE_CHECKING:
    from lessonnet.hosts.hook_settings import HookSettingsFile
    from lessonnet.hosts.results import Diagnosis, Installation

_SHELL = "Bash"
_NOT_A_PROMPT = "<task-notification>"
"""Claude Code tells of the end of a background task through the event for prompts."""
_GPTME_TOOL_NAMES = {"Bash": "shell", "Edit": "patch", "apply_patch": "patch", "Write": "save"}


class UserFolder:
    """Where a host keeps a user's settings: in `variable` if that is set, or else in `default`."""

    def __init__(self, variable: str, default: str) -> None:
        self._variable = variable
        self._default = default

    def path(self) -> Path:
        return Path(os.environ.get(self._variable) or self._default).expanduser().absolute()


class ClaudeFormatHost:
    """A `HookHost` that speaks this format.

    `settings_file` is a path from the workspace's root. `hooks` has the events to be called for,
    each with the tools that it is limited to. `install_note` says what the user must do next.
    `program` is the host's command. `user_folder` holds a settings file of the same name, and the
    user's `skills`.
    """

    max_context_characters = 10_000  # Claude Code cuts a longer text to a preview

    def __init__(
        self,
        name: str,
        program: str,
        user_folder: UserFolder,
        settings_file: str,
        hooks: Mapping[str, str | None],
        install_note: str,
    ) -> None:
        self.name = name
        self.program = program
        self.user_folder = user_folder
        self.settings_file = settings_file
        self.hooks = hooks
        self.install_note = install_note

    def parse_event(self, payload: Mapping[str, Any]) -> Event | None:
        match payload["hook_event_name"]:
            case "SessionStart":
                return _event(SESSION_START, payload)
            case "SessionEnd":
                return _event(SESSION_END, payload)
            case "UserPromptSubmit" if not payload["prompt"].startswith(_NOT_A_PROMPT):
                return _event(PROMPT, payload)._replace(prompt=payload["prompt"])
            case "PreToolUse":
                return _with_files(_tool_event(TOOL_CALL, payload), payload)
            case "PostToolUseFailure" if not payload.get("is_interrupt"):
                return _tool_event(TOOL_FAILURE, payload, payload.get("error"))
            case "PostToolUse" if self.has_failed(payload):
                return _tool_event(TOOL_FAILURE, payload, payload.get("tool_response"))
            case "PostToolUse" if payload.get("tool_name") == _SHELL:
                return _tool_event(TOOL_RESULT, payload, payload.get("tool_response"))
        return None

    def has_failed(self, payload: Mapping[str, Any]) -> bool:
        """Tell whether the call that a `PostToolUse` payload is about has failed."""
        response = payload.get("tool_response")
        return isinstance(response, dict) and bool(response.get("exit_code"))

    def format_reply(self, payload: Mapping[str, Any], context: str, notice: str) -> str:
        output = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
        return _reply(output if context else {}, notice)

    def format_refusal(self, payload: Mapping[str, Any], reason: str, notice: str) -> str:
        output = {
            "hookEventName": payload["hook_event_name"],
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return _reply(output, notice)

    def install(self, root: Path) -> "Installation":
        return self._settings(root).install()

    def uninstall(self, root: Path) -> "Installation":
        return self._settings(root).uninstall()

    def diagnose(self, root: Path) -> "Diagnosis":
        return self._settings(root).diagnose()

    def is_present(self) -> bool:
        """Look for its folder too, since an editor's extension puts no program on the PATH."""
        import shutil

        return bool(shutil.which(self.program)) or self.user_folder.path().is_dir()

    def user_wiring(self) -> list[UserWiring]:
        from lessonnet.hosts.hook_settings import HookSettingsFile
        from lessonnet.hosts.skill_file import SkillFile

        folder = self.user_folder.path()
        file = Path(self.settings_file).name
        hooks = HookSettingsFile(
            folder, file, self.name, self.hooks, self.install_note, for_user=True
        )
        return [hooks, SkillFile(folder / "skills", self.name)]

    def _settings(self, root: Path) -> "HookSettingsFile":
        from lessonnet.hosts.hook_settings import HookSettingsFile

        return HookSettingsFile(root, self.settings_file, self.name, self.hooks, self.install_note)


def _reply(output: Mapping[str, str], notice: str) -> str:
    parts = {"hookSpecificOutput": output, "systemMessage": notice}
    return json.dumps({key: value for key, value in parts.items() if value})


def _event(kind: str, payload: Mapping[str, Any]) -> Event:
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    return Event(
        kind=kind,
        session=str(payload.get("session_id") or ""),
        cwd=Path(payload.get("cwd") or ".").resolve(),
        project=Path(project).resolve() if project else None,
        subagent=str(payload.get("agent_id") or ""),
    )


def _tool_event(kind: str, payload: Mapping[str, Any], output: object = None) -> Event:
    tool = payload.get("tool_name") or ""
    return _event(kind, payload)._replace(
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


def _with_files(event: Event, payload: Mapping[str, Any]) -> Event:
    """Add what a call will read and edit. Only a shell's `command` is one that will be run."""
    tool = payload.get("tool_name")
    if tool == _SHELL and "*** Begin Patch" not in event.command:
        return event
    from lessonnet.hosts.edits import edits_in_patch, folder_of_lone_patch, whole_file_edit

    if tool in (_SHELL, "apply_patch"):
        event = event._replace(edits=list(edits_in_patch(event.command)))
        # Codex asks about a command that only applies a patch, and then about the patch. Both must
        # be the same call to us, or one lesson would stop it twice.
        folder = folder_of_lone_patch(event.command) if tool == _SHELL else "."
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
