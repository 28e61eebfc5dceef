"""The words for a confidence."""

from typing import Literal

Band = Literal["validated", "reliable", "hypothesis", "experimental"]


def band(confidence: float) -> Band:
    if confidence > 0.9:
        return "validated"
    if confidence >= 0.7:
        return "reliable"
    return "hypothesis" if confidence >= 0.5 else "experimental"
