"""A lesson's *state*: as much of it as the other agents can tell apart.

Files, commits and the network's history are all compared by state.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple, TypeVar

from lessonnet.errors import FormatError
from lessonnet.git.repository import Repository
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.workspace.publish.directory import OwnDirectory

_T = TypeVar("_T")


class State(NamedTuple):
    revision: str
    confidence: str = ""
    """The author's claim, which can change while the revision does not."""


NOT_SHARED = State("not shared")
"""The state of a lesson that is retired, or whose file is missing or kept back."""
UNREADABLE = State("unreadable")


def state_of(lesson: Lesson) -> State:
    """Return the state of a lesson that is shared."""
    return State(lesson.revision, str(lesson.document.header.data.get("confidence", "")))


def published_states(
    refs: Iterable[Ref], directory: OwnDirectory, mirror: Repository
) -> dict[Ref, list[State]]:
    """Return the states that each lesson has had in the network's history, oldest first."""
    states: dict[Ref, list[State]] = defaultdict(list)
    ref_of_path = {directory.path_of(ref): ref for ref in refs}
    if not ref_of_path or not directory.commit:
        return states
    history = mirror.history(directory.commit, directory.path)
    changes = [change for change in reversed(history) if change.path in ref_of_path]
    sizes = mirror.sizes(sorted({change.blob for change in changes if change.regular}))
    blobs = [blob for blob, size in sizes.items() if size <= MAX_FILE_BYTES]
    state_of_blob = {}
    for blob, data in zip(blobs, mirror.read(blobs), strict=True):
        with suppress(FormatError):
            state_of_blob[blob] = state_of(parse_lesson(lesson_text(data)))
    for change in changes:
        state = NOT_SHARED if change.deleted else state_of_blob.get(change.blob, UNREADABLE)
        states[ref_of_path[change.path]].append(state)
    return states


def went_through(history: Sequence[_T], steps: Iterable[_T]) -> bool:
    """Return whether a history has all these steps in order. A repeated step counts once."""
    rest = iter(history)
    return all(step in rest for step, _repeats in groupby(steps))
