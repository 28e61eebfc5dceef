"""Four hosts' transcripts, as one stream of events. What a host injected is left out."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lessonnet.learn.streams import items, objects, part, text_of

MAX_OUTPUT_CHARACTERS = 8000
MAX_OPEN_CALLS = 100

_GPTME_RAN = re.compile(r"Ran (?:allowlisted )?command:\s*(?:```\w*\n(.*?)\n```|`([^\n]*)`)", re.S)
_GPTME_EDITED = re.compile(r"(?:Saved to|Appended to|Patch successfully applied to) `?([^\s`]+)")
_EXIT_CODE = re.compile(
    r"""(?i)\b(?:exit(?:ed with)?[ _]code|return ?code)["'>:= ]{1,4}(-?\d{1,3})"""
)
_LOOKS_FAILED = re.compile(
    r"(?m)^(?:Traceback \(most|(?:[\w-]{1,30}: )?(?:fatal|error|ERROR|Error)\b|[\w.]{1,80}Error:"
    r"|npm (?:ERR!|error)|make: \*\*\*| ! \[rejected)"
    r"|: (?:(?:command )?not found|No such file or directory|Permission denied)"
)
_EDITING = re.compile(r"(?i)edit|write|patch|save|replace|create_file")

Rows = Iterable[tuple[int, dict[str, Any]]]


@dataclass(frozen=True, slots=True)
class Event:
    line: int
    kind: Literal["user", "agent", "ran", "edited"]
    text: str = ""
    """What was said, the command, or the file."""
    output: str = ""
    failed: bool = False


def reader_for(row: dict[str, Any]) -> Callable[[Rows], Iterator[Event]] | None:
    if isinstance(row.get("payload"), dict) and "type" in row:
        return codex
    if row.get("type") in ("user", "assistant") and "message" in row:
        return claude_code
    return gptme if "role" in row and "content" in row else None


def gptme(rows: Rows) -> Iterator[Event]:
    asked: list[str] = []
    for line, row in rows:
        text, role = text_of(row.get("content")), row.get("role")
        if role == "user" and not row.get("hide"):
            yield Event(line, "user", text)
        elif role == "assistant":
            asked = re.findall(r"(?ms)^```(?:shell|bash|sh)\n(.{1,4000}?)\n```", text[:100_000])
            yield Event(line, "agent")
        elif role != "system" or row.get("hide"):
            continue
        elif edited := _GPTME_EDITED.match(text):
            yield Event(line, "edited", edited[1])
        elif (ran := _GPTME_RAN.match(text)) or (asked and "Return code: " in text):
            command = asked.pop(0) if asked else ""
            failed = bool(re.search(r"(?m)^Return code: -?[1-9]", text))
            output = text[ran.end() if ran else 0 :].replace("\n`", "\n").replace("`\n", "\n")
            yield _ran(line, (ran[1] or ran[2] or "") if ran else command, output, failed)


def claude_code(rows: Rows) -> Iterator[Event]:
    calls: dict[str, dict[str, Any]] = {}
    for line, row in rows:
        content = part(row, "message", "content")
        if row.get("type") == "assistant":
            calls |= {
                str(it.get("id")): it for it in objects(content) if it.get("type") == "tool_use"
            }
            calls = dict(list(calls.items())[-MAX_OPEN_CALLS:])
            yield Event(line, "agent")
        elif row.get("type") == "user" and not (row.get("isMeta") or row.get("isCompactSummary")):
            for block in objects(content):
                if call := calls.pop(str(block.get("tool_use_id")), None):
                    output, failed = text_of(block.get("content")), bool(block.get("is_error"))
                    yield from _called(line, call.get("name"), call.get("input"), output, failed)
            if (text := text_of(content)) and not row.get("isSidechain"):
                yield Event(line, "user", text)


def codex(rows: Rows) -> Iterator[Event]:
    for line, row in rows:
        if row.get("type") != "event_msg":
            continue
        item: Any = (
            part(row, "payload", "item")
            if part(row, "payload", "type") == "item_completed"
            else row.get("payload")
        )
        match part(item, "type"):
            case "UserMessage" | "user_message":
                yield Event(line, "user", text_of(item.get("content") or item.get("message")))
            case "AgentMessage" | "agent_message":
                yield Event(line, "agent")
            case "FileChange" | "patch_apply_end":
                changes = item.get("changes")
                yield Event(
                    line, "edited", next(iter(changes), "") if isinstance(changes, dict) else ""
                )
            case "CommandExecution" | "exec_command_end" if item.get("exit_code") is not None:
                output = text_of(item.get("aggregated_output") or item.get("stderr"))
                yield _ran(line, _command(item.get("command")), output, item["exit_code"] != 0)


def atif(path: Path) -> Iterator[Event]:
    """It has no field for an exit code, so failure is read from the output."""
    for number, step in enumerate(items(path, "steps"), start=1):
        if step.get("is_copied_context"):
            continue
        if step.get("source") == "user":
            yield Event(number, "user", text_of(step.get("message")))
        elif step.get("source") == "agent":
            yield Event(number, "agent")
        calls, results = (
            objects(step.get("tool_calls")),
            objects(part(step, "observation", "results")),
        )
        by_id = {str(it["source_call_id"]): it for it in results if it.get("source_call_id")}
        for at, call in enumerate(calls):
            in_order = results[at] if not by_id and len(results) == len(calls) else None
            if result := by_id.get(str(call.get("tool_call_id")), in_order):
                output = text_of(result.get("content"))
                stated = _EXIT_CODE.findall(f"{output} {result.get('extra')}")
                failed = int(stated[-1]) != 0 if stated else bool(_LOOKS_FAILED.search(output))
                yield from _called(
                    number, call.get("function_name"), call.get("arguments"), output, failed
                )


def _called(line: int, tool: Any, given: Any, output: str, failed: bool) -> Iterator[Event]:
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if _EDITING.search(str(tool)):
        if not failed:
            yield Event(line, "edited", text_of(part(given, "file_path") or part(given, "path")))
    elif command := _command(
        part(given, "command") or part(given, "cmd") or part(given, "keystrokes")
    ):
        yield _ran(line, command, output, failed)


def _command(value: Any) -> str:
    if not isinstance(value, list):
        return text_of(value)
    parts = [it for it in value if isinstance(it, str)]
    return parts[2] if len(parts) == 3 and parts[1] in ("-c", "-lc") else " ".join(parts)


def _ran(line: int, command: str, output: str, failed: bool) -> Event:
    if len(output) > MAX_OUTPUT_CHARACTERS:
        output = f"{output[: MAX_OUTPUT_CHARACTERS // 2]}\n{output[-MAX_OUTPUT_CHARACTERS // 2 :]}"
    return Event(line, "ran", command.strip(), output if failed else "", failed)
