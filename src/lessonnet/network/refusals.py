"""Telling why a transfer failed: the host refused it, the user's git did, or nobody answered."""

import re

from lessonnet.errors import LessonnetError, UnreachableError
from lessonnet.git.run import GitResult, hide_credentials

_REJECTED_REF = re.compile(r"(?m)^!\t\S+\t(\[(?:remote )?rejected\].*)$")
_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|failed to update ref|cannot lock ref|failed to lock"
    r"|incorrect old value|reference already exists|stale info"
)
_REFUSED_BY_HOST = re.compile(
    r"(?i)(?:error:|HTTP) (?:40[137]|413)\b|authentication failed|could not read (?:user|pass)"
    r"|\b(?:denied|forbidden|not allowed|not authori[sz]ed|read[ -]only|archived)\b"
    r"|service not enabled|does not support|aborted by .*hook"
)
_REFUSED_BY_GIT = re.compile(
    r"(?i)transport +not allowed|plaintext credentials|dubious ownership|unsafe repository"
    r"|bad (?:\w+ )?config|host key verification failed|certificate (?:problem|verif)"
)
_QUOTED = re.compile(r"(?<!\w)'[^'\n]*'")
_NOTHING_LOST = "Nothing is lost: the next sync catches up."


class RejectedError(LessonnetError):
    """The network answered, and refused the push."""


class OvertakenError(RejectedError):
    """Another agent moved the branch first."""


class DeclinedError(RejectedError):
    """A rule of the host's refused the branch's move, as a protected branch does."""


def transfer_error(url: str, result: GitResult) -> UnreachableError:
    """Return the error for a network that could not be used at all, worded by its cause."""
    host = hide_credentials(url)
    cause = result.failure_message
    if _says(_REFUSED_BY_GIT, result):
        return UnreachableError(f"git's settings forbid using {host} ({cause}). {_NOTHING_LOST}")
    if _says(_REFUSED_BY_HOST, result):
        return UnreachableError(
            f"{host} refused access ({cause}). "
            f"Give git a credential for it, by a credential helper or an SSH agent. {_NOTHING_LOST}"
        )
    return UnreachableError(
        f"cannot reach {host} ({cause}). "
        f"Check the address, and that git can use it without asking for a password. {_NOTHING_LOST}"
    )


def push_error(url: str, result: GitResult) -> LessonnetError:
    """Return the error for a failed `git push --porcelain`."""
    host = hide_credentials(url)
    cause = result.failure_message
    rejected_ref = _REJECTED_REF.search(result.text)
    if rejected_ref is None:
        if _says(_REFUSED_BY_HOST, result) and not _says(_REFUSED_BY_GIT, result):
            return RejectedError(f"{host} refused the push: {cause}")
        return transfer_error(url, result)

    rejection = rejected_ref[1]
    if _LOST_RACE.search(rejection):
        return OvertakenError(f"{host} refused the push: {cause}")
    if "currently checked out" in rejection:
        return RejectedError(
            f"{host} has the shared branch checked out, so git refuses to push to "
            "it; use a bare repository (`git clone --bare`) as the network"
        )
    if "Working directory" in rejection or "working tree" in rejection:
        return RejectedError(f"{host} has uncommitted changes; commit or undo them there")
    return DeclinedError(f"{host} refused the push: {rejection} {cause}")


def _says(pattern: re.Pattern[str], result: GitResult) -> bool:
    """Search git's complaint, less the addresses that it quotes, which may hold any word."""
    return bool(pattern.search(_QUOTED.sub("", result.error)))
