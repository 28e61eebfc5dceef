"""Finding an earlier revision of a lesson in a network's history."""

from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.git.repository import Repository
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson


def find_revision(mirror: Repository, commit: str, path: str, revision: str) -> Lesson | None:
    """Return a revision of the lesson at `path`, if it was there in `commit` or before."""
    changes = mirror.history(commit, path)
    blobs = list(dict.fromkeys(change.blob for change in changes if change.regular))
    sizes = mirror.sizes(blobs)
    for data in mirror.read([blob for blob in blobs if sizes[blob] <= MAX_FILE_BYTES]):
        with suppress(FormatError):
            lesson = parse_lesson(lesson_text(data))
            if lesson.revision == revision:
                return lesson
    return None
