"""The reader of Codex's rollouts: JSON Lines, where each row wraps a typed payload."""

from collections.abc import Iterator
from typing import Any

from lessonnet.learn.readers.events import TranscriptEvent, command_event, command_text
from lessonnet.learn.readers.reader import Clue
from lessonnet.learn.streams import JsonFile, text_of, value_at

NAME = "Codex"


def recognises(clue: Clue) -> bool:
    return "type" in clue.row and isinstance(clue.row.get("payload"), dict)


def events(file: JsonFile) -> Iterator[TranscriptEvent]:
    """Yield the events of a rollout.

    Codex writes an item in one of two ways: as the payload itself, with a type in snake_case, or
    inside an `item_completed` payload, with a type in CamelCase.
    """
    for line, row in file.rows():
        if row.get("type") != "event_msg":
            continue
        item: Any = row.get("payload")
        if value_at(item, "type") == "item_completed":
            item = item.get("item")

        match value_at(item, "type"):
            case "UserMessage" | "user_message":
                yield TranscriptEvent(
                    line, "user", text_of(item.get("content") or item.get("message"))
                )
            case "AgentMessage" | "agent_message":
                yield TranscriptEvent(line, "agent")
            case "FileChange" | "patch_apply_end":
                yield TranscriptEvent(line, "edited", _first_path(item.get("changes")))
            case "CommandExecution" | "exec_command_end" if item.get("exit_code") is not None:
                command = command_text(item.get("command"))
                output = text_of(item.get("aggregated_output") or item.get("stderr"))
                yield command_event(line, command, output, failed=item["exit_code"] != 0)


def _first_path(changes: Any) -> str:
    return next(iter(changes), "") if isinstance(changes, dict) else ""
