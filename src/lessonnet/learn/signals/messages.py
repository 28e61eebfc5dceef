"""Reading commit messages: what a commit says that it is, and why it was made."""

import re

from lessonnet.git.history import Commit
from lessonnet.learn.observation import clipped, sentence

MAX_SUBJECT_CHARACTERS = 120
_MAX_REASON_CHARACTERS = 220
_MIN_REASON_WORDS = 4

_FIX = re.compile(r"(?i)\b(?:fix(?:e[sd])?|bug|crash|regression|hotfix)\b")
_FIXES_AN_ISSUE = re.compile(r"(?i)\bfixes:? (?:#|http)")
_FEATURE = re.compile(r"(?i)(?:implement|add support|support|introduce|make|keep|allow|move)\b")
_COSMETIC = re.compile(
    r"(?i)\b(?:typos?|docs?|documentation|\d+\.\d+\.\d+|docstrings?|lint\w*|style|comments?"
    r"|spelling|format\w*|mypy|typ(?:e|ing)s?|release|version|bump)\b"
)
_ISSUE = re.compile(r"(?i)(?:#|\bgh-|/issues/)(?P<number>\d+)|\b(?P<ticket>(?-i:[A-Z]{2,10})-\d+)")
_SUBJECT_DECORATION = re.compile(r"^(?:\w+(?:\(.*?\))?|\w+ #\d+): |\s*\(#\d+\)$")
"""A prefix such as `fix(parser): `, or a pull request's number at the end."""
_LINE_WITHOUT_REASON = re.compile(
    r"(?im)^(?:this reverts commit|[\w-]+-by:|(?:fix|clos|resolv|ref|see)\w*:? \S+$|pr-url"
    r"|https?:|[*-] ).*"
)


def describes_a_bug_fix(commit: Commit) -> bool:
    """Return whether a message tells of a fix, and not of a feature or a cosmetic change."""
    if not (_FIX.search(commit.subject) or _FIXES_AN_ISSUE.search(commit.body)):
        return False
    return not _FEATURE.match(plain_subject(commit)) and not is_cosmetic(commit.subject)


def is_cosmetic(subject: str) -> bool:
    return bool(_COSMETIC.search(subject))


def issue_named_by(commit: Commit) -> str | None:
    """Return the first issue that a message names, such as `#12` or `PROJ-12`."""
    issue = _ISSUE.search(f"{commit.subject}\n{commit.body}")
    if not issue:
        return None
    return issue["ticket"] or f"#{issue['number']}"


def plain_subject(commit: Commit) -> str:
    """Return a commit's subject as a rule quotes it: short, and without its prefix or number."""
    subject = _SUBJECT_DECORATION.sub("", commit.subject).rstrip(".")
    return clipped(subject, MAX_SUBJECT_CHARACTERS)


def reason_for(commit: Commit) -> str:
    """Return the first paragraph of a message that explains something. It may be empty."""
    for paragraph in _LINE_WITHOUT_REASON.sub("", commit.body).split("\n\n"):
        words = paragraph.split()
        if len(words) >= _MIN_REASON_WORDS and not words[-1].endswith(":"):
            return sentence(clipped(paragraph, _MAX_REASON_CHARACTERS))
    return ""
