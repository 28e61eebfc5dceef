"""Finding the lesson that a user means by a ref, a `lesson_id` or a path."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from lessonnet.errors import FormatError, UnknownLessonError
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref, is_lesson_file
from lessonnet.protocol.published import Published, metadata_for, read_published
from lessonnet.workspace.clock import now
from lessonnet.workspace.lesson_files import lesson_path_parts, own_refs, read_text, walk
from lessonnet.workspace.settings import DEFAULT_AGENT, NO_NETWORK, Settings

_MAX_COMPARED = 2000


@dataclass(frozen=True)
class Candidate:
    ref: Ref
    published: Published
    source: str
    """The name of the network that it came from, or NO_NETWORK."""
    path: str | None = None
    """Its file, if it is one of this workspace's own lessons."""


@dataclass(frozen=True)
class Unreadable:
    ref: str
    """The ref where that can be told, or else the path."""
    reason: str


def is_file_name(name: str) -> bool:
    # Unlike Path.is_file, this does not raise on a name that is too long to be a path.
    return os.path.isfile(name)  # noqa: PTH113


def from_network(
    index: NetworkIndex, refs: Sequence[str], settings: Settings
) -> Iterator[Candidate]:
    for entry, text in index.texts(refs):
        yield Candidate(entry.ref, read_published(parse_lesson(text)), settings.source)


def from_folder(folder: Path, settings: Settings) -> list[Candidate | Unreadable]:
    return [
        Unreadable(settings.relative(file), "a symlink, not a regular file")
        if file.is_symlink()
        else from_file(file, settings, folder)
        for file in walk(folder)
        if is_lesson_file(file.name)
    ]


def from_file(file: Path, settings: Settings, folder: Path | None = None) -> Candidate | Unreadable:
    try:
        if file.suffix.lower() != ".md":
            raise FormatError("not a .md file")
        lesson = parse_lesson(read_text(file))
        if not lesson.block.values.get("agent_origin") and file.is_relative_to(settings.lessons):
            return _own(lesson, file, settings)
        published = read_published(lesson)
        return Candidate(
            _ref_of(published, file, folder or file.parent.parent), published, NO_NETWORK
        )
    except FormatError as error:
        return Unreadable(settings.relative(file), str(error))


def resolve(name: str, settings: Settings, index: NetworkIndex) -> Candidate | Unreadable:
    if is_file_name(name):
        path = Path(name)
        return from_file(path.parent.resolve() / path.name, settings)
    spellings = spellings_of(name)
    for spelling in spellings:
        entries = index.named(spelling)
        if len(entries) > 1:
            refs = ", ".join(entry.ref for entry in entries)
            raise UnknownLessonError(f"{name} is the lesson_id of several; name one of {refs}")
        for candidate in from_network(index, [entry.ref for entry in entries], settings):
            return candidate
        if reason := index.refusal(spelling):
            return Unreadable(Ref(spelling), reason)
    for problem in index.problems():
        if problem.ref and (problem.ref in spellings or problem.ref.lesson_id in spellings):
            return Unreadable(problem.ref, f"{problem.path}: {problem.reason}")
    return _unpublished(name, settings, index)


def _unpublished(name: str, settings: Settings, index: NetworkIndex) -> Candidate | Unreadable:
    for spelling in (spellings := spellings_of(name)):
        if tombstone := index.tombstone(spelling):
            raise UnknownLessonError(f"{spelling} was retired by its author: {tombstone}")
    for ref, file in own_refs(settings).items():
        if ref in spellings:
            return from_file(file, settings)
    raise unknown_lesson_error(name, _worth_comparing(name, index))


def is_named(name: str, index: NetworkIndex) -> bool:
    return any(index.named(it) or index.refusal(it) for it in spellings_of(name))


def unknown_lesson_error(
    name: str, refs: Sequence[str], remedy: str = "try `lessonnet sync`, then `search`"
) -> UnknownLessonError:
    """The error for a name that is none of `refs`, suggesting those that are near it."""
    matcher = SequenceMatcher(b=name.lower()[:200], autojunk=False)

    def likeness(form: str) -> float:
        matcher.set_seq1(form)
        return matcher.ratio() if matcher.quick_ratio() >= 0.6 else 0.0

    def nearness(ref: str) -> float:
        forms = (ref, ref.partition("/")[2], ref.rpartition("/")[2])
        return max(*map(likeness, forms), 0.7 if name.lower() in ref else 0.0)

    scores = sorted((-nearness(ref), ref) for ref in refs)[:3]
    near = [ref for score, ref in scores if -score >= max(0.6, -scores[0][0] - 0.15)]
    hint = f"did you mean {' or '.join(near)}?" if near else remedy
    return UnknownLessonError(f"no lesson is named {name[:200]}; {hint}")


def spellings_of(name: str) -> list[str]:
    """The name as typed, and as the ref or id that it would be with the usual slips undone."""
    name = name.encode(errors="replace").decode().strip()
    spellings = [name, name.lower()]
    bare = re.sub(r"(?i)\.md$", "", name)
    for text in (bare, bare.removeprefix("agents/")):
        agent, _, rest = text.partition("/")
        with suppress(FormatError):
            spellings.append(Ref.parse(f"{agent.lower()}/{rest}"))
    return list(dict.fromkeys(spellings))


def _worth_comparing(name: str, index: NetworkIndex) -> list[str]:
    if index.size()[0] <= _MAX_COMPARED:
        return index.refs()
    name = spellings_of(name)[-1]
    by_words = [entry.ref for entry in index.search(name.rpartition("/")[2], None, None, 200)]
    return list({*by_words, *index.refs(name.partition("/")[0] + "/")[:_MAX_COMPARED]})


def _own(lesson: Lesson, file: Path, settings: Settings) -> Candidate:
    ref = Ref.of(settings.agent or DEFAULT_AGENT, lesson_path_parts(file, settings))
    published = Published(lesson, metadata_for(lesson, ref, now(), None))
    return Candidate(ref, published, NO_NETWORK, settings.relative(file))


def _ref_of(published: Published, file: Path, folder: Path) -> Ref:
    """A `lesson_id` is never split, so try it against each tail of the file's path."""
    agent = published.metadata.agent_origin
    for depth in range(1, len(file.parts)):
        with suppress(FormatError):
            ref = Ref.of(agent, file.parts[-depth:])
            if ref.lesson_id == published.metadata.lesson_id.lower():
                return ref
    parts = file.relative_to(folder).parts
    if agent in parts[:-1]:
        parts = parts[parts.index(agent) + 1 :]
    return Ref.of(agent, parts)
