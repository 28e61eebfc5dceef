"""The way into the recall index, which sees to it that the index agrees with the files."""

from collections.abc import Iterator
from contextlib import contextmanager

from lessonnet.recall.index.reader import IndexState, RecallIndex, connect, read_state
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.stamps import signature, stamp_files, stamp_lessons


@contextmanager
def fresh_index(location: IndexLocation) -> Iterator[RecallIndex]:
    """Open a workspace's index, bringing it up to date first if any file has changed."""
    with connect(location.index_file) as db:
        state = read_state(db)
        if state is None or not _is_current(state, location):
            from lessonnet.recall.indexer import update_index

            state = update_index(db, location)
        yield RecallIndex(db, state)


def warm_index(location: IndexLocation) -> None:
    """Bring the index up to date now, so that the next prompt does not wait for it."""
    with fresh_index(location):
        pass


def _is_current(state: IndexState, location: IndexLocation) -> bool:
    if state.root != str(location.root):  # the workspace was moved or copied
        return False
    stamps = stamp_lessons(state.lessons_folder)
    stamps.update(stamp_files(state.watched_files))
    return state.signature == signature(stamps)
