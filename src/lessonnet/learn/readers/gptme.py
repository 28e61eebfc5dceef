"""The reader of gptme's conversations: JSON Lines, where a tool's result is a system message."""

import re
from collections.abc import Iterator

from lessonnet.learn.readers.events import TranscriptEvent, command_event
from lessonnet.learn.readers.reader import Clue
from lessonnet.learn.streams import JsonFile, text_of

NAME = "gptme"

_MAX_MESSAGE_CHARACTERS = 100_000
_SHELL_BLOCK = re.compile(r"(?ms)^```(?:shell|bash|sh)\n(.{1,4000}?)\n```")
_RAN = re.compile(
    r"(?s)Ran (?:allowlisted )?command:\s*(?:```\w*\n(?P<fenced>.*?)\n```|`(?P<inline>[^\n]*)`)"
)
_EDITED = re.compile(r"(?:Saved to|Appended to|Patch successfully applied to) `?(?P<path>[^\s`]+)")
_FAILED = re.compile(r"(?m)^Return code: -?[1-9]")


def recognises(clue: Clue) -> bool:
    return "role" in clue.row and "content" in clue.row


def events(file: JsonFile) -> Iterator[TranscriptEvent]:
    """Yield the events of a conversation, leaving out the messages that gptme hides."""
    awaiting_result: list[str] = []
    for line, row in file.rows():
        role = row.get("role")
        text = text_of(row.get("content"))
        if role == "assistant":
            awaiting_result = _SHELL_BLOCK.findall(text[:_MAX_MESSAGE_CHARACTERS])
            yield TranscriptEvent(line, "agent")
        elif row.get("hide"):
            continue
        elif role == "user":
            yield TranscriptEvent(line, "user", text)
        elif role == "system" and (event := _tool_result(line, text, awaiting_result)):
            yield event


def _tool_result(line: int, text: str, awaiting_result: list[str]) -> TranscriptEvent | None:
    """Return the edit or the command that a system message reports, if it reports one.

    A command's result answers the first in `awaiting_result`, which is taken off the list. That
    is how a result that does not repeat its command gets one.
    """
    if edited := _EDITED.match(text):
        return TranscriptEvent(line, "edited", edited["path"])

    if ran := _RAN.match(text):
        command = ran["fenced"] or ran["inline"] or ""
        output = text[ran.end() :]
        if awaiting_result:
            awaiting_result.pop(0)
    elif awaiting_result and "Return code: " in text:
        command = awaiting_result.pop(0)
        output = text
    else:
        return None

    unquoted = output.replace("\n`", "\n").replace("`\n", "\n")
    return command_event(line, command, unquoted, failed=bool(_FAILED.search(text)))
