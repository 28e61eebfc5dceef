"""Something that a source shows, which may become a draft."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from lessonnet.matching.words import content_words, is_common, words

Signal = Literal["positive", "negative"]


@dataclass(frozen=True)
class Observation:
    kind: str
    key: str
    """Equal for two observations of one thing. Likeness never decides that."""
    title: str
    rule: str
    keywords: tuple[str, ...]
    signal: Signal
    confidence: float
    sources: tuple[str, ...]
    task_type: str = "any"
    role: str = "any"
    context: str = ""
    needs: int = 1
    """How many sources it takes to be worth a draft."""


def clipped(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"


def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text.endswith((".", "!", "?", "…")) else f"{text}."


def phrases(text: str, most: int = 3) -> tuple[str, ...]:
    """Triggers for prose: pairs of telling words that are side by side, or else rare words."""
    telling, lowered, all_words = set(content_words(text)), text.lower(), words(text)
    pairs = [
        f"{one} {two}"
        for one, two in pairwise(all_words)
        if {one, two} <= telling and f"{one} {two}" in lowered and min(len(one), len(two)) > 1
    ]
    pairs.sort(key=lambda pair: sum(map(is_common, pair.split())))
    rare = sorted((it for it in telling if not is_common(it)), key=lambda it: (-len(it), it))
    return tuple(dict.fromkeys(pairs or rare or [clipped(text, 60)]))[:most]
