"""The reader of Claude Code's transcripts: JSON Lines, where a later row answers a tool call."""

from collections.abc import Iterator
from typing import Any

from lessonnet.learn.readers.events import TranscriptEvent, tool_call_event
from lessonnet.learn.readers.reader import Clue
from lessonnet.learn.streams import JsonFile, objects_in, text_of, value_at

NAME = "Claude Code"

MAX_OPEN_CALLS = 100

_OpenCalls = dict[str, dict[str, Any]]
"""The tool calls that have no result yet, by id, the oldest first."""


def recognises(clue: Clue) -> bool:
    return clue.row.get("type") in ("user", "assistant") and "message" in clue.row


def events(file: JsonFile) -> Iterator[TranscriptEvent]:
    """Yield the events of a session, or of one of its subagents."""
    open_calls: _OpenCalls = {}
    for line, row in file.rows():
        content = value_at(row, "message", "content")
        if row.get("type") == "assistant":
            _remember_calls(content, open_calls)
            yield TranscriptEvent(line, "agent")
        elif row.get("type") == "user" and not _is_injected(row):
            yield from _tool_results(line, content, open_calls)
            text = text_of(content)
            # In a side chain, the "user" is the agent that started the subagent.
            if text and not row.get("isSidechain"):
                yield TranscriptEvent(line, "user", text)


def _is_injected(row: dict[str, Any]) -> bool:
    return bool(row.get("isMeta") or row.get("isCompactSummary"))


def _remember_calls(content: Any, open_calls: _OpenCalls) -> None:
    """Add a message's tool calls, and forget the oldest, so that unanswered ones do not pile up."""
    for block in objects_in(content):
        if block.get("type") == "tool_use":
            open_calls[str(block.get("id"))] = block
    for call_id in list(open_calls)[:-MAX_OPEN_CALLS]:
        del open_calls[call_id]


def _tool_results(line: int, content: Any, open_calls: _OpenCalls) -> Iterator[TranscriptEvent]:
    """Close the calls that a message answers, and yield their events."""
    for block in objects_in(content):
        call = open_calls.pop(str(block.get("tool_use_id")), None)
        if call is None:
            continue
        event = tool_call_event(
            line,
            tool=call.get("name"),
            arguments=call.get("input"),
            output=text_of(block.get("content")),
            failed=bool(block.get("is_error")),
        )
        if event:
            yield event
