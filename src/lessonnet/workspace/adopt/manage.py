"""What an agent does with one lesson that it has: give feedback, drop it, or fork it."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lessonnet.errors import FormatError, LessonnetError, UnknownLessonError, UsageError
from lessonnet.files import write_atomically
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import MAX_NOTE_CHARACTERS
from lessonnet.trust.secrets import find_secrets
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.candidates import is_file_name, spellings_of, unknown_lesson_error
from lessonnet.workspace.adopt.copies import AdoptedCopy, authored_text, copy_path
from lessonnet.workspace.lesson_files import own_refs, read_text
from lessonnet.workspace.settings import ADOPTED, NO_NETWORK

FeedbackVerdict = Literal["helped", "harmed"]


@dataclass(frozen=True)
class Feedback:
    ref: str
    revision: str
    verdict: FeedbackVerdict
    counted: bool
    """False for an edited copy, which is not the text that others would adopt."""


@dataclass(frozen=True)
class Dropped:
    ref: str
    backups: list[str]


@dataclass(frozen=True)
class Forked:
    ref: str
    path: str
    forked_from: str


def find_adopted(holdings: AdoptedLessons, name: str) -> Ref:
    return _find(name, holdings, _adopted(holdings))


def give_feedback(
    holdings: AdoptedLessons, name: str, verdict: FeedbackVerdict, reason: str
) -> Feedback:
    reason = _fit_to_publish(reason)
    own = own_refs(holdings.settings)
    ref = _find(name, holdings, own | _adopted(holdings))
    if ref in own:
        try:
            revision = parse_lesson(read_text(own[ref])).revision
        except FormatError as error:
            raise FormatError(f"{holdings.settings.relative(own[ref])}: {error}") from None
        source, counted = NO_NETWORK, True
    else:
        copy = _readable(holdings, ref)
        revision, source, counted = copy.revision, copy.source, not copy.edited
    holdings.enter(
        "feedback", ref, revision, source, verdict=verdict, reason=reason, counted=counted
    )
    return Feedback(ref, revision, verdict, counted)


def drop(holdings: AdoptedLessons, name: str, reason: str) -> Dropped:
    revisions = holdings.stances.all_held_here()
    revisions |= {ref: copy.revision for ref, copy in holdings.copies.items()}
    paths = {ref: copy_path(holdings.settings, ref) for ref in revisions}
    ref = _find(name, holdings, paths | _adopted(holdings))
    revision = revisions.get(ref) or _readable(holdings, ref).revision
    backups = holdings.back_up(ref)
    holdings.drop(ref, revision, _text(reason) or "dropped by hand")
    return Dropped(ref, backups)


def fork(holdings: AdoptedLessons, name: str, to: str | None) -> Forked:
    settings = holdings.settings
    copy = _readable(holdings, find_adopted(holdings, name))
    place = copy.ref.file if to is None else to.removesuffix(".md") + ".md"
    ref = Ref.of(settings.require_agent(), place.removeprefix("lessons/").split("/"))
    path = settings.lessons / ref.file
    if ref.category.split("/")[0] == ADOPTED or "templates" in ref.category.split("/"):
        raise UsageError(f"{ref.category}/ is never published; name another place with --as")
    if ref in own_refs(settings) or os.path.lexists(path):
        raise LessonnetError(f"{ref} exists; name another place with --as CATEGORY/SLUG")
    origin = {"ref": copy.ref, "revision": copy.revision}
    # The claim was the author's, and the evidence stays with the author's revision.
    document = authored_text(copy.lesson).without("confidence", "share")
    document = document.with_key("forked_from", origin)
    if not settings.is_default:  # a private network's text must not reach the others unasked
        document = document.with_key("share", [settings.source])
    if not holdings.dry_run:
        write_atomically(path, document.text)
    holdings.drop(copy.ref, copy.revision, f"forked as {ref}")
    return Forked(str(ref), settings.relative(path), copy.ref)


def _adopted(holdings: AdoptedLessons) -> dict[Ref, Path]:
    return {ref: copy_path(holdings.settings, ref) for ref in (*holdings.copies, *holdings.broken)}


def _find(name: str, holdings: AdoptedLessons, files: dict[Ref, Path]) -> Ref:
    spellings: Collection[str] = spellings_of(name)
    if is_file_name(name):
        found = [ref for ref, file in files.items() if file.resolve() == Path(name).resolve()]
    else:
        spellings = {*spellings, holdings.index.successor(Ref(spellings_of(name)[-1]))}
        found = [ref for ref in files if ref in spellings or ref.lesson_id in spellings]
    if len(found) > 1:
        raise UnknownLessonError(f"{name} fits several lessons; name one of {', '.join(found)}")
    if found:
        return found[0]
    if is_file_name(name) or any(map(holdings.index.named, spellings)):
        raise UnknownLessonError(f"{name} is not adopted here")
    raise unknown_lesson_error(name, list(files), "`lessonnet status` lists those that are adopted")


def _readable(holdings: AdoptedLessons, ref: Ref) -> AdoptedCopy:
    if error := holdings.broken.get(ref):
        raise FormatError(
            f"{holdings.settings.relative(copy_path(holdings.settings, ref))}: {error}"
        )
    return holdings.copies[ref]


def _text(reason: str) -> str:
    reason = " ".join(reason.encode(errors="replace").decode().split())
    if len(reason) > MAX_NOTE_CHARACTERS:
        raise UsageError(f"the reason is over {MAX_NOTE_CHARACTERS} characters; shorten it")
    return reason


def _fit_to_publish(reason: str) -> str:
    if len(home := str(Path.home())) > 1:
        reason = reason.replace(f"{home}{os.sep}", f"~{os.sep}")
    if secrets := find_secrets(reason := _text(reason)):
        raise LessonnetError(
            f"the reason holds what looks like {secrets[0].kind}, and would be published; reword it"
        )
    return reason
