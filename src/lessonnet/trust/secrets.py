"""The screen on the way out: text that is shaped like a credential.

Every pattern is anchored on a literal and bounded, so a scan takes time in step with the text.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

ALLOW_MARKER = "lessonnet: allow-secret"
SHORTEST_SECRET = 20
"""With its prefix, and outside a URL."""

_KEY = "[A-Za-z0-9_-]"
_ALNUM = "[A-Za-z0-9]"
_BASE64 = "[A-Za-z0-9+/_=-]"

# Each kind is the prefix that gives it away, and then the part that is secret.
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
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{32}")
_PLACEHOLDER = re.compile(r"(?i)example|placeholder|redacted|your[_-]|x{6}")
_WORD = re.compile(r"[A-Z]?[a-z]{1,14}[0-9]{0,4}|[A-Z]{1,13}[0-9]{0,2}|[0-9]{1,8}[a-z]?")


@dataclass(frozen=True)
class Secret:
    """Where a credential is. It holds none of the credential, so it is safe to print."""

    line: int
    kind: str

    def __str__(self) -> str:
        return f"line {self.line} holds what looks like {self.kind}"


def find_secrets(text: str) -> list[Secret]:
    lines = text.split("\n")
    found = []
    for number, line in enumerate(lines, start=1):
        kind = _kind(line)
        if not kind and _PRIVATE_KEY.search(line):
            # Prose may name the armour line; a key has key material on it or just below.
            nearby = lines[number - 1 : number + 4]
            kind = "a private key" if any(map(_KEY_MATERIAL.search, nearby)) else None
        if kind and ALLOW_MARKER not in line:
            found.append(Secret(number, kind))
    return found


def redact(text: str) -> str:
    """`text` with whatever is shaped like a credential starred out."""
    for shape in _shapes().values():
        text = shape.sub(lambda m: m[0].replace(m[1], "***") if _is_random(m[1]) else m[0], text)
    return text


@cache
def _shapes() -> dict[str, re.Pattern[str]]:
    return {
        **{
            kind: re.compile(rf"(?<![A-Za-z0-9])(?:{prefix})({secret})")
            for kind, (prefix, secret) in _TOKENS.items()
        },
        "a password in a URL": re.compile(r"://[^\s/:@]{0,64}:([^\s/@$<{%][^\s/@]{7,255})@"),
        "a token in a URL": re.compile(rf"https?://({_KEY}{{20,255}})@"),
        "a credential in a header": re.compile(rf"\b(?:Bearer|Basic|token) ({_BASE64}{{24,255}})"),
        "a value assigned to a secret's name": re.compile(
            r"(?i:(?:api|access|account|private|secret)[ _-]?key|secret|token|passw(?:or)?d)"
            rf"""["'`*]{{0,3}}[ \t]{{0,8}}[:=][ \t"'`*]{{0,12}}"""
            rf"""({_BASE64}{{20,255}}+)(?![(\[]|\.\w)"""
        ),
    }


def _kind(line: str) -> str | None:
    if "://" not in line and max(map(len, line.split()), default=0) < SHORTEST_SECRET:
        return None
    for kind, shape in _shapes().items():
        if any(_is_random(match[1]) for match in shape.finditer(line)):
            return kind
    return None


def _is_random(value: str) -> bool:
    """Whether a machine drew this value, as opposed to a person typing words or a placeholder."""
    if _PLACEHOLDER.search(value):
        return False
    if all(_WORD.fullmatch(word) for word in re.split(r"[_/=.-]+", value) if word):
        return False
    if re.fullmatch(r"[a-z]{0,14}(?:[A-Z][a-z]{2,14})+", value):  # camelCase
        return False
    shares = [count / len(value) for count in Counter(value).values()]
    return -sum(share * math.log2(share) for share in shares) >= 2.5
