"""What the reader of a transcript format provides, and the clues by which it knows its files."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from lessonnet.errors import FormatError
from lessonnet.learn.readers.events import TranscriptEvent
from lessonnet.learn.streams import JsonFile

_ROWS_TO_RECOGNISE = 200


@dataclass(frozen=True, slots=True)
class Clue:
    """A small piece of a file, which may give away its format."""

    path: Path
    row: dict[str, Any] = field(default_factory=dict)
    """One of the first rows, when the file is read as JSON Lines. Otherwise it is empty."""
    key: str | None = None
    """One of the top-level keys, when the file is read as one JSON document."""


class Reader(Protocol):
    """A transcript format. A module that defines these three names is one."""

    NAME: str
    """What people call the format."""

    def recognises(self, clue: Clue) -> bool:
        """Return whether the clue shows that its file is in this format."""

    def events(self, file: JsonFile) -> Iterator[TranscriptEvent]:
        """Yield what happened, in order, without holding the whole file in memory.

        What the host injected into the conversation is left out: the user did not say it.
        """


def clues_in(path: Path) -> Iterator[Clue]:
    """Yield the clues to a file's format, reading no further than the caller asks.

    The first is the path alone. A suffix is only a hint, so the file is then read both as JSON
    Lines and as one document, in the likelier way first.
    """
    yield Clue(path)
    if path.suffix.lower() == ".json":
        yield from _key_clues(path)
        yield from _row_clues(path)
    else:
        yield from _row_clues(path)
        yield from _key_clues(path)


def _row_clues(path: Path) -> Iterator[Clue]:
    for _, row in islice(JsonFile(path).rows(), _ROWS_TO_RECOGNISE):
        yield Clue(path, row=row)


def _key_clues(path: Path) -> Iterator[Clue]:
    with suppress(FormatError):  # some other program's JSON, with comments perhaps
        for key in JsonFile(path).top_level_keys():
            yield Clue(path, key=key)
