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
    network: str
    agent: str
    sequence: int
    files: dict[str, str]
    """Digests, by the path under the agent's directory."""

    def differences(self, digests: Mapping[str, str]) -> list[str]:
        """The files that were added, changed or removed since this was made."""
        paths = {*self.files, *digests}
        return sorted(path for path in paths if self.files.get(path) != digests.get(path))


def parse_manifest(data: bytes) -> Manifest:
    stored = load_stored(data)
    check_schema("manifest", stored)
    return Manifest(stored["network"], stored["agent"], int(stored["sequence"]), stored["files"])


def dump_manifest(manifest: Manifest) -> str:
    return dump_stored(vars(manifest) | {"files": dict(sorted(manifest.files.items()))})


def as_signed(data: bytes) -> bytes:
    """Git may turn LF into CRLF on checkout, so signatures and digests are blind to that."""
    return data.replace(b"\r\n", b"\n")


def digest(data: bytes) -> str:
    return hashlib.sha256(as_signed(data)).hexdigest()
