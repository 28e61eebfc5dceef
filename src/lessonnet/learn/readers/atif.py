"""The reader of the Agent Trajectory Interchange Format: one JSON document, a list of steps."""

import re
from collections.abc import Iterator
from typing import Any

from lessonnet.learn.readers.events import TranscriptEvent, tool_call_event
from lessonnet.learn.readers.reader import Clue
from lessonnet.learn.streams import JsonFile, objects_in, text_of, value_at

NAME = "ATIF"

_EXIT_CODE = re.compile(
    r"""(?i)\b(?:exit(?:ed with)?[ _]code|return ?code)["'>:= ]{1,4}(-?\d{1,3})"""
)
_LOOKS_FAILED = re.compile(
    r"(?m)^(?:Traceback \(most|(?:[\w-]{1,30}: )?(?:fatal|error|ERROR|Error)\b|[\w.]{1,80}Error:"
    r"|npm (?:ERR!|error)|make: \*\*\*| ! \[rejected)"
    r"|: (?:(?:command )?not found|No such file or directory|Permission denied)"
)


def recognises(clue: Clue) -> bool:
    return clue.key == "steps"


def events(file: JsonFile) -> Iterator[TranscriptEvent]:
    """Yield the events of a trajectory, leaving out the steps that it copied from another."""
    for number, step in enumerate(file.objects_under("steps"), start=1):
        if step.get("is_copied_context"):
            continue
        if step.get("source") == "user":
            yield TranscriptEvent(number, "user", text_of(step.get("message")))
        elif step.get("source") == "agent":
            yield TranscriptEvent(number, "agent")

        for call, result in _calls_with_results(step):
            output = text_of(result.get("content"))
            event = tool_call_event(
                number,
                tool=call.get("function_name"),
                arguments=call.get("arguments"),
                output=output,
                failed=_has_failed(output, result.get("extra")),
            )
            if event:
                yield event


def _calls_with_results(step: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Pair a step's tool calls with their results: by id, or in order if no result has an id."""
    calls = objects_in(step.get("tool_calls"))
    results = objects_in(value_at(step, "observation", "results"))
    by_call_id = {
        str(result["source_call_id"]): result for result in results if result.get("source_call_id")
    }
    if by_call_id:
        for call in calls:
            if result := by_call_id.get(str(call.get("tool_call_id"))):
                yield call, result
    elif len(calls) == len(results):
        for call, result in zip(calls, results, strict=True):
            if result:
                yield call, result


def _has_failed(output: str, extra: Any) -> bool:
    """Tell from its output whether a call failed, since ATIF has no field for an exit code."""
    exit_codes = _EXIT_CODE.findall(f"{output} {extra}")
    if exit_codes:
        return int(exit_codes[-1]) != 0
    return bool(_LOOKS_FAILED.search(output))
