"""What this machine has verified of a network. Without it, a rollback could not be seen.

It cannot be built again as a cache can, so it is kept with the user's data.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.network.identity import VerifiedManifest
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored

# The keys in the stored file.
_CONFIG_KEY = "charter"
_MANIFESTS_KEY = "seals"


@dataclass
class Pins:
    """The latest signed things that this machine has accepted from one network."""

    path: Path | None = None
    """Where they are saved, or None for a reader that remembers nothing."""
    network_config: dict[str, Any] | None = None
    """The last network.toml that was accepted, as parsed TOML."""
    manifests: dict[str, VerifiedManifest] = field(default_factory=dict)
    """The last manifest that was accepted from each agent."""

    def save(self) -> None:
        if self.path is None:
            return
        manifests = {agent: vars(self.manifests[agent]) for agent in sorted(self.manifests)}
        stored = {_CONFIG_KEY: self.network_config, _MANIFESTS_KEY: manifests}
        write_atomically(self.path, dump_stored(stored))


def load_pins(path: Path) -> Pins:
    """Read the pins at `path`. A missing file means that nothing has been verified yet."""
    if not path.exists():
        return Pins(path)
    try:
        stored = load_stored(read_bounded(path, MAX_JSON_BYTES))
        network_config = stored[_CONFIG_KEY]
        NetworkConfig.of(network_config or {})  # only to find damage now, while we can name it
        manifests = {
            agent: VerifiedManifest(
                sequence=int(manifest["sequence"]), digest=manifest["digest"], key=manifest["key"]
            )
            for agent, manifest in stored[_MANIFESTS_KEY].items()
        }
    except (FormatError, AttributeError, KeyError, TypeError, ValueError) as error:
        cause = error if isinstance(error, FormatError) else "damaged"
        raise LessonnetError(
            f"{path}: {cause}; restore it, or trust the network as it stands with `sync --repin`"
        ) from None
    return Pins(path, network_config, manifests)
