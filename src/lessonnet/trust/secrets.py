"""Finding text that is shaped like a credential, before it leaves the machine.

Every pattern is anchored on a literal and bounded, so a scan takes time in step with the text.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

ALLOW_MARKER = "lessonnet: allow-secret"
"""A line that holds this is not reported."""
SHORTEST_SECRET = 20
"""The fewest characters that a credential has, with its prefix, unless it is in a URL."""
MASK = "***"

_MIN_ENTROPY_BITS = 2.5
"""The least Shannon entropy, for each character, of a value that counts as random."""
_KEY_MATERIAL_LINES = 5
"""How many lines are searched for a private key's material, starting at its armour line."""

_KEY = "[A-Za-z0-9_-]"
_ALNUM = "[A-Za-z0-9]"
_BASE64 = "[A-Za-z0-9+/_=-]"

# Each kind has two patterns: the prefix that gives it away, and the part that is secret.
_TOKENS = {
    "a GitHub token": ("gh[pousr]_|github_pat_", r"[A-Za-z0-9_]{30,255}"),
    "a GitLab token": ("gl(?:pat|dt|rt|ptt|cbt)-", f"{_KEY}{{20,255}}"),
    "an AWS access key": ("AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    "a model provider's API key": ("sk-|gsk_|xai-|pplx-|r8_", f"{_KEY}{{20,255}}"),
    "a Hugging Face token": ("hf_", f"{_ALNUM}{{30,255}}"),
    "a Google credential": (r"AIza|ya29\.|GOCSPX-", f"{_KEY}{{28,255}}"),
    "a Slack token": ("xox[abeprs]-|xapp-", f"{_KEY}{{20,255}}"),
    "a webhook's secret address": (
        r"hooks\.slack\.com/services/|discord\.com/api/webhooks/",
        "[A-Za-z0-9/_-]{30,255}",
    ),
    "a Stripe key": ("[sr]k_(?:live|test)_|whsec_", f"{_ALNUM}{{16,255}}"),
    "a package registry's token": ("npm_|pypi-(?=AgE)|dckr_pat_", f"{_KEY}{{27,255}}"),
    "a SendGrid key": (r"SG\.", rf"{_KEY}{{20,24}}\.{_KEY}{{39,50}}"),
    "a service's API token": (
        "ntn_|secret_|lin_api_|do[opr]_v1_|shp(?:at|ss)_|dapi|hvs[.]|sntrys_|tskey-|PMAK-|ATATT",
        f"{_KEY}{{30,255}}",
    ),
    "an age identity": ("AGE-SECRET-KEY-1", "[A-Z0-9]{50,70}"),
    "a JSON Web Token": ("eyJ", rf"{_KEY}{{10,512}}+\.eyJ{_KEY}{{10,4096}}+\.{_KEY}{{16,255}}"),
}
_PRIVATE_KEY_ARMOUR = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{32}")
_PLACEHOLDER = re.compile(r"(?i)example|placeholder|redacted|your[_-]|x{6}")
_WORD = re.compile(r"[A-Z]?[a-z]{1,14}[0-9]{0,4}|[A-Z]{1,13}[0-9]{0,2}|[0-9]{1,8}[a-z]?")


@dataclass(frozen=True)
class Secret:
    """The place and kind of a credential. It holds none of it, so it is safe to print."""

    line: int
    kind: str

    def __str__(self) -> str:
        return f"line {self.line} holds what looks like {self.kind}"


def find_secrets(text: str) -> list[Secret]:
    """Return one `Secret` for each line that holds a credential and no `ALLOW_MARKER`."""
    lines = text.split("\n")
    secrets = []
    for index, line in enumerate(lines):
        kind = _credential_kind(line)
        if not kind and _starts_private_key(lines, index):
            kind = "a private key"
        if kind and ALLOW_MARKER not in line:
            secrets.append(Secret(line=index + 1, kind=kind))
    return secrets


def redact(text: str) -> str:
    """Return `text` with the secret part of every credential starred out."""
    for pattern in _credential_patterns().values():
        text = pattern.sub(_mask_if_random, text)
    return text


@cache
def _credential_patterns() -> dict[str, re.Pattern[str]]:
    """Compile a pattern for each kind of credential. Its group `secret` is the secret part."""
    patterns = {
        kind: rf"(?<![A-Za-z0-9])(?:{prefix})(?P<secret>{secret})"
        for kind, (prefix, secret) in _TOKENS.items()
    }
    # These have no prefix of their own, and are known by what surrounds them.
    patterns |= {
        "a password in a URL": r"://[^\s/:@]{0,64}:(?P<secret>[^\s/@$<{%][^\s/@]{7,255})@",
        "a token in a URL": rf"https?://(?P<secret>{_KEY}{{20,255}})@",
        "a credential in a header": rf"\b(?:Bearer|Basic|token) (?P<secret>{_BASE64}{{24,255}})",
        "a value assigned to a secret's name": (
            r"(?i:(?:api|access|account|private|secret)[ _-]?key|secret|token|passw(?:or)?d)"
            rf"""["'`*]{{0,3}}[ \t]{{0,8}}[:=][ \t"'`*]{{0,12}}"""
            rf"(?P<secret>{_BASE64}{{20,255}}+)"
            r"(?![(\[]|\.\w)"  # a call, a subscript or an attribute is code
        ),
    }
    return {kind: re.compile(pattern) for kind, pattern in patterns.items()}


def _credential_kind(line: str) -> str | None:
    """Return the first kind of credential that a line holds, or None."""
    longest_word = max(map(len, line.split()), default=0)
    if longest_word < SHORTEST_SECRET and "://" not in line:
        return None
    for kind, pattern in _credential_patterns().items():
        if any(_is_random(match["secret"]) for match in pattern.finditer(line)):
            return kind
    return None


def _starts_private_key(lines: list[str], index: int) -> bool:
    """Return whether a private key begins at `lines[index]`.

    Prose may name the armour line. A real key has key material on it or just below.
    """
    if not _PRIVATE_KEY_ARMOUR.search(lines[index]):
        return False
    return any(_KEY_MATERIAL.search(line) for line in lines[index : index + _KEY_MATERIAL_LINES])


def _mask_if_random(match: re.Match[str]) -> str:
    if _is_random(match["secret"]):
        return match.group().replace(match["secret"], MASK)
    return match.group()


def _is_random(value: str) -> bool:
    """Return whether a machine drew this value, unlike words or a placeholder that were typed."""
    if _PLACEHOLDER.search(value):
        return False
    if all(_WORD.fullmatch(word) for word in re.split(r"[_/=.-]+", value) if word):
        return False
    if re.fullmatch(r"[a-z]{0,14}(?:[A-Z][a-z]{2,14})+", value):  # camelCase
        return False
    return _entropy_bits(value) >= _MIN_ENTROPY_BITS


def _entropy_bits(value: str) -> float:
    frequencies = [count / len(value) for count in Counter(value).values()]
    return -sum(frequency * math.log2(frequency) for frequency in frequencies)
