"""Telling which of a benchmark's metrics are costs, meaning that lower is better."""

import re

from lessonnet.trust.proof import SCORE
from lessonnet.workspace.proof_settings import ProveSettings

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
"""One word of a name in snake_case, kebab-case, camelCase or CAPITALS."""

_COST_WORD = re.compile(
    r"""
      costs? | [a-z]*tokens
    | durations? | latency | latencies | (milli|micro|nano)?seconds
    | error(s|ed)? | fail(s|ed|ing|ures?)? | hallucinat(e[sd]?|ing|ions?) | violations?
    | (log)?loss(es)?
    | (sub|mis|time)?steps | turns | retries | (api|sys|tool)?calls
    """,
    re.VERBOSE,
)
"""Counts are listed only in the plural: `tokens` is a cost, and `token_accuracy` is not."""

_LEADING_COST_WORD = re.compile(r"time[sdr]?|timed?outs?|time(taken|spent)")
"""These mark a cost only as the first word: `time_s` is one, and `on_time` is not."""


def is_cost(metric: str, settings: ProveSettings) -> bool:
    """Return whether lower is better for a metric, by the settings or else by its name."""
    if metric == SCORE or metric in settings.higher_is_better:
        return False
    return metric in settings.lower_is_better or _is_named_like_a_cost(metric)


def _is_named_like_a_cost(metric: str) -> bool:
    """Look at the whole words of a name, so that `valid_returns` is not taken for `turns`."""
    words = [word[0].lower() for word in _WORD.finditer(metric)]
    if not words:
        return False
    if any(_COST_WORD.fullmatch(word) for word in words):
        return True
    if _LEADING_COST_WORD.fullmatch(words[0]):
        return True
    if "false" in words[:-1]:  # as in `false_positives`
        return True
    return words[-1] == "ms"
