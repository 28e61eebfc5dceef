"""Opening the adopted copies, and entering in the ledger what has happened to their files.

A crash or a person may have changed them since the last command. What git did to them, by showing
another moment of their history, is no decision and is not entered.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt.adopted_lessons import NOT_VOUCHING, AdoptedLessons
from lessonnet.workspace.adopt.copies import AdoptedCopy
from lessonnet.workspace.adopt.merge_bases import has_base, write_base
from lessonnet.workspace.settings import Settings

_DELETED = "the copy was deleted"


@contextmanager
def open_adopted_lessons(
    settings: Settings, index: NetworkIndex, *, dry_run: bool
) -> Iterator[AdoptedLessons]:
    """Read the copies and reconcile them with the ledger, and write the ledger on the way out.

    The caller holds the workspace's lock, unless this is a dry run.
    """
    adopted = AdoptedLessons(settings, index, dry_run=dry_run)
    _reconcile(adopted)
    try:
        yield adopted
    finally:
        adopted.flush()


def _reconcile(adopted: AdoptedLessons) -> None:
    seen = adopted.seen.revisions
    if seen and not adopted.settings.lessons.is_dir() and not adopted.in_git.keeps_lessons:
        seen.clear()  # the whole folder was lost, which is no decision on any one copy

    # By author and not by ref, since a revision stays the same when its lesson is renamed.
    vouched = {(copy.ref.agent, copy.revision) for copy in adopted.copies.values() if copy.vouches}
    for ref, revision in seen.items():
        if ref not in adopted.broken and (ref.agent, revision) not in vouched:
            _reconcile_seen(adopted, ref, revision)
    for ref, revision in adopted.stances.all_held_here().items():
        if ref not in seen and (ref.agent, revision) not in vouched:
            _reconcile_unseen(adopted, ref, revision)
    for copy in adopted.copies.values():
        _reconcile_present(adopted, copy, is_vouched=(copy.ref.agent, copy.revision) in vouched)


def _reconcile_seen(adopted: AdoptedLessons, ref: Ref, revision: str) -> None:
    """Enter that a copy which this machine had was replaced or deleted, if it was."""
    if copy := adopted.copies.get(ref):
        if copy.revision != revision:
            adopted.release_if_held(ref, revision, copy.source, "the copy was replaced")
        return
    was_renamed = adopted.index.successor(ref, revision) in adopted.copies
    if was_renamed or adopted.stances.dropped(ref):
        return
    if adopted.in_git.was_deleted(ref, revision):
        adopted.drop(ref, revision, _DELETED)
    elif adopted.stances.holds(ref, revision) or adopted.in_git.is_committed(ref):
        adopted.missing[ref] = revision


def _reconcile_unseen(adopted: AdoptedLessons, ref: Ref, revision: str) -> None:
    """Enter that a commit deleted a copy before this machine had it, as in a fresh clone."""
    names = (ref, adopted.index.successor(ref, revision))
    if any(name in adopted.copies or name in adopted.broken for name in names):
        return
    if adopted.in_git.keeps_lessons and adopted.in_git.was_deleted(ref, revision):
        adopted.drop(ref, revision, _DELETED)


def _reconcile_present(adopted: AdoptedLessons, copy: AdoptedCopy, *, is_vouched: bool) -> None:
    """Enter that a copy is held, or that it is not, if the ledger says otherwise.

    `is_vouched` is whether any copy of its revision is active and unedited.
    """
    settings = adopted.settings
    if not adopted.dry_run and not copy.edited and not has_base(settings, copy):
        write_base(settings, copy.lesson)
    if settings.guest or adopted.stances.dropped_elsewhere(copy.ref, copy.revision):
        return
    if copy.vouches and not adopted.stances.holds(copy.ref, copy.revision):
        if adopted.in_git.shows_present(copy.ref):
            adopted.renew(copy, "it has a copy")
    elif not is_vouched:
        adopted.release_if_held(copy.ref, copy.revision, copy.source, NOT_VOUCHING)
