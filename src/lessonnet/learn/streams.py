"""Reading JSON that may be far larger than memory."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import ijson

from lessonnet.errors import FormatError

MAX_ROW_BYTES = 32 * 1024 * 1024
MAX_DOCUMENT_BYTES = 64 * 1024 * 1024


def rows(path: Path, skipped: list[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file with its line. Other lines' numbers go to `skipped`."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_ROW_BYTES), b""), start=1):
            try:
                row = json.loads(line.decode("utf-8-sig", errors="replace")) if line.strip() else {}
            except (ValueError, RecursionError):
                row = None
            while len(line) == MAX_ROW_BYTES and not line.endswith(b"\n"):
                line = file.readline(MAX_ROW_BYTES)
            if not isinstance(row, dict):
                skipped.append(number)
            elif row:
                yield number, row


def items(path: Path, key: str) -> Iterator[dict[str, Any]]:
    """The objects in the array under a top-level key."""
    with _streaming(path) as file:
        yield from (
            it for it in ijson.items(file, f"{key}.item", use_float=True) if isinstance(it, dict)
        )


def first_key(path: Path, among: tuple[str, ...]) -> str | None:
    with _streaming(path) as file:
        depth = 0
        for event, value in ijson.basic_parse(file):
            depth += event.startswith("start_") - event.startswith("end_")
            if depth == 1 and event == "map_key" and value in among:
                return str(value)
            if depth == 0:
                break
    return None


def document(path: Path) -> Any:
    if not path.is_file() or path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise FormatError(
            f"{path.name} must be a file of at most {MAX_DOCUMENT_BYTES // 1024**2} MiB"
        )
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path.name} is not valid JSON ({error})") from None


def part(value: Any, *keys: str) -> Any:
    """What is under some keys, or None wherever the shape is another."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(value: Any) -> list[dict[str, Any]]:
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []


def text_of(value: Any) -> str:
    """A string, or the text of a list of content blocks."""
    if isinstance(value, str):
        return value
    return "\n".join(it["text"] for it in objects(value) if isinstance(it.get("text"), str))


@contextmanager
def _streaming(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        file.seek(len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0)
        try:
            yield file
        except (ijson.JSONError, ValueError, RecursionError) as error:
            raise FormatError(
                f"not valid JSON in UTF-8 ({str(error).splitlines()[0][:80]})"
            ) from None
