"""The one scrubber for text that may leave the machine."""

import re
from pathlib import Path

from lessonnet.trust.secrets import redact

_PASSWORD = re.compile(
    r"(?i)((?:passw(?:or)?d|passphrase|secret|token|api[_-]?key)(?:=|: | is )"
    r"|--(?:password|token|secret) | (?:-u|--user) \w+:"
    r"|\b(?:mysql\w*|login|redis-cli|sshpass)\b[^|;&`]{0,100}? -[pa] ?)[^\s`$]+"
)
"""A typed password has no shape, so it is known only by its place."""
_HOME = re.compile(r"(?:/home/|/Users/|\b[A-Z]:\\+Users\\+)[^/\\\s`'\"]+|(?<![\w.])/root(?![\w-])")


def scrub(text: str) -> str:
    """One line, with no secret, home folder or unprintable character."""
    if len(home := str(Path.home())) > 1:
        text = re.sub(rf"{re.escape(home)}(?![\w-])", "~", text)
    text = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return _HOME.sub("~", _PASSWORD.sub(r"\1***", redact(text)))
