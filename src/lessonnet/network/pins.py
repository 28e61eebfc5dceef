"""What this machine has verified of a network. Without it, a rollback could not be seen.

It is no cache, so it is kept with the user's data.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.network.identity import VerifiedManifest
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored


@dataclass
class Pins:
    path: Path | None = None
    """None for a reader with no memory."""
    charter: dict[str, Any] | None = None
    """The last network.toml that was accepted."""
    seals: dict[str, VerifiedManifest] = field(default_factory=dict)

    def save(self) -> None:
        if self.path:
            seals = {agent: vars(self.seals[agent]) for agent in sorted(self.seals)}
            write_atomically(self.path, dump_stored({"charter": self.charter, "seals": seals}))


def load_pins(path: Path) -> Pins:
    if not path.exists():
        return Pins(path)
    try:
        stored = load_stored(read_bounded(path, MAX_JSON_BYTES))
        NetworkConfig.of(stored["charter"] or {})
        seals = {
            agent: VerifiedManifest(int(seal["sequence"]), seal["digest"], seal["key"])
            for agent, seal in stored["seals"].items()
        }
    except (FormatError, AttributeError, KeyError, TypeError, ValueError) as error:
        cause = error if isinstance(error, FormatError) else "damaged"
        raise LessonnetError(
            f"{path}: {cause}; restore it, or trust the network as it stands with `sync --repin`"
        ) from None
    return Pins(path, stored["charter"], seals)
