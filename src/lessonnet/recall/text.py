"""The text that an agent is given, and what it costs."""

import re

HEADING = "## Learned Patterns\n"
_OPENING = "- Based on prior experience: "
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]{1,2}|[^ ]")


def line(rule: str, confidence: float, path: str) -> str:
    word = "high" if confidence >= 0.7 else "medium" if confidence >= 0.5 else "low"
    stop = "" if rule.endswith((".", "!", "?", ":", "。")) else "."
    return f"{_OPENING}{rule}{stop} Confidence: {word}. Details: {path}\n"


def tokens(text: str) -> int:
    """An estimate that errs on the high side. Outside ASCII, a letter is over one token."""
    return len(_PIECE.findall(text)) + (len(text.encode()) - len(text) + 1) // 2


def without_injected(text: str) -> str:
    """What lessonnet wrote is no reason to recall another lesson."""
    if _OPENING not in text:
        return text
    kept = (it.partition(_OPENING)[0] for it in text.replace(HEADING, "").split("\n"))
    return "\n".join(kept)
