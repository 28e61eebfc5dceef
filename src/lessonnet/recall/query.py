"""What recall is asked."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

_EXIT_CODE_PREFIXES = ("Exit code ", "Return code: ")


class Query(NamedTuple):
    """A prompt, a command or an error, and what is known of the run that it is part of."""

    text: str
    trigger_text: str = ""
    """More text, which may fire a trigger but is not searched for."""
    tools: Collection[str] = ()
    role: str | None = None
    task_type: str | None = None
    budget: int | None = None
    """In tokens, if it is not the budget in the settings."""
    max_characters: int = 10**9
    cwd: Path | None = None
    """Where the agent is, if not at the workspace's root."""
    skip: Collection[str] = ()
    """The paths of lessons that the agent has from elsewhere."""


def failure_query(command: str, error: str, tools: Collection[str]) -> Query:
    """Return the query for a command that failed.

    Every failure has a line about its exit code, so that line may only fire a trigger.
    """
    lines = error.split("\n")
    exit_lines = [line for line in lines if line.startswith(_EXIT_CODE_PREFIXES)]
    from_the_host = exit_lines[:2]  # any more were printed by the command
    output = "\n".join(line for line in lines if line not in from_the_host)
    return Query(
        text=f"{command}\n{output.removeprefix('Ran command:')}",
        trigger_text="\n".join(exit_lines),
        tools=tools,
    )
