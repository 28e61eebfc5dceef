"""Finding the line of a failed command's output that says what went wrong."""

import re

from lessonnet.learn.observation import clipped
from lessonnet.trust.scrubber import scrub

_MAX_ERROR_CHARACTERS = 140

_NOISE = re.compile(
    r"(?i)```|(?:exit|return) code|stderr:?$|stdout:?$|traceback|hint:|note:|file \""
)
_EXCEPTION = re.compile(r"(?:E +)?[\w.]*(?:Error|Exception)\b")
_COMPLAINT = re.compile(
    r"(?i)error|fatal|not found|no such|denied|cannot|can't|unable|invalid|unknown|unrecognized"
    r"|rejected|refused|missing|no module|no rule|not a |must |requires?\b|failed"
)
_PREFIX = re.compile(
    r"^(?:std(?:err|out): `?)?(?:E +|\S*\b(?:ba|z|da)?sh(?::\d+)?: (?:(?:line )?\d+: )?)?"
)
"""What a host, pytest or a shell puts before a message, such as `bash: line 1: `."""


def error_line(output: str) -> str:
    """Return the line that says what went wrong, short and without secrets. It may be empty."""
    stripped = (line.strip() for line in output.splitlines())
    lines = [line for line in stripped if line and not _NOISE.match(line)]
    if not lines:
        return ""
    message = _PREFIX.sub("", _most_telling(lines))
    if message == "No output":  # gptme's words, not the command's
        return ""
    return clipped(scrub(message), _MAX_ERROR_CHARACTERS)


def _most_telling(lines: list[str]) -> str:
    """Return a traceback's last exception, or else the first complaint, or else the last line."""
    for line in reversed(lines):
        if _EXCEPTION.match(line):
            return line
    for line in lines:
        if _COMPLAINT.search(line):
            return line
    return lines[-1]
