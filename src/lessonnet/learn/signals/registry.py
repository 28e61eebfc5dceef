"""The signals that are looked for in a repository's history."""

from collections.abc import Iterator
from itertools import islice

from lessonnet.learn.observation import Observation
from lessonnet.learn.signals import fixes, mistakes, structure
from lessonnet.learn.signals.history import ProjectHistory

MAX_CASES_PER_SIGNAL = 3

_SIGNALS = (
    fixes.issue_fixes,
    mistakes.reverts,
    mistakes.follow_ups,
    fixes.regression_tests,
    structure.debts,
    structure.moves,
)
"""Each yields its best cases first."""


def signal_observations(history: ProjectHistory) -> Iterator[Observation]:
    """Yield the few best cases of each signal."""
    for signal in _SIGNALS:
        yield from islice(signal(history), MAX_CASES_PER_SIGNAL)
