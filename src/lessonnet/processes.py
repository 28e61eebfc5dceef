"""Running a command that the operator wrote."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

MAX_OUTPUT_BYTES = 16 * 1024 * 1024
GRACE_SECONDS = 0.5


@dataclass(frozen=True)
class CommandResult:
    code: int | None
    """None if it ran out of time."""
    output: str
    error: str

    @property
    def failure_message(self) -> str:
        said = (self.error.strip() or self.output.strip()).rpartition("\n")[2][:300]
        return (
            "it timed out"
            if self.code is None
            else f"it exited with {self.code}: {said}".strip(": ")
        )


def run_shell(
    command: str,
    cwd: Path,
    timeout: float,
    variables: Mapping[str, str] | None = None,
    stdin: str = "",
) -> CommandResult:
    """Whatever it started ends with it. Of very long output, the end is kept."""
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as error:
        given.write(stdin.encode())
        given.seek(0)
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=cwd,
            env={**os.environ, **(variables or {})},
            stdin=given,
            stdout=output,
            stderr=error,
            start_new_session=True,
        )
        try:
            code: int | None = process.wait(timeout)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            end_process_group(process)
        return CommandResult(code, _tail(output), _tail(error))


def end_process_group(process: "subprocess.Popen[bytes]") -> None:
    """End a process that has a session of its own, and all that is in that session.

    They get a moment first, in which git removes its locks: in a local network, those too.
    """
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
            while time.monotonic() < deadline:
                time.sleep(0.01)
                process.poll()
                os.killpg(process.pid, 0)  # raises once they have all gone
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    process.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
    return file.read().decode("utf-8-sig", errors="replace")
