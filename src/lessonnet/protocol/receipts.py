"""`_meta/receipts.json`: a trace of each published lesson, which outlasts a purge."""

import hashlib
from collections.abc import Mapping

from lessonnet.protocol.names import META, Ref
from lessonnet.protocol.schemas import check_schema, dump_stored, load_stored

RECEIPTS_FILE = f"{META}/receipts.json"

_KEY_DIGITS = 16


def receipt_key(ref: Ref) -> str:
    """Return the key of a lesson's receipt. It is a hash, since a name can be part of a leak."""
    return hashlib.sha256(ref.encode()).hexdigest()[:_KEY_DIGITS]


def parse_receipts(data: bytes) -> dict[str, str]:
    """Return the `updated` time with which each lesson was last published, by its key."""
    stored = load_stored(data)
    check_schema("receipts", stored)
    return dict(stored["receipts"])


def dump_receipts(receipts: Mapping[str, str]) -> str:
    return dump_stored({"receipts": dict(sorted(receipts.items()))})
