"""Reaching a model through any shell command."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lessonnet.models.backend import ModelError
from lessonnet.processes import run_shell
from lessonnet.trust.secrets import redact


@dataclass(frozen=True)
class CommandBackend:
    """A command that reads the prompt on standard input, and prints the reply."""

    command: str
    cwd: Path
    timeout: float
    variables: Mapping[str, str]

    def complete(self, prompt: str) -> str:
        result = run_shell(
            self.command, self.cwd, self.timeout, variables=self.variables, stdin=prompt
        )
        if result.code != 0:
            raise ModelError(f"the model's command failed, as {redact(result.failure_message)}")
        return result.output
