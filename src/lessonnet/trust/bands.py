"""The words that describe a confidence to a person."""

from typing import Literal

Band = Literal["validated", "reliable", "hypothesis", "experimental"]

_VALIDATED_ABOVE = 0.9
_RELIABLE_FROM = 0.7
_HYPOTHESIS_FROM = 0.5


def band(confidence: float) -> Band:
    """Return the word for a confidence between 0 and 1."""
    if confidence > _VALIDATED_ABOVE:
        return "validated"
    if confidence >= _RELIABLE_FROM:
        return "reliable"
    if confidence >= _HYPOTHESIS_FROM:
        return "hypothesis"
    return "experimental"
