"""Earlier versions of a file, where the user keeps it in git."""

import re
from collections.abc import Iterator
from pathlib import Path

from lessonnet.git.run import git

MAX_VERSIONS = 50

# A line of `git log --raw` is ":OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS".
_NEW_BLOB_OF_REGULAR_FILE = re.compile(r"(?m)^:\d+ 100\d+ \w+ (\w+)")


def committed_versions(file: Path) -> Iterator[bytes]:
    """Yield each version of a file in the checked-out history, newest first.

    A file outside git has none.
    """
    if not file.parent.is_dir():
        return
    log = git(
        "--literal-pathspecs",
        "log",
        f"-{MAX_VERSIONS}",
        "--format=",
        "--raw",
        "--no-abbrev",
        "--no-color",
        "--",
        file.name,
        cwd=file.parent,
    )
    distinct_blobs = dict.fromkeys(_NEW_BLOB_OF_REGULAR_FILE.findall(log.text))
    for blob in distinct_blobs:
        yield git("cat-file", "blob", blob, cwd=file.parent).output
