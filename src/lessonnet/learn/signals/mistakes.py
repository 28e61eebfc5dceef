"""Learning from commits that went wrong: those that were reverted, or patched soon after."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from lessonnet.git.history import Commit
from lessonnet.learn.observation import Observation, clipped
from lessonnet.learn.signals.history import ProjectHistory
from lessonnet.learn.signals.messages import (
    MAX_SUBJECT_CHARACTERS,
    is_cosmetic,
    plain_subject,
    reason_for,
)

FOLLOW_UP_SECONDS = 24 * 3600

_REVERT_SUBJECT = re.compile(r'Revert "(?P<original>.*)"')
_HINTS_AT_A_SLIP = re.compile(
    r"(?i)\b(?:oops|forgot\w*|missed|missing|follow[- ]?up|fixup|hotfix|fix(?:e[sd])?|again)\b"
)
_ADMITS_A_SLIP = re.compile(r"(?i)\b(?:oops|forgot\w*|missed|follow[- ]?up|fixup)\b")
_NAMES_A_DEFECT = re.compile(
    r"(?i)\b(?:crash\w*|bug|errors?|null|nil|none|broken?|regression|leak|race|off.by.one|guard"
    r"|empty|missing|wrong|fail\w*|exception|import)\b"
)


def reverts(history: ProjectHistory) -> Iterator[Observation]:
    """Yield the changes that were reverted and never came back, first those with a reason."""
    by_prefix = {commit.id_prefix: commit for commit in history.commits}
    subject_counts = Counter(commit.subject for commit in history.commits)
    for commit in sorted(history.commits, key=lambda commit: not reason_for(commit)):
        subject = _reverted_subject(commit, by_prefix)
        if not subject or is_cosmetic(subject):
            continue
        came_back = (
            history.was_reverted(commit)
            or subject_counts[subject] > 1
            or subject.startswith("Revert")
        )
        if came_back:
            continue

        reason = reason_for(commit)
        file = history.main_file(commit)
        if not file and reason:
            # A revert that touches no source code counts only if it explains itself.
            file = history.first_current(edit.path for edit in commit.edits)
        if not file:
            continue
        change = clipped(subject, MAX_SUBJECT_CHARACTERS)
        yield history.observation(
            kind="revert",
            key=commit.id,
            title=subject,
            rule=f'Do not redo "{change}" in `{file}`: it was reverted. {reason}',
            file=file,
            commits=[commit],
            signal="negative",
            title_triggers=True,
        )


def _reverted_subject(commit: Commit, by_prefix: dict[str, Commit]) -> str | None:
    """Return the subject of the commit that a commit reverts, if it reverts one."""
    if original := by_prefix.get(commit.reverted_prefix):
        return original.subject
    quoted = _REVERT_SUBJECT.match(commit.subject)
    return quoted["original"] if quoted else None


def follow_ups(history: ProjectHistory) -> Iterator[Observation]:
    """Yield the slips that their author had to mend in the very next commit."""
    for follow_up, original in pairwise(history.commits):
        if not _is_follow_up(follow_up, original):
            continue
        file = history.main_file(original)
        if not file:
            continue
        if rule := _follow_up_rule(history, file, original=original, follow_up=follow_up):
            yield history.observation(
                kind="follow-up",
                key=follow_up.id,
                title=plain_subject(follow_up),
                rule=rule,
                file=file,
                commits=[follow_up, original],
                signal="negative",
                title_triggers=True,
            )


def _is_follow_up(commit: Commit, previous: Commit) -> bool:
    """Return whether a commit looks like its author's quick patch of the previous one."""
    if commit.author != previous.author or not 0 <= commit.time - previous.time < FOLLOW_UP_SECONDS:
        return False
    if commit.reverts or is_cosmetic(commit.subject):
        return False
    return bool(_HINTS_AT_A_SLIP.search(commit.subject))


def _follow_up_rule(
    history: ProjectHistory, file: str, *, original: Commit, follow_up: Commit
) -> str | None:
    """Word the lesson of a follow-up, if it added a forgotten file or mended the same one."""
    admits_a_slip = _ADMITS_A_SLIP.search(follow_up.subject)
    touched = {edit.path for edit in original.edits}
    forgotten = history.first_current(
        edit.path for edit in follow_up.edits if edit.path not in touched
    )
    if admits_a_slip and forgotten:
        return (
            f"When you change `{file}`, check `{forgotten}` too. "
            f'Leaving it out took a follow-up: "{plain_subject(follow_up)}".'
        )
    if file in follow_up.source_paths and (
        admits_a_slip or _NAMES_A_DEFECT.search(follow_up.subject)
    ):
        return (
            f'When you change `{file}` as in "{plain_subject(original)}", '
            f'check what had to be patched within a day: "{plain_subject(follow_up)}".'
        )
    return None
