"""The text that an agent is given, and what it costs in tokens."""

import re

HEADING = "## Learned Patterns\n"
MAX_QUERY_CHARACTERS = 100_000

_OPENING = "- Based on prior experience: "
_SENTENCE_ENDS = (".", "!", "?", ":", "。")
_TOKEN = r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]{1,2}|[^ ]"

_REFUSED = "lessonnet stopped this call before it ran, because it matches a known mistake.\n"
_IF_STOPPED = (
    "Follow the rule. If it does not apply here, make exactly the same call again, "
    "and it will go through.\n"
)
_IF_BLOCKED = (
    "This call will always be refused, so do not repeat it or work around the refusal. "
    "Follow the rule. If it does not apply here, ask the person you are working for.\n"
)
_WARNING = "This call matches a known mistake. Nothing has stopped it, so that is up to you.\n"
_IF_WARNED = "Follow the rule. If it does not apply here, go ahead.\n"
_IF_FORBIDDEN = (
    "Do not make the call. Follow the rule. "
    "If it does not apply here, ask the person you are working for.\n"
)


def line(rule: str, confidence: float, path: str) -> str:
    """Return the line that tells an agent of one lesson."""
    if not rule.endswith(_SENTENCE_ENDS):
        rule += "."
    return f"{_OPENING}{rule} Confidence: {_in_words(confidence)}. Details: {path}\n"


def refusal(lines: str, *, is_final: bool) -> str:
    """Return the reason for refusing a call: its lessons' lines, and how to go on."""
    return _REFUSED + lines + (_IF_BLOCKED if is_final else _IF_STOPPED)


def as_warning(text: str) -> str:
    """Reword a `refusal` for an agent that only asked about a call. Other text stays as it is."""
    for ending, is_final in ((_IF_STOPPED, False), (_IF_BLOCKED, True)):
        if text.startswith(_REFUSED) and text.endswith(ending):
            lines = text.removeprefix(_REFUSED).removesuffix(ending)
            return _WARNING + lines + (_IF_FORBIDDEN if is_final else _IF_WARNED)
    return text


def tokens(text: str) -> int:
    """Estimate a text's tokens, erring on the high side. Outside ASCII, a letter is over one."""
    extra_bytes = len(text.encode()) - len(text)
    return len(re.findall(_TOKEN, text)) + (extra_bytes + 1) // 2


def cleaned(text: str, limit: int = MAX_QUERY_CHARACTERS) -> str:
    """Return text that SQLite can take, cut to its two ends and less what lessonnet wrote."""
    if len(text) > limit:
        text = f"{text[: limit // 2]}\n{text[-limit // 2 :]}"
    return without_injected(text.encode(errors="replace").decode().replace("\0", " "))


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
