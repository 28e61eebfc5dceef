"""Reading the shell commands of a transcript, and saying how one differs from another."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from lessonnet.trust.scrubber import scrub

MAX_COMMAND_CHARACTERS = 300

_MAX_DIFFERENCES = 2
_SIMILAR_WORDS = 0.5
_SIMILAR_SPELLING = 0.7

_OUTPUT_PLUMBING = re.compile(r"\s*2>&1|\s*\| *(?:head|tail)\b[^|;&]*$")
_LEADING_CD = re.compile(r"^cd \S+ *(?:&&|;) *(?=\S)")
_READ_ONLY = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|pwd|echo|which|type|wc|stat|file|diff|tree|env|test|sleep"
    r"|sed -n|git (?:status|log|diff|show|grep|branch$)|pip (?:list|show))(?: [^>]*)?$"
    r"|.* --(?:help|version)$"
)


class _Difference(NamedTuple):
    """Some words of one command, and those that another has in their place. Either may be none."""

    removed: list[str]
    added: list[str]

    def as_advice(self) -> str:
        removed = " ".join(self.removed)
        added = " ".join(self.added)
        if removed and added:
            return f"use `{added}` instead of `{removed}`"
        if added:
            return f"add `{added}`"
        return f"leave out `{removed}`"


def normalise_command(command: str) -> str:
    """Return a command on one line, without secrets or what only redirects or trims its output.

    A long command or one with a here-document is too particular to learn from, and comes back
    empty.
    """
    if len(command) > MAX_COMMAND_CHARACTERS or "<<" in command:
        return ""
    command = _OUTPUT_PLUMBING.sub("", command.replace("\\\n", " "))
    return scrub(command.strip().replace("\n", "; "))


def program_of(command: str) -> str:
    """Return the program that a command runs, with its subcommand if it has one: `git push`."""
    words = [word for word in _without_cd(command).split() if "=" not in word]
    match words:
        case [program, subcommand, *_] if subcommand.isalpha():
            return f"{program} {subcommand}"
        case [program, *_]:
            return program
    return command


def is_read_only(command: str) -> bool:
    """Return whether a command only looks around, and so cannot have fixed anything."""
    return bool(_READ_ONLY.match(_without_cd(command)))


def describe_change(failed: str, worked: str) -> str:
    """Say how a command that worked differs from one that failed, as in "add `--region eu`".

    The answer is empty unless both are tries at the same job.
    """
    if _READ_ONLY.match(worked):
        return ""
    failed_job = _without_cd(failed)
    worked_job = _without_cd(worked)
    both_change_folder = failed_job != failed and worked_job != worked
    if both_change_folder and failed_job != worked_job:
        return describe_change(failed_job, worked_job)

    old_words = failed.split()
    new_words = worked.split()
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    differences = [
        _Difference(removed=old_words[old_start:old_end], added=new_words[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]
    is_similar = matcher.ratio() >= _SIMILAR_WORDS or _is_spelt_alike(failed, worked)
    is_wrapped = f" {failed} " in f" {worked} "
    if not (is_similar or is_wrapped) or len(differences) > _MAX_DIFFERENCES:
        return ""
    if any(_makes_another_job(old_words, difference) for difference in differences):
        return ""
    return " and ".join(difference.as_advice() for difference in differences)


def _makes_another_job(command: list[str], difference: _Difference) -> bool:
    """Return whether a difference turns a command into one with another purpose.

    `npm ci` after `npm test` is a step on the way, and not another way to do the same.
    """
    if "install" in command:
        return False
    if "install" in difference.added:
        return True
    if not (difference.removed and difference.added):
        return False

    old_word = difference.removed[0]
    new_word = difference.added[0]
    program = command[0]
    subcommands = command[1:3]  # as in `npm run build`
    if old_word == program or old_word not in subcommands:
        return False
    return old_word.isalpha() and new_word.isalpha() and not _is_spelt_alike(old_word, new_word)


def _is_spelt_alike(old: str, new: str) -> bool:
    return SequenceMatcher(None, old, new).ratio() >= _SIMILAR_SPELLING


def _without_cd(command: str) -> str:
    return _LEADING_CD.sub("", command)
