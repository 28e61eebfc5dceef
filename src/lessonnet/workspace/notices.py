"""Lines for the person, which wait in a workspace until a hook can show them.

Each is a file of its own, so that one is shown once however many hooks run at a time.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from lessonnet.files import write_atomically
from lessonnet.workspace.root import STATE, local_folder

MAX_SHOWN = 5
"""At one time. Any others wait for the next."""

_URGENT = "urgent-notices-1"
_AT_START = "notices-1"


def leave_notice(root: Path, line: str, *, urgent: bool = False, name: str = "") -> None:
    """Leave a line for the next session's start or, if it is urgent, for the next event.

    A line that is not urgent can be withdrawn again by its `name`.
    """
    folder = local_folder(root) / (_URGENT if urgent else _AT_START)
    printable = "".join(letter if letter.isprintable() else " " for letter in line)
    write_atomically(folder / f"{time.time_ns()}-{os.getpid()}-{name}.txt", printable)


def withdraw_notice(root: Path, name: str) -> bool:
    """Take back the line with this name, and return whether it was still waiting to be shown."""
    was_waiting = False
    for file in (root / STATE / "local" / _AT_START).glob(f"*-{name}.txt"):
        with suppress(FileNotFoundError):  # a hook was first
            file.unlink()
            was_waiting = True
    return was_waiting


def take_notices(root: Path, *, at_start: bool) -> list[str]:
    """Return the lines that are due, oldest first, and forget them."""
    lines: list[str] = []
    for name in (_URGENT, _AT_START) if at_start else (_URGENT,):
        folder = root / STATE / "local" / name
        if not folder.is_dir():
            continue
        for file in sorted(folder.iterdir()):
            if file.suffix == ".txt" and len(lines) < MAX_SHOWN:
                with suppress(OSError):  # another hook was first
                    line = file.read_text(encoding="utf-8", errors="replace")
                    file.unlink()
                    lines.append(line)
    return lines
