"""The copies that this machine has had. One that it never had is missing, and not deleted."""

from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.files import fingerprint, read_bounded, write_atomically
from lessonnet.protocol.names import Ref
from lessonnet.protocol.schemas import MAX_JSON_BYTES, dump_stored, load_stored
from lessonnet.workspace.settings import Settings


class Seen:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._path = settings.local / f"copies-{settings.source}.json"
        self.copies: dict[Ref, str] = {}
        """The revision of each."""
        with suppress(FormatError, FileNotFoundError, AttributeError, KeyError):
            stored = load_stored(read_bounded(self._path, MAX_JSON_BYTES))
            if stored["owner"] == self._owner() and settings.lessons.is_dir():
                self.copies = {Ref.parse(ref): str(rev) for ref, rev in stored["copies"].items()}

    def save(self, copies: dict[Ref, str]) -> None:
        if copies != self.copies:
            write_atomically(self._path, dump_stored({"owner": self._owner(), "copies": copies}))

    def _owner(self) -> list[str]:
        """What was seen on another machine, or in another folder, says nothing about this one."""
        settings = self._settings
        return [fingerprint(settings.local / ".gitignore"), settings.relative(settings.adopted)]
