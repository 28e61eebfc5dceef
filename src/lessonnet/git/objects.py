"""Asking whether the user's repository has ever stored a file's present content."""

from pathlib import Path

from lessonnet.errors import LessonnetError
from lessonnet.git.run import git

# A partial clone would otherwise ask its remote for the object. Naming each protocol outranks a
# user's own leave to use it.
_NO_FETCHING = [
    (f"protocol{name}.allow", "never") for name in ("", ".file", ".git", ".http", ".https", ".ssh")
]


def may_be_stored(file: Path) -> bool:
    """Return whether git has a file as it is now: in the index, a stash or any commit.

    If git cannot say, the answer is yes.
    """
    if not file.is_file():
        return True
    try:
        blob = git("hash-object", "--", file.name, cwd=file.parent)
    except LessonnetError:  # git is not installed
        return True
    if not blob.ok:
        return True
    found = git(
        "cat-file", "--batch-check", cwd=file.parent, stdin=blob.output, config=_NO_FETCHING
    )
    return not (found.ok and found.text.endswith(" missing"))
