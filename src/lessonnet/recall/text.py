"""The text that an agent is given, and what it costs in tokens."""

import re

HEADING = "## Learned Patterns\n"

_OPENING = "- Based on prior experience: "
_SENTENCE_ENDS = (".", "!", "?", ":", "。")
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]{1,2}|[^ ]")


def line(rule: str, confidence: float, path: str) -> str:
    """Return the line that tells an agent of one lesson."""
    if not rule.endswith(_SENTENCE_ENDS):
        rule += "."
    return f"{_OPENING}{rule} Confidence: {_in_words(confidence)}. Details: {path}\n"


def tokens(text: str) -> int:
    """Estimate a text's tokens, erring on the high side. Outside ASCII, a letter is over one."""
    extra_bytes = len(text.encode()) - len(text)
    return len(_TOKEN.findall(text)) + (extra_bytes + 1) // 2


def without_injected(text: str) -> str:
    """Remove what lessonnet itself wrote, which is no reason to recall another lesson."""
    if _OPENING not in text:
        return text
    kept = []
    for text_line in text.replace(HEADING, "").split("\n"):
        before_lesson, _, _ = text_line.partition(_OPENING)
        kept.append(before_lesson)
    return "\n".join(kept)


def _in_words(confidence: float) -> str:
    if confidence >= 0.7:
        return "high"
    if confidence >= 0.5:
        return "medium"
    return "low"
