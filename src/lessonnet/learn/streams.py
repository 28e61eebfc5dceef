"""Reading JSON that other programs wrote, which may be of any shape and far larger than memory."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import ijson

from lessonnet.errors import FormatError

_MEBIBYTE = 1024 * 1024
MAX_ROW_BYTES = 32 * _MEBIBYTE
MAX_DOCUMENT_BYTES = 64 * _MEBIBYTE

_BYTES_TO_PEEK = 4096
_MAX_CAUSE_CHARACTERS = 80


class JsonFile:
    """A file that can be read as JSON Lines or as one JSON document."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable_lines: list[int] = []
        """The numbers of the lines that `rows` has passed over, as they hold no JSON object."""

    def rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield each object of a JSON Lines file that is not empty, after its line number."""
        with self.path.open("rb") as file:
            for number, line in enumerate(_bounded_lines(file), start=1):
                row = _parse_row(line)
                if row is None:
                    self.unreadable_lines.append(number)
                elif row:
                    yield number, row

    def objects_under(self, key: str) -> Iterator[dict[str, Any]]:
        """Yield the objects in the array under a top-level key of the document, one at a time."""
        with self._streaming() as file:
            for item in ijson.items(file, f"{key}.item", use_float=True):
                if isinstance(item, dict):
                    yield item

    def top_level_keys(self) -> Iterator[str]:
        """Yield the keys of the object that the file starts with, if it starts with one."""
        if not self._starts_with_object():
            return
        with self._streaming() as file:
            depth = 0
            for event, value in ijson.basic_parse(file):
                if event in ("start_map", "start_array"):
                    depth += 1
                elif event in ("end_map", "end_array"):
                    depth -= 1
                elif event == "map_key" and depth == 1:
                    yield value
                if depth == 0:
                    return

    def load(self) -> Any:
        """Return the whole document, which must be small enough to hold in memory."""
        name = self.path.name
        if not self.path.is_file() or self.path.stat().st_size > MAX_DOCUMENT_BYTES:
            limit = MAX_DOCUMENT_BYTES // _MEBIBYTE
            raise FormatError(f"{name} must be a file of at most {limit} MiB")
        try:
            return json.loads(self.path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise FormatError(f"{name} is not valid JSON ({error})") from None

    def _starts_with_object(self) -> bool:
        with self.path.open("rb") as file:
            start = file.read(_BYTES_TO_PEEK)
        return start.lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"{")

    @contextmanager
    def _streaming(self) -> Iterator[IO[bytes]]:
        """Open the file for ijson, past any byte order mark, and turn its errors into ours."""
        with self.path.open("rb") as file:
            if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                file.seek(0)
            try:
                yield file
            except (ijson.JSONError, ValueError, RecursionError) as error:
                cause = str(error).splitlines()[0][:_MAX_CAUSE_CHARACTERS]
                raise FormatError(f"not valid JSON in UTF-8 ({cause})") from None


def value_at(value: Any, *keys: str) -> Any:
    """Return what lies under a path of keys, or None if the value has another shape."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def objects_in(value: Any) -> list[dict[str, Any]]:
    """Return the objects in a list. Anything but a list has none."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def text_of(value: Any) -> str:
    """Return a string as it is, the text of a list of content blocks, or else an empty string."""
    if isinstance(value, str):
        return value
    texts = (block.get("text") for block in objects_in(value))
    return "\n".join(text for text in texts if isinstance(text, str))


def _bounded_lines(file: IO[bytes]) -> Iterator[bytes]:
    """Yield each line of a file, cut to `MAX_ROW_BYTES`."""
    while line := file.readline(MAX_ROW_BYTES):
        yield line
        while len(line) == MAX_ROW_BYTES and not line.endswith(b"\n"):
            line = file.readline(MAX_ROW_BYTES)


def _parse_row(line: bytes) -> dict[str, Any] | None:
    """Return the object on a line, an empty one for a blank line, or None for anything else."""
    if not line.strip():
        return {}
    try:
        row = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
