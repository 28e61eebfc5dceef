"""Remembering which copies this machine has had.

That is how a copy that somebody deleted is told from one that is only missing, as in a new clone.
"""

from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.files import fingerprint, read_bounded, write_atomically
from lessonnet.protocol.names import Ref
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.settings import Settings


class SeenCopies:
    """The copies from one network that were here when the last command ended."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._path = settings.local / f"copies-{settings.network_name}.json"
        self.revisions: dict[Ref, str] = {}
        with suppress(FormatError, FileNotFoundError, AttributeError, KeyError):
            self.revisions = self._load()

    def save(self, revisions: dict[Ref, str]) -> None:
        """Write the revision of each copy, unless that is what the file says already."""
        if revisions != self.revisions:
            stored = {"owner": self._owner(), "copies": revisions}
            write_atomically(self._path, dump_stored(stored))

    def _load(self) -> dict[Ref, str]:
        stored = load_stored(read_bounded(self._path, MAX_JSON_BYTES))
        if stored["owner"] != self._owner():
            return {}
        return {Ref.parse(ref): str(revision) for ref, revision in stored["copies"].items()}

    def _owner(self) -> list[str]:
        """Identify this machine and this folder: what was seen elsewhere says nothing here."""
        settings = self._settings
        return [fingerprint(settings.local / ".gitignore"), settings.relative(settings.adopted)]
