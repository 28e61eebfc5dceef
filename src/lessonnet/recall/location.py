"""Which lessons are recalled from, and where their index is kept."""

import os
import zlib
from pathlib import Path

from lessonnet.protocol.digests import sha256_of
from lessonnet.workspace.root import is_writable, local_folder

INDEX_FILE = ".recall-3.sqlite"
"""A change to the tables, or to what is read into them, takes a new number."""
BENCHMARK_LESSONS = "LESSONNET_LESSONS"
"""The environment variable that names the folder of lessons which a benchmark is run with."""

_KEY_DIGITS = 16


class IndexLocation:
    """A workspace to recall from. `lessons` and `agent` override its settings."""

    def __init__(
        self,
        root: Path,
        lessons: Path | None = None,
        agent: str | None = None,
        *,
        deadline: float | None = None,
    ) -> None:
        self.deadline = deadline
        """The `time.monotonic` after which indexing is left to the background, if there is one."""
        self.root = root
        self.lessons = lessons
        self.agent = agent
        self.in_benchmark = lessons is None and bool(os.environ.get(BENCHMARK_LESSONS))
        self.read_only = False
        self.folder: Path | None
        """Holds the index and the runs' journals. None if there is nowhere to write them."""
        if self.in_benchmark:
            self.folder = self.lessons = Path(os.environ[BENCHMARK_LESSONS]).absolute()
        elif is_writable(root):
            self.folder = local_folder(root)
        else:
            self.read_only = True
            self.folder = _folder_in_cache(root)

        name = INDEX_FILE
        if not self.in_benchmark and (lessons or agent):
            overrides = zlib.crc32(os.fsencode(f"{lessons} {agent}"))
            name = f"{INDEX_FILE}-{overrides:x}"
        self.index_file = self.folder / name if self.folder else None
        """None if the index is built in memory, for one use."""


def _folder_in_cache(root: Path) -> Path | None:
    """Return a workspace's folder in the user's cache, or None if that is read-only too."""
    from platformdirs import user_cache_path  # the hook loads it only for a read-only workspace

    folder = user_cache_path("lessonnet") / "recall" / sha256_of(os.fsencode(root))[:_KEY_DIGITS]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
