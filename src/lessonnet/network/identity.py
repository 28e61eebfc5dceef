"""Checking that network.toml and each agent's directory are as their owners signed them.

An agent signs a manifest, which lists the digest of each of its files. Here `seen` is always the
last manifest that this machine accepted from the agent, against which a rollback shows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lessonnet.errors import FormatError
from lessonnet.network.signatures import find_signer
from lessonnet.protocol.manifest import Manifest, digest, parse_manifest
from lessonnet.protocol.network_config import NetworkConfig, parse_network_config


class AgentDirectory(NamedTuple):
    """What checking a signature needs of an agent's directory."""

    agent: str
    digests: Mapping[str, str]
    """The digest of each file that a manifest must cover, by its path in the directory."""
    manifest: bytes | None
    signature: bytes | None

    @property
    def manifest_digest(self) -> str:
        """The digest of the manifest and its signature together."""
        return digest((self.manifest or b"") + b"\0" + (self.signature or b""))


@dataclass(frozen=True)
class VerifiedManifest:
    """What is remembered of a manifest whose signature was checked."""

    sequence: int
    digest: str
    """The digest of the manifest and its signature together."""
    key: str
    """The public key that signed it."""

    def replaces(self, earlier: "VerifiedManifest | None") -> bool:
        """Return whether this may follow `earlier`: it is newer, or it is the same manifest."""
        if earlier is None:
            return True
        return self.sequence > earlier.sequence or self.digest == earlier.digest


class OpenedManifest(NamedTuple):
    """A manifest's contents, and the result of checking its signature."""

    manifest: Manifest
    verified: VerifiedManifest


def verify_directory(
    directory: AgentDirectory, config: NetworkConfig, seen: VerifiedManifest | None
) -> VerifiedManifest | None:
    """Check that a directory is as its agent signed it. Return None if it need not be signed.

    Raises a `FormatError` with the reason to set the directory aside.
    """
    keys = config.keys(directory.agent)
    if not keys:
        _check_may_be_unsigned(directory.agent, config, seen)
        return None
    if seen and directory.signature is None:
        raise FormatError("it is newly unsigned: its signature was removed")
    manifest, verified = open_manifest(directory, config.id, keys, seen)
    if seen and not verified.replaces(seen):
        raise FormatError(
            f"it was rolled back, from sequence {seen.sequence} to {verified.sequence}"
        )
    if changed := manifest.differences(directory.digests):
        raise FormatError(f"it was changed after it was signed: {abbreviated_list(changed)}")
    return verified


def open_manifest(
    directory: AgentDirectory, network: str, keys: Sequence[str], seen: VerifiedManifest | None
) -> OpenedManifest:
    """Parse a directory's manifest, if one of `keys` signed it for this agent and network id.

    Raises a `FormatError` if not. The directory's files are not compared with the manifest.
    """
    agent = directory.agent
    if directory.manifest is None or directory.signature is None:
        raise FormatError(f"it is not signed, though the roster lists a key for {agent}")

    key: str | None
    if seen and seen.digest == directory.manifest_digest and seen.key in keys:
        key = seen.key  # these very bytes were checked before, which saves running ssh-keygen
    else:
        key = find_signer(directory.manifest, directory.signature, keys, "lessonnet-manifest")
    if key is None:
        raise FormatError(f"its manifest is not signed by a key that the roster lists for {agent}")

    manifest = parse_manifest(directory.manifest)
    if manifest.network != network or manifest.agent != agent:
        raise FormatError("its manifest was signed for another network or another agent")
    verified = VerifiedManifest(manifest.sequence, directory.manifest_digest, key)
    return OpenedManifest(manifest, verified)


def verify_network_config(
    data: bytes | None, signature: bytes | None, earlier: NetworkConfig
) -> NetworkConfig:
    """Parse a network.toml, and raise a `FormatError` unless it may follow `earlier`.

    Once a network.toml lists maintainers' keys, one of those must sign the next. The first that
    lists any must be signed by one of its own.
    """
    config = NetworkConfig() if data is None else parse_network_config(data)
    keys = earlier.maintainers.keys or config.maintainers.keys
    if not keys:
        return config
    if not (data and signature and find_signer(data, signature, keys, "lessonnet-network")):
        raise FormatError("not signed by a maintainer's key")
    if earlier.maintainers.keys and config != earlier:
        if config.id != earlier.id:
            raise FormatError("signed for another network")
        if config.sequence <= earlier.sequence:
            raise FormatError(f"rolled back, from sequence {earlier.sequence} to {config.sequence}")
    return config


def abbreviated_list(names: Sequence[str], most: int = 5) -> str:
    """Join the first names with commas, and say how many more there are."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most} more"
    return shown


def _check_may_be_unsigned(
    agent: str, config: NetworkConfig, seen: VerifiedManifest | None
) -> None:
    """Raise unless an agent for which the roster lists no key can do without one."""
    if config.require_signatures:
        raise FormatError(f"this network requires signatures, and lists no key for {agent}")
    # Only a signed roster shows that it was the maintainers who took the keys away.
    if seen and not config.maintainers.keys:
        raise FormatError(
            "it is newly unsigned: the roster no longer lists a key for it. "
            "If the maintainers meant that, accept it with `sync --repin`"
        )
