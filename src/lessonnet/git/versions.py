"""Earlier versions of a file, where the user keeps it in git."""

import re
from collections.abc import Iterator
from pathlib import Path

from lessonnet.git.run import git

MAX_VERSIONS = 50


def committed_versions(file: Path) -> Iterator[bytes]:
    """The file's contents in the checked-out history, newest first. Nothing outside git."""
    if not file.parent.is_dir():
        return
    log = git(
        *("--literal-pathspecs", "log", f"-{MAX_VERSIONS}", "--format=", "--raw", "--no-abbrev"),
        *("--no-color", "--", file.name),
        cwd=file.parent,
    )
    for blob in dict.fromkeys(re.findall(r"(?m)^:\d+ 100\d+ \w+ (\w+)", log.text)):
        yield git("cat-file", "blob", blob, cwd=file.parent).output
