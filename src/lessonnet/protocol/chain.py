"""A ledger's lines. Each holds the SHA-256 of its own keys, the last line's hash among them."""

import json
from collections.abc import Mapping
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.protocol.digests import sha256_of

LEDGER_VERSION = 1
NO_HASH = "0" * 64
MAX_LINE_BYTES = 1024 * 1024


def seal(event: Mapping[str, object], replica: str, seq: int, prev: str) -> tuple[bytes, str]:
    """The line for an event, and its hash."""
    entry = {"version": LEDGER_VERSION, "replica": replica, "seq": seq, **event, "prev": prev}
    digest = _hash(entry)
    line = json.dumps(entry | {"hash": digest}, separators=(",", ":"))
    return f"{line}\n".encode(), digest


def unseal(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        raise FormatError("not a ledger entry")
    if isinstance(version := entry.get("version"), int) and version > LEDGER_VERSION:
        raise FormatError(f"has format version {version}; upgrade lessonnet to read it")
    if entry.get("hash") != _hash({key: entry[key] for key in entry if key != "hash"}):
        raise FormatError("this entry was edited")
    if b"\\ud" in line:  # perhaps a lone surrogate, which no record or cache could hold
        entry.update(json.loads(json.dumps(entry, ensure_ascii=False).encode(errors="replace")))
    return entry


def _hash(entry: Mapping[str, object]) -> str:
    text = json.dumps(entry, sort_keys=True, separators=(",", ":"))
    return sha256_of(text.encode())
