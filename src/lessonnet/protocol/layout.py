"""Where things are in a network's repository."""

from dataclasses import dataclass

from lessonnet.protocol.document import MAX_FILE_BYTES, TOO_LARGE
from lessonnet.protocol.manifest import MANIFEST_FILE, SIGNATURE_FILE
from lessonnet.protocol.names import META, is_agent, is_lesson_file
from lessonnet.protocol.schemas import JSON_TOO_LARGE, MAX_JSON_BYTES

AGENTS = "agents/"
"""The folder that holds each agent's directory."""
ROOT = ""
"""Networks of the gptme-lessons protocol 1.0 keep each agent's directory at the root."""


@dataclass(frozen=True)
class AgentPath:
    """A path inside an agent's directory."""

    agent: str
    path: tuple[str, ...]
    """The names of the folders and the file, under the agent's directory."""

    @property
    def file(self) -> str:
        """The path under the agent's directory, as text."""
        return "/".join(self.path)

    @property
    def is_signed(self) -> bool:
        """Whether a manifest covers it, as it does every file that a reader acts on."""
        if self.path[0] != META:
            return self.is_lesson
        return self.file.endswith(".json") and self.file != MANIFEST_FILE

    @property
    def is_manifest_or_signature(self) -> bool:
        """Whether it is the manifest or the manifest's signature."""
        return self.file in (MANIFEST_FILE, SIGNATURE_FILE)

    @property
    def is_lesson(self) -> bool:
        if not is_lesson_file(self.path[-1]) or self.path[0] == META:
            return False
        return not any(folder.startswith(".") for folder in self.path[:-1])


def size_limit(place: AgentPath) -> tuple[int, str]:
    """Return the most bytes that are read of a file, and what to say of one that has more."""
    if place.is_lesson:
        return MAX_FILE_BYTES, TOO_LARGE
    return MAX_JSON_BYTES, JSON_TOO_LARGE


def locate(path: str, base: str) -> AgentPath | None:
    """Return whose file a repository's path is, or None if it is in no agent's directory.

    `base` is where the agents' directories are: `AGENTS` or `ROOT`.
    """
    if not path.startswith(base):
        return None
    agent, *rest = path.removeprefix(base).split("/")
    if not rest:
        return None
    # At the root, the agents' directories have `.github` and the like for neighbours.
    if base == ROOT and not is_agent(agent.lower().replace("_", "-")):
        return None
    return AgentPath(agent, tuple(rest))
