"""Which lessons are recalled from, and where their index is kept."""

import os
import zlib
from pathlib import Path

from lessonnet.workspace.root import local_folder

INDEX_FILE = ".recall-2.sqlite"
"""A change to the tables, or to what is read into them, takes a new number."""
BENCHMARK_LESSONS = "LESSONNET_LESSONS"
"""The environment variable that names the folder of lessons which a benchmark is run with."""


class IndexLocation:
    """A workspace to recall from. `lessons` and `agent` override its settings."""

    def __init__(self, root: Path, lessons: Path | None = None, agent: str | None = None) -> None:
        self.root = root
        self.lessons = lessons
        self.agent = agent
        self.in_benchmark = lessons is None and bool(os.environ.get(BENCHMARK_LESSONS))
        if self.in_benchmark:
            self.lessons = Path(os.environ[BENCHMARK_LESSONS]).absolute()
            self.index_file = self.lessons / INDEX_FILE
        elif lessons or agent:
            overrides = zlib.crc32(os.fsencode(f"{lessons} {agent}"))
            self.index_file = local_folder(root) / f"{INDEX_FILE}-{overrides:x}"
        else:
            self.index_file = local_folder(root) / INDEX_FILE
