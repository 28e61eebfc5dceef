"""What validation finds, and the rules that it goes by. A rule's name is public, and never changes.

`ERRORS` and `WARNINGS` list every rule, each with its usual remedy.
"""

from dataclasses import dataclass
from typing import Literal

from lessonnet.errors import FormatError
from lessonnet.trust.secrets import ALLOW_MARKER, redact

Severity = Literal["error", "warning"]

_REPUBLISH = "publish it with `lessonnet sync`, and do not edit the published file"

ERRORS = {
    "lesson-format": "mend the file",
    "lesson-schema": _REPUBLISH,
    "name": "rename it",
    "origin": "move it to its author's directory",
    "lesson-id": _REPUBLISH,
    "id-collision": "rename one of them",
    "case-collision": "rename one of them",
    "ref-collision": "rename one of them",
    "date-order": "correct the two times",
    "file-mode": "make it a plain file, with mode 644",
    "git-file": "delete it",
    "size": "shorten it",
    "record": "delete it, and `lessonnet sync` writes it again",
    "tombstone": "restore the file from git",
    "signature": "have the agent sync with a key that the roster lists",
    "secret": f"remove and revoke it, or if it is no secret, add `{ALLOW_MARKER}` to the line",
    "hidden-character": "delete the character",
    "network-file": "mend the file, and if it lists maintainers' keys run `lessonnet network sign`",
    "settings": "mend the file",
    "ledger": "restore the file from git or a backup",
    "revoked": "take it out of the change",
    "scope": "send that in a change of its own",
    "account": "ask a maintainer to list the account in network.toml",
    "created-moved": "put the old time back",
    "count-lowered": "restore the record, whose counts only ever rise",
}
WARNINGS = {
    "no-rule": "say what to do, in a sentence under `## Rule`",
    "no-trigger": "add to `match` some `commands`, `edits`, `errors` or `keywords`",
    "unknown-key": "rename or move the key",
    "bad-value": "mend the value",
    "idle-action": "add the command or the edit that it should refuse, or remove `action`",
    "always-budget": "shorten the rules, give some a trigger instead, or raise `recall.budget`",
    "broad-trigger": "name the mistake itself, with more of its words",
    "always-fires": "use a phrase that occurs only when the lesson matters",
    "bad-pattern": "mend the regex, or use a keyword",
    "bad-command": "write one program and its arguments, with no pipe or redirection",
    "gptme-keywords": "move it under `match`",
    "gptme-globs": "write `paths` in place of `globs`",
    "gptme-dashes": "reword the value",
    "gptme-template": "rename the file",
    "gptme-bom": "save it as UTF-8 with no byte-order mark",
    "screen": "read it, since adopters will need --force",
    "future-date": "check the author's clock",
    "updated-stale": _REPUBLISH,
    "missing-tombstone": "retire it with `lessonnet sync`, so that adopters' copies are disabled",
    "roster": "have the agent sync with a listed key as soon as this lands",
    "stray-file": "delete it",
}


@dataclass(frozen=True, order=True)
class Finding:
    """One error or warning, at one line of one file. Findings sort by their place."""

    path: str
    line: int
    rule: str
    severity: Severity
    message: str
    remedy: str


def new_finding(rule: str, path: str, message: str, *, line: int = 1, remedy: str = "") -> Finding:
    """Return a finding with its rule's severity and, unless one is given, its rule's remedy.

    Secrets are redacted, because findings are printed in public logs.
    """
    severity: Severity
    if rule in ERRORS:
        severity = "error"
        usual_remedy = ERRORS[rule]
    else:
        severity = "warning"
        usual_remedy = WARNINGS[rule]
    return Finding(
        path=redact(path),
        line=line,
        rule=rule,
        severity=severity,
        message=redact(message),
        remedy=remedy or usual_remedy,
    )


def finding_from_error(rule: str, path: str, error: FormatError) -> Finding:
    """Turn a parser's error into a finding.

    An error that knows its own next step gives it after a semicolon, and that becomes the remedy.
    """
    message, _, remedy = error.cause.partition("; ")
    return new_finding(rule, path, message, line=error.line or 1, remedy=remedy)
