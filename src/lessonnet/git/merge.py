"""Merging two edits of one text, as git does."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from lessonnet.errors import LessonnetError
from lessonnet.git.run import git

MergeSide = Literal["mine", "theirs"]


def merge_texts(mine: str, base: str, theirs: str, prefer: MergeSide | None) -> tuple[str, bool]:
    """The result, and whether it is clean. If it is not, it holds conflict markers."""
    options = {None: (), "mine": ("--ours",), "theirs": ("--theirs",)}[prefer]
    texts = {"mine": mine, "base": base, "theirs": theirs}
    with TemporaryDirectory() as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_bytes(text.rstrip("\n").encode() + b"\n")
        merged = git("merge-file", "--stdout", *options, *texts, cwd=Path(scratch))
    if not merged.output:
        raise LessonnetError(f"git merge-file failed: {merged.failure_message}")
    return merged.output.decode(), merged.ok
