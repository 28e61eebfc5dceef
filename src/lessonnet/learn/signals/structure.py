"""Learning from the shape of the code: where notes of debt pile up, and what has moved."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from lessonnet.git.history import Commit, FileEdit, is_source
from lessonnet.git.run import git
from lessonnet.learn.observation import Observation
from lessonnet.learn.signals.history import ProjectHistory

RECENT_COMMITS = 600
"""After so many commits, nobody looks for a file in its old place."""

_MIN_NEW_NOTES = 3
_MIN_LINES_SPLIT_OUT = 10
_MIN_SPLIT_RATIO = 0.5
_MAX_SPLIT_RATIO = 3
"""In a split, the new files hold between half and three times the lines that the old one lost."""
_MAX_FILES_NAMED = 4


def debts(history: ProjectHistory) -> Iterator[Observation]:
    """Yield the files whose TODO and FIXME notes have grown, those that gained most first."""
    if len(history.commits) <= 1:
        return
    newest = history.commits[0]
    oldest = history.commits[-1]
    notes_now = _count_notes(history.repository, "HEAD")
    notes_then = _count_notes(history.repository, oldest.id)
    for file, growth in (notes_now - notes_then).most_common():
        if growth < _MIN_NEW_NOTES:
            break
        yield history.observation(
            kind="debt",
            key=file,
            title=f"Open notes in {file}",
            rule=(
                f"Read the TODO and FIXME notes in `{file}` before you build on it, and add none: "
                f"they have grown from {notes_then[file]} to {notes_now[file]}."
            ),
            file=file,
            commits=[newest],
            signal="negative",
            task_type="refactor",
        )


def _count_notes(repository: Path, revision: str) -> Counter[str]:
    """Count the lines with a TODO or FIXME in each source file of a revision."""
    grep = git("grep", "-I", "-c", "-z", "-w", "-E", "TODO|FIXME", revision, "--", cwd=repository)
    counts = re.findall(r"(?m)^\w+:(.*)\0(\d+)$", grep.text)
    return Counter({path: int(count) for path, count in counts if is_source(path)})


def moves(history: ProjectHistory) -> Iterator[Observation]:
    """Yield the source files that were recently split or renamed, the latest first."""
    for commit in history.commits[:RECENT_COMMITS]:
        edits = [
            edit for edit in commit.edits if is_source(edit.path) and not _is_hidden(edit.path)
        ]
        if not edits:
            continue
        if observation := _split(history, commit, edits) or _rename(history, commit, edits):
            yield observation


def _split(history: ProjectHistory, commit: Commit, edits: list[FileEdit]) -> Observation | None:
    """Return the lesson of a commit that moved code from one file into new files near it."""
    shrunk = max(edits, key=_lines_lost)
    if _lines_lost(shrunk) < _MIN_LINES_SPLIT_OUT:
        return None
    old_path = shrunk.old_path
    new_files = [
        edit
        for edit in edits
        if edit.status == "A"
        and edit.path in history.current_paths
        and _is_near(edit.path, old_path)
    ]
    ratio = sum(edit.added for edit in new_files) / _lines_lost(shrunk)
    if not _MIN_SPLIT_RATIO <= ratio <= _MAX_SPLIT_RATIO:
        return None

    names = ", ".join(f"`{edit.path}`" for edit in new_files[:_MAX_FILES_NAMED])
    return history.observation(
        kind="split",
        key=commit.id,
        title=f"{old_path} was split",
        rule=f"Code from `{old_path}` was split out into {names}. Look for it and extend it there.",
        file=old_path,
        commits=[commit],
        task_type="refactor",
    )


def _rename(history: ProjectHistory, commit: Commit, edits: list[FileEdit]) -> Observation | None:
    """Return the lesson of a commit that renamed files, if they still have their new names."""
    renames = [
        edit
        for edit in edits
        if edit.status == "R"
        and edit.path in history.current_paths
        and edit.old_path not in history.current_paths
    ]
    if not renames:
        return None

    first, *others = renames
    news = f"`{first.old_path}` is now `{first.path}`"
    if others:
        news += f", with {len(others)} more files"
    return history.observation(
        kind="move",
        key=commit.id,
        title=f"{first.old_path} has moved",
        rule=f"{news}. Use the new path, and do not bring back the old.",
        file=first.old_path,
        commits=[commit],
        task_type="refactor",
    )


def _lines_lost(edit: FileEdit) -> int:
    return edit.removed - edit.added


def _is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def _is_near(new_path: str, old_path: str) -> bool:
    """Return whether a new file is of an old one's type, and under its folder or its name."""
    old = PurePosixPath(old_path)
    is_under_same_folder = PurePosixPath(new_path).is_relative_to(old.parent)
    is_under_its_name = f"/{old.stem}/" in f"/{new_path}"
    return new_path.endswith(old.suffix) and (is_under_same_folder or is_under_its_name)
