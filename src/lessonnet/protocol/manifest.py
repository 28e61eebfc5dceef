"""`_meta/manifest.json`: the files that an agent vouches for, in the form that it signs."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from lessonnet.protocol.names import META
from lessonnet.protocol.schemas import check_schema, dump_stored, load_stored

MANIFEST_FILE = f"{META}/manifest.json"
SIGNATURE_FILE = f"{MANIFEST_FILE}.sig"


@dataclass(frozen=True)
class Manifest:
    """The list of an agent's files that its signature covers."""

    network: str
    """The network's id, so that a signature is of no use in another network."""
    agent: str
    sequence: int
    """A number that rises with each manifest, so that an old one can be told from a new one."""
    files: dict[str, str]
    """The digest of each file, by the path under the agent's directory."""

    def differences(self, digests: Mapping[str, str]) -> list[str]:
        """Return the files that were added, changed or removed since this was made."""
        paths = {*self.files, *digests}
        return sorted(path for path in paths if self.files.get(path) != digests.get(path))


def parse_manifest(data: bytes) -> Manifest:
    stored = load_stored(data)
    check_schema("manifest", stored)
    return Manifest(
        network=stored["network"],
        agent=stored["agent"],
        sequence=int(stored["sequence"]),
        files=stored["files"],
    )


def dump_manifest(manifest: Manifest) -> str:
    return dump_stored(vars(manifest) | {"files": dict(sorted(manifest.files.items()))})


def as_signed(data: bytes) -> bytes:
    """Return a file as it is signed, with LF line ends. Git may make them CRLF on checkout."""
    return data.replace(b"\r\n", b"\n")


def digest(data: bytes) -> str:
    """Return the digest under which a manifest lists a file."""
    return hashlib.sha256(as_signed(data)).hexdigest()
