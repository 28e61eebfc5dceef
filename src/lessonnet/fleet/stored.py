"""The fleet's JSON files, each checked by its schema on the way in and on the way out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.protocol.schemas import MAX_JSON_BYTES, check_schema, dump_stored, load_stored


def read_file(path: Path, schema: str) -> dict[str, Any]:
    try:
        data = read_bounded(path, MAX_JSON_BYTES)
        if b"\n<<<<<<< " in data:
            raise FormatError("two agents changed it at once; settle the merge conflict")
        check_schema(schema, stored := load_stored(data))
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None
    return stored


def write_file(path: Path, schema: str, content: Mapping[str, Any]) -> None:
    text = dump_stored(content).encode(errors="replace")
    check_schema(schema, load_stored(text))
    write_atomically(path, text.decode())
