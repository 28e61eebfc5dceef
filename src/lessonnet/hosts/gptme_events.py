"""Turning gptme's tool calls and messages into events.

Each function is given `base`, an event that has the session and the working directory.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gptme.message import Message
from gptme.tools.base import ToolUse, get_path
from gptme.tools.patch import Patch
from gptme.tools.shell import get_shell, get_shell_command

from lessonnet.hosts.edits import whole_file_edit
from lessonnet.hosts.host import PROMPT, TOOL_CALL, TOOL_FAILURE, TOOL_RESULT, Event
from lessonnet.matching.triggers.kind import Edit

_SHELL_HEADING = re.compile(
    r"(?m)^(?:Ran (?:allowlisted )?command|Command [^:\n]+):(?: `.*`|\n```bash\n(?s:.*?)\n```)$"
)
"""It repeats the command, which is no part of the output."""
_COMMAND_FAILED = re.compile(
    r"\A(?:Command (?:timed out|killed)|Error\b)|\nReturn code: -?\d+\s*\Z"
)
_TOOL_FAILED = re.compile(
    r"(?m)^(?:Return code: -?[1-9]|Error\b|Background shell job #\d+ finished \(exit code -?[1-9])"
)
_OTHER_OUTPUT = ("Background shell job #", "Executed code block")


def call_event(base: Event, call: ToolUse, preview: str) -> Event | None:
    """Return the event for a call that is about to run a command or to edit files."""
    if call.tool == "shell":
        return _shell_event(base, TOOL_CALL, call)
    try:
        edits = _edits(call, preview, base.cwd)
    except ValueError:  # gptme will tell the model what is wrong with its patch
        return None
    return base._replace(kind=TOOL_CALL, edits=edits) if edits else None


def read_event(base: Event, call: ToolUse) -> Event:
    if call.kwargs and call.kwargs.get("path"):
        paths = [call.kwargs["path"]]
    elif call.args:
        paths = [" ".join(call.args)]
    else:
        paths = [line.strip() for line in (call.content or "").splitlines() if line.strip()]
    return base._replace(kind=TOOL_CALL, reads=[str(Path(path).expanduser()) for path in paths])


def command_result_event(base: Event, call: ToolUse, results: Sequence[Message]) -> Event:
    has_failed = any(_COMMAND_FAILED.search(message.content) for message in results)
    event = _shell_event(base, TOOL_FAILURE if has_failed else TOOL_RESULT, call)
    output = "\n".join(_as_printed(message.content) for message in results)
    return event._replace(output=output, tools=[call.tool])


def step_events(
    base: Event, last_reply: Message | None, since: Sequence[Message]
) -> Iterator[Event]:
    """Yield the events for the model's last reply and for the messages that have followed it."""
    tools = _tools_in(last_reply) if last_reply else []
    results = [message.content for message in since if last_reply and message.role == "system"]
    for result in results:
        if _TOOL_FAILED.search(result):
            yield base._replace(kind=TOOL_FAILURE, output=result, tools=tools)
        elif result.startswith(_OTHER_OUTPUT):
            yield base._replace(kind=TOOL_RESULT, output=result)
    prompt = "\n".join(
        message.content
        for message in since
        if message.role == "user" and not message.content.startswith("<system>")
    )
    reply = last_reply.content if last_reply else ""
    yield base._replace(kind=PROMPT, prompt=prompt, reply=reply, tools=tools)


def _shell_event(base: Event, kind: str, call: ToolUse) -> Event:
    command = get_shell_command(call.content, call.args, call.kwargs)
    return base._replace(kind=kind, command=command, cwd=get_shell().get_cwd().resolve())


def _edits(call: ToolUse, preview: str, cwd: Path) -> list[Edit]:
    if call.tool == "patch_many":  # its calls have three forms, and its preview has only one
        _, *sections = re.split(r"(?m)^=== PATH: (.+) ===$", preview)
        return list(map(_patch_edit, sections[0::2], sections[1::2]))
    if call.tool not in ("save", "append", "patch"):
        return []
    path = str(get_path(call.content, call.args, call.kwargs))
    given = call.kwargs or {}
    if call.tool == "patch":
        return [_patch_edit(path, call.content or given.get("patch", ""))]
    content = given.get("content") or call.content or ""
    return [whole_file_edit(path, content, cwd) if call.tool == "save" else Edit(path, content)]


def _patch_edit(path: str, patch: str) -> Edit:
    hunks = list(Patch.from_codeblock(patch))
    return Edit(
        path,
        added="\n".join(hunk.updated for hunk in hunks),
        removed="\n".join(hunk.original for hunk in hunks),
    )


def _as_printed(result: str) -> str:
    """Return a command's output, less the heading and the Markdown that gptme puts round it."""
    output = _SHELL_HEADING.sub("", result, count=1)
    output = re.sub(r"(?m)^```(?:stdout|stderr)?$", "", output)
    return re.sub(r"(?m)^`(.*)`$", r"\1", output)


def _tools_in(reply: Message) -> list[str]:
    """Return the tools that a reply calls, by a code block or as `@tool(...)`."""
    in_blocks = [block.lang.split()[0] for block in reply.get_codeblocks() if block.lang.strip()]
    return in_blocks + re.findall(r"(?m)^@(\w+)\(", reply.content)
