"""Noticing a credential in a network's address, before it is committed with the settings."""

import re

from lessonnet.trust.secrets import find_secrets

_PASSWORD = re.compile(r"://[^/@:\s]*:[^/\s]+@")

REMEDY = "take it out and give it to git's credential helper, and revoke it if it was committed"


def holds_credential(text: str) -> bool:
    """Return whether text has a URL with a password, however weak, or anything like a token.

    A user's name alone is none: some forges put one in every address.
    """
    return bool(_PASSWORD.search(text) or find_secrets(text))
