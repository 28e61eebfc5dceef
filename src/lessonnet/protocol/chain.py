"""The lines of a ledger, which form a hash chain.

Each line holds the SHA-256 of its own other keys, and one of those is the previous line's hash.
"""

import json
from collections.abc import Mapping
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.protocol.digests import sha256_of

LEDGER_VERSION = 1
NO_HASH = "0" * 64
"""What the first line has in place of a previous line's hash."""
MAX_LINE_BYTES = 1024 * 1024


def seal(event: Mapping[str, object], replica: str, seq: int, prev: str) -> tuple[bytes, str]:
    """Return the line that records an event after the line whose hash is `prev`, and its hash."""
    entry = {"version": LEDGER_VERSION, "replica": replica, "seq": seq, **event, "prev": prev}
    digest = _hash(entry)
    line = json.dumps(entry | {"hash": digest}, separators=(",", ":"))
    return f"{line}\n".encode(), digest


def unseal(line: bytes) -> dict[str, Any]:
    """Return the entry on a line, after checking that it matches its own hash."""
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        raise FormatError("not a ledger entry")
    version = entry.get("version")
    if isinstance(version, int) and version > LEDGER_VERSION:
        raise FormatError(f"has format version {version}; upgrade lessonnet to read it")
    content = {key: value for key, value in entry.items() if key != "hash"}
    if entry.get("hash") != _hash(content):
        raise FormatError("this entry was edited")
    if b"\\ud" in line:  # perhaps a lone surrogate, which no record or cache could hold
        without_surrogates = json.dumps(entry, ensure_ascii=False).encode(errors="replace")
        entry.update(json.loads(without_surrogates))
    return entry


def _hash(entry: Mapping[str, object]) -> str:
    text = json.dumps(entry, sort_keys=True, separators=(",", ":"))
    return sha256_of(text.encode())
