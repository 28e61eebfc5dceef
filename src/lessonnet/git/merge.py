"""Merging two edits of one text, as git does."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from lessonnet.errors import LessonnetError
from lessonnet.git.run import git

MergeSide = Literal["mine", "theirs"]


class MergedText(NamedTuple):
    """The result of a merge."""

    text: str
    clean: bool
    """If it is not clean, the text holds conflict markers."""


def merge_texts(mine: str, base: str, theirs: str, prefer: MergeSide | None) -> MergedText:
    """Merge two edits of `base`. Where they conflict, take the side to `prefer`, if any."""
    arguments = ["merge-file", "--stdout"]
    if prefer == "mine":
        arguments.append("--ours")
    elif prefer == "theirs":
        arguments.append("--theirs")

    # Git labels its conflict markers with the names of the files.
    files = {"mine": mine, "base": base, "theirs": theirs}
    with TemporaryDirectory() as scratch:
        for name, text in files.items():
            Path(scratch, name).write_bytes(text.rstrip("\n").encode() + b"\n")
            arguments.append(name)
        result = git(*arguments, cwd=Path(scratch))

    # Git exits with an error for a conflict too, so only a lack of output is a failure.
    if not result.output:
        raise LessonnetError(f"git merge-file failed: {result.failure_message}")
    return MergedText(result.output.decode(), clean=result.ok)
