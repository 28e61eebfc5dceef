"""Reading and adding to `LOG.md`."""

from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.protocol.document import decode
from lessonnet.protocol.log import LOG_FILE, LogEntry, parse_log
from lessonnet.trust.secrets import find_secrets
from lessonnet.workspace.settings import Settings

MAX_LOG_BYTES = 16 * 1024 * 1024


def read_log(path: Path) -> list[LogEntry]:
    return parse_log(decode(_checked(path)))


def add_entry(settings: Settings, entry: LogEntry) -> None:
    """At the end. Every byte that is there stays."""
    for secret in find_secrets(entry.text):
        raise FormatError(f"the entry holds what looks like {secret.kind}; reword it")
    with settings.lock():
        old = _checked(path := settings.root / LOG_FILE).decode() or "# Log\n"
        new = "\n" * (2 - old.endswith("\n")) + entry.text.encode(errors="replace").decode()
        write_atomically(
            path.resolve(), old + (new.replace("\n", "\r\n") if "\r\n" in old else new)
        )


def _checked(path: Path) -> bytes:
    try:
        if len(data := read_bounded(path, MAX_LOG_BYTES) if path.exists() else b"") > MAX_LOG_BYTES:
            raise FormatError(
                f"over {MAX_LOG_BYTES // 1024**2} MiB; move the old entries elsewhere"
            )
        decode(data)
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None
    return data
