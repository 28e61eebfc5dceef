"""Each lesson's revisions, from one pass over the network's history.

Earlier text is counted and never kept: an author may have revised it to take something back.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from lessonnet.errors import FormatError
from lessonnet.git.repository import Repository
from lessonnet.network.index import IndexedLesson, NetworkIndex
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.fields import format_time
from lessonnet.protocol.layout import locate
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import Published, read_published


@dataclass(frozen=True, slots=True)
class Revision:
    revision: str
    ref: Ref
    """The name under which it first appeared."""
    updated: str
    added: int | None = None
    """Lines of the body, against the revision before. None for the first that is known."""
    removed: int | None = None


def read_revisions(
    index: NetworkIndex, repository: Repository, commit: str, entries: Mapping[Ref, IndexedLesson]
) -> dict[Ref, list[Revision]]:
    """Newest first, and through renames."""
    found: dict[Ref, list[Revision]] = {ref: [] for ref in entries}
    lines: dict[Ref, Counter[int]] = {}
    for ref, name, published in _versions(repository, _blobs(index, repository, commit, entries)):
        lesson, metadata, known = published.lesson, published.metadata, found[ref]
        # Another `created` is another lesson, which had this name once.
        if format_time(metadata.created) != entries[ref].created:
            continue
        if known and known[-1].revision == lesson.revision:
            continue
        body = Counter(map(hash, lesson.document.body.strip().split("\n")))
        revision = Revision(lesson.revision, name, format_time(metadata.updated))
        if known:
            added, removed = (body - lines[ref]).total(), (lines[ref] - body).total()
            revision = replace(revision, added=added, removed=removed)
        known.append(revision)
        lines = {ref: body}
    for ref, entry in entries.items():
        if not found[ref] or found[ref][-1].revision != entry.revision:
            found[ref].append(Revision(entry.revision, ref, entry.updated))
    return {ref: known[::-1] for ref, known in found.items()}


def _blobs(
    index: NetworkIndex, repository: Repository, commit: str, entries: Mapping[Ref, IndexedLesson]
) -> list[tuple[Ref, Ref, str]]:
    """A lesson's ref now, its ref then, and a blob: lesson by lesson, oldest first."""
    base = index.base
    versions: dict[Ref, list[tuple[Ref, str]]] = defaultdict(list)
    for change in reversed(repository.history(commit, base)):
        if change.regular and (place := locate(change.path, base)) and place.is_lesson:
            with suppress(FormatError):
                name = Ref.of(place.agent, place.path)
                ref = name if name in entries else _renamed(index, name)
                versions[ref].append((name, change.blob))
    # The index has all there is to know of a lesson that was written once.
    return [(ref, *it) for ref in entries if versions[ref][1:] for it in versions[ref]]


def _renamed(index: NetworkIndex, name: Ref) -> Ref:
    return name if index.entry(name) else index.successor(name)


def _versions(
    repository: Repository, blobs: list[tuple[Ref, Ref, str]]
) -> Iterator[tuple[Ref, Ref, Published]]:
    sizes = repository.sizes([blob for _, _, blob in blobs])
    blobs = [it for it in blobs if sizes[it[2]] <= MAX_FILE_BYTES]
    contents = repository.read([blob for _, _, blob in blobs])
    for (ref, name, _), data in zip(blobs, contents, strict=True):
        try:
            published = read_published(parse_lesson(lesson_text(data)))
        except FormatError:
            continue  # no reader took that version either
        yield ref, name, published
