"""The one place that runs git."""

import os
import re
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from lessonnet.errors import LessonnetError, UnreachableError
from lessonnet.processes import end_process_group

# Git sets these for its hooks. Inherited, they would point our commands at the user's repository.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
}
_ENVIRONMENT_LOCK = threading.Lock()
_MAX_MESSAGE_LENGTH = 600


@dataclass(frozen=True)
class GitResult:
    """Whether a git command succeeded, and what it wrote to its output and its error stream."""

    ok: bool
    output: bytes
    error: str

    @property
    def text(self) -> str:
        """The output as text, without the white space around it."""
        return self.output.decode(errors="replace").strip()

    @property
    def failure_message(self) -> str:
        """What git had to say, on one line and without its hints to people at a terminal."""
        lines = (line.strip() for line in self.error.splitlines())
        kept = [line for line in lines if line and not line.startswith("hint:")]
        return hide_credentials(" ".join(kept))[:_MAX_MESSAGE_LENGTH]


def git(
    *arguments: str | Path,
    cwd: Path,
    stdin: bytes = b"",
    config: Sequence[tuple[str, str]] = (),
    timeout: float | None = None,
) -> GitResult:
    """Run a git command to its end, with the settings in `config` added to the user's.

    Git has no terminal to ask for a password at. After `timeout` seconds it is ended, along with
    whatever it started.
    """
    with _running(arguments, cwd=cwd, stdin=subprocess.PIPE, config=config) as process:
        try:
            output, error = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise UnreachableError(
                f"the transfer did not finish within {timeout:g} seconds; "
                "try again, or raise `timeout` in lessonnet.toml"
            ) from None
    return GitResult(
        ok=process.returncode == 0, output=output, error=error.decode(errors="replace")
    )


@contextmanager
def streaming(*arguments: str | Path, cwd: Path, stdin: bytes) -> Iterator[IO[bytes]]:
    """Run a git command and yield its output as a stream, so git works while its reader does."""
    # The input is a file, because through a pipe each side would wait for the other to read.
    with TemporaryFile() as input_file:
        input_file.write(stdin)
        input_file.seek(0)
        with _running(arguments, cwd=cwd, stdin=input_file, config=()) as process:
            assert process.stdout
            yield process.stdout


def hide_credentials(text: str) -> str:
    """Drop `user:password@` from URLs, and a lone `token@` from HTTP ones."""
    return re.sub(r"(?i)(https?://|://(?=[^/@\s]*:))[^/\s]*@", r"\1", text)


@contextmanager
def _running(
    arguments: Sequence[str | Path],
    *,
    cwd: Path,
    stdin: int | IO[bytes],
    config: Sequence[tuple[str, str]],
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start git and yield its process. If it is still running after the block, end it."""
    try:
        from git import Git  # the slowest import we have, and commands that only read need none
    except ImportError:
        raise LessonnetError("cannot run git; install it and put it on the PATH") from None

    command = ["git", *map(str, arguments)]
    options: dict[str, Any] = {
        "istream": stdin,
        "env": _NO_PROMPTS | _config_variables(config),
        # A session of its own has no terminal for ssh to prompt on, and can be ended as a whole.
        "start_new_session": True,
    }
    with _without_repository_variables():
        # The handle kills its process when collected, so it must outlive the caller's block.
        handle: Any = Git(cwd).execute(command, as_process=True, **options)
    try:
        yield handle.proc
    finally:
        if handle.proc.returncode is None:
            end_process_group(handle.proc)


def _config_variables(config: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Return the environment variables that give git these settings, after any inherited ones.

    They are not passed with `-c`, because other users can read a credential in an argument.
    """
    inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(inherited + len(config))}
    for number, (key, value) in enumerate(config, start=inherited):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


@contextmanager
def _without_repository_variables() -> Iterator[None]:
    """Take the variables that name a repository out of our environment, for the block.

    GitPython copies `os.environ` and has no way to leave a variable out.
    """
    with _ENVIRONMENT_LOCK:
        hidden = {key: os.environ.pop(key) for key in _REPOSITORY_VARIABLES if key in os.environ}
        try:
            yield
        finally:
            os.environ.update(hidden)
