"""Finding, among the lessons that a workspace has, the one that a user means."""

from collections.abc import Mapping
from pathlib import Path

from lessonnet.errors import FormatError, UnknownLessonError
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.candidates import is_existing_file, spellings_of
from lessonnet.workspace.adopt.copies import AdoptedCopy, copy_path
from lessonnet.workspace.adopt.suggestions import unknown_lesson_error


def find_ref(name: str, files: Mapping[Ref, Path], index: NetworkIndex) -> Ref:
    """Return the one ref in `files` that `name` means, or raise UnknownLessonError.

    The name is a path, a ref or a `lesson_id`. A ref that its author has since renamed works too.
    """
    is_path = is_existing_file(name)
    spellings = spellings_of(name)
    if is_path:
        target = Path(name).resolve()
        matches = [ref for ref, file in files.items() if file.resolve() == target]
    else:
        corrected = Ref(spellings[-1])
        spellings.append(index.successor(corrected))
        matches = [ref for ref in files if ref in spellings or ref.lesson_id in spellings]
    if len(matches) > 1:
        raise UnknownLessonError(f"{name} fits several lessons; name one of {', '.join(matches)}")
    if matches:
        return matches[0]
    if is_path or any(index.named(spelling) for spelling in spellings):
        raise UnknownLessonError(f"{name} is not adopted here")
    remedy = "`lessonnet status` lists those that are adopted"
    raise unknown_lesson_error(name, list(files), remedy)


def copy_files(adopted_lessons: AdoptedLessons) -> dict[Ref, Path]:
    """Return the file of every copy, whether it can be read or not."""
    refs = [*adopted_lessons.copies, *adopted_lessons.broken]
    return {ref: copy_path(adopted_lessons.settings, ref) for ref in refs}


def readable_copy(adopted_lessons: AdoptedLessons, ref: Ref) -> AdoptedCopy:
    """Return the copy of a lesson, or raise a FormatError that names its file if it is broken."""
    if error := adopted_lessons.broken.get(ref):
        settings = adopted_lessons.settings
        raise FormatError(f"{settings.relative(copy_path(settings, ref))}: {error}")
    return adopted_lessons.copies[ref]


def find_adopted(adopted_lessons: AdoptedLessons, name: str) -> Ref:
    """Return the ref of the copy that `name` means, or raise UnknownLessonError."""
    return find_ref(name, copy_files(adopted_lessons), adopted_lessons.index)
