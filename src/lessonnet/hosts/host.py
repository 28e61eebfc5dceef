"""What a host must provide, and the events that it turns its own into."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from lessonnet.hosts.results import Diagnosis, Installation


class Event(NamedTuple):
    """Something that happened in an agent's session, in the same form for every host."""

    kind: str
    """One of the four names below."""
    session: str
    cwd: Path
    project: Path | None = None
    """The folder in which the session began, if the host tells."""
    prompt: str = ""
    tools: Collection[str] = ()
    """The names of the tool that failed: the host's own, and gptme's, which lessons use."""
    command: str = ""
    error: str = ""


SESSION_START = "session start"
PROMPT = "prompt"
TOOL_FAILURE = "tool failure"
SESSION_END = "session end"


class Host(Protocol):
    """A host that lessonnet can be wired into. Each method acts on one workspace's root."""

    def install(self, root: Path) -> "Installation":
        """Wire lessonnet into the host's settings, leaving all else in them as it is."""

    def uninstall(self, root: Path) -> "Installation": ...

    def diagnose(self, root: Path) -> "Diagnosis":
        """Say whether the wiring is sound, and if it is not, what to do."""


class HookHost(Host, Protocol):
    """A host that runs `lessonnet hook NAME`, with a JSON payload on standard input.

    Its module is loaded on every event, so it must import slow modules only where it uses them.
    """

    max_context_characters: int

    def parse_event(self, payload: Mapping[str, Any]) -> Event | None:
        """Turn the host's payload into our event, or None if it is of no concern."""

    def format_reply(self, payload: Mapping[str, Any], context: str) -> str:
        """Return what to print, so that the host adds `context` to what its model sees."""
