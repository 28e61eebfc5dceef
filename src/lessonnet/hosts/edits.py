"""Working out what a tool call is about to add to which files."""

import re
from collections.abc import Iterator
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded
from lessonnet.matching.triggers.kind import Edit

MAX_REPLACED_BYTES = 4 * 1024 * 1024

_FILE_HEADING = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"
_PATCH_OPENING = r"""\s*(?:cd +(["']?)([^\n"'$`;&|]*[^\s"'$`;&|])\1 *&& *)?apply_patch *<<\S+\n"""
_PATCH_CLOSING = r"\*\*\* End Patch\n\w+\s*"


def whole_file_edit(path: str, content: str, cwd: Path) -> Edit:
    """Return the edit that gives a file new content, in place of any that it has."""
    try:
        old = read_bounded(cwd / path, MAX_REPLACED_BYTES).decode(errors="replace")
    except (OSError, ValueError, FormatError):
        old = ""
    return Edit(path, added=content, removed=old)


def edits_in_patch(patch: str) -> Iterator[Edit]:
    """Yield an edit for each file of a patch in the format of Codex's `apply_patch`."""
    _, *sections = re.split(_FILE_HEADING, patch)
    for path, body in zip(sections[0::2], sections[1::2], strict=True):
        lines = body.splitlines()
        new_path = re.search(r"(?m)^\*\*\* Move to: (.+)$", body)
        yield Edit(
            path=(new_path[1] if new_path else path).strip(),
            added="\n".join(line[1:] for line in lines if line.startswith("+")),
            removed="\n".join(line[1:] for line in lines if line.startswith("-")),
        )


def folder_of_lone_patch(command: str) -> str | None:
    """Return the folder in which a shell command applies a patch, if that is all that it does."""
    opening = re.match(_PATCH_OPENING, command)
    if opening and re.fullmatch(_PATCH_CLOSING, command[command.find("*** End Patch") :]):
        return opening[2] or "."
    return None
