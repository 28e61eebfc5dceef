"""Where things are in a network's repository."""

from dataclasses import dataclass

from lessonnet.protocol.document import MAX_FILE_BYTES, TOO_LARGE
from lessonnet.protocol.manifest import MANIFEST_FILE, SIGNATURE_FILE
from lessonnet.protocol.names import META, is_agent, is_lesson_file
from lessonnet.protocol.schemas import JSON_TOO_LARGE, MAX_JSON_BYTES

AGENTS = "agents/"
ROOT = ""
"""Networks of the gptme-lessons protocol 1.0 keep each agent's directory at the root."""


@dataclass(frozen=True)
class AgentPath:
    """A path inside an agent's directory."""

    agent: str
    path: tuple[str, ...]

    @property
    def file(self) -> str:
        return "/".join(self.path)

    @property
    def is_signed(self) -> bool:
        """Whether a manifest covers it, as it does every file that a reader acts on."""
        stored = self.path[0] == META and self.file.endswith(".json")
        return self.is_lesson or (stored and self.file != MANIFEST_FILE)

    @property
    def is_seal(self) -> bool:
        return self.file in (MANIFEST_FILE, SIGNATURE_FILE)

    @property
    def is_lesson(self) -> bool:
        folders = self.path[:-1]
        return (
            is_lesson_file(self.path[-1])
            and self.path[0] != META
            and not any(name.startswith(".") for name in folders)
        )


def size_limit(place: AgentPath) -> tuple[int, str]:
    """The most bytes that are read of a file, and what to say of one that has more."""
    return (MAX_FILE_BYTES, TOO_LARGE) if place.is_lesson else (MAX_JSON_BYTES, JSON_TOO_LARGE)


def locate(path: str, base: str) -> AgentPath | None:
    """Place a repository's path among the agents' directories, which are under `base`."""
    if not path.startswith(base):
        return None
    agent, *rest = path.removeprefix(base).split("/")
    # At the root, the agents' directories have `.github` and the like for neighbours.
    if not rest or (base == ROOT and not is_agent(agent.lower().replace("_", "-"))):
        return None
    return AgentPath(agent, tuple(rest))
