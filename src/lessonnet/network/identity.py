"""Whether the roster, and an agent's directory, are as their owners signed them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lessonnet.errors import FormatError
from lessonnet.network.signatures import signer
from lessonnet.protocol.manifest import Manifest, digest, parse_manifest
from lessonnet.protocol.network_config import NetworkConfig, parse_network_config


@dataclass(frozen=True)
class AgentDirectory:
    agent: str
    digests: Mapping[str, str]
    manifest: bytes | None
    signature: bytes | None

    @property
    def seal_digest(self) -> str:
        return digest((self.manifest or b"") + b"\0" + (self.signature or b""))


@dataclass(frozen=True)
class VerifiedManifest:
    """A manifest whose signature was checked."""

    sequence: int
    digest: str
    """Of the manifest and its signature together."""
    key: str

    def replaces(self, earlier: "VerifiedManifest | None") -> bool:
        return not earlier or self.sequence > earlier.sequence or self.digest == earlier.digest


def verify_directory(
    directory: AgentDirectory, charter: NetworkConfig, seen: VerifiedManifest | None
) -> VerifiedManifest | None:
    """Raises with the reason to set the directory aside. None where no signature is due."""
    agent = directory.agent
    if not (keys := charter.keys(agent)):
        if charter.require_signatures:
            raise FormatError(f"this network requires signatures, and lists no key for {agent}")
        # Only a signed roster shows that it was the maintainers who took the keys away.
        if seen and not charter.maintainers.keys:
            raise FormatError(
                "it is newly unsigned: the roster no longer lists a key for it. "
                "If the maintainers meant that, accept it with `sync --repin`"
            )
        return None
    if seen and directory.signature is None:
        raise FormatError("it is newly unsigned: its signature was removed")
    manifest, seal = open_manifest(directory, charter.id, keys, seen)
    if seen and not seal.replaces(seen):
        raise FormatError(f"it was rolled back, from sequence {seen.sequence} to {seal.sequence}")
    if changed := manifest.differences(directory.digests):
        raise FormatError(f"it was changed after it was signed: {abbreviated_list(changed)}")
    return seal


def open_manifest(
    directory: AgentDirectory, network: str, keys: Sequence[str], seen: VerifiedManifest | None
) -> tuple[Manifest, VerifiedManifest]:
    data, signature, agent = directory.manifest, directory.signature, directory.agent
    if data is None or signature is None:
        raise FormatError(f"it is not signed, though the roster lists a key for {agent}")
    known = seen and seen.digest == directory.seal_digest and seen.key in keys
    key = seen.key if seen and known else signer(data, signature, keys, "lessonnet-manifest")
    if key is None:
        raise FormatError(f"its manifest is not signed by a key that the roster lists for {agent}")
    manifest = parse_manifest(data)
    if (manifest.network, manifest.agent) != (network, agent):
        raise FormatError("its manifest was signed for another network or another agent")
    return manifest, VerifiedManifest(manifest.sequence, directory.seal_digest, key)


def verify_network_config(
    data: bytes | None, signature: bytes | None, earlier: NetworkConfig
) -> NetworkConfig:
    """Once a charter lists maintainers' keys, one of those must sign the next."""
    charter = NetworkConfig() if data is None else parse_network_config(data)
    if not (keys := earlier.maintainers.keys or charter.maintainers.keys):
        return charter
    if not (data and signature and signer(data, signature, keys, "lessonnet-network")):
        raise FormatError("not signed by a maintainer's key")
    if earlier.maintainers.keys and charter != earlier:
        if charter.id != earlier.id:
            raise FormatError("signed for another network")
        if charter.sequence <= earlier.sequence:
            raise FormatError(
                f"rolled back, from sequence {earlier.sequence} to {charter.sequence}"
            )
    return charter


def abbreviated_list(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
