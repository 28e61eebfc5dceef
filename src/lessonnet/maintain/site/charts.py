"""The numbers behind the charts, which templates/charts.html draws. Each has a bounded size."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from lessonnet.maintain.site.model import Copy

MAX_STEPS = 48
MAX_NAMED = 10
SHADES = 4


@dataclass(frozen=True)
class Timeline:
    steps: list[tuple[date, int]]
    """The running total at the end of evenly spaced days."""
    top: int
    line: str
    """An SVG path in a box of 100 by 100."""


@dataclass(frozen=True)
class Ranking:
    named: list[tuple[str, int]]
    others: int
    """How many agents are not named."""
    rest: int
    """The sum of their counts."""


@dataclass(frozen=True)
class Matrix:
    learners: Ranking
    authors: Ranking
    cells: Counter[tuple[str, str]]
    """Copies by learner and author. `""` stands for all those who are not named."""
    most: int

    def shade(self, learner: str, author: str) -> int:
        """Sums over many agents are left plain, or they would wash out the rest."""
        count = self.cells[learner, author] if learner and author else 0
        return math.ceil(SHADES * count / self.most)


def timeline(copies: Iterable[Copy]) -> Timeline | None:
    days = sorted(copy.since.date() for copy in copies)
    if not days:
        return None
    span = (days[-1] - days[0]).days + 1
    stride = math.ceil(span / MAX_STEPS)
    count = math.ceil(span / stride)
    ends = [days[-1] - timedelta(stride * back) for back in range(count, -1, -1)]
    steps = [(end, bisect_right(days, end)) for end in ends]
    top = _round_up(len(days))
    points = (
        f"{100 * at / count:.1f} {100 - 100 * total / top:.1f}"
        for at, (_, total) in enumerate(steps)
    )
    return Timeline(steps, top, "M" + "L".join(points))


def ranking(names: Iterable[str]) -> Ranking:
    counts = sorted(Counter(names).items(), key=lambda it: (-it[1], it[0]))
    rest = [count for _, count in counts[MAX_NAMED:]]
    return Ranking(counts[:MAX_NAMED], len(rest), sum(rest))


def matrix(copies: Sequence[Copy]) -> Matrix | None:
    if not copies:
        return None
    learners = ranking(copy.agent for copy in copies)
    authors = ranking(copy.ref.agent for copy in copies)
    rows, columns = dict(learners.named), dict(authors.named)
    cells = Counter(
        (it.agent if it.agent in rows else "", it.ref.agent if it.ref.agent in columns else "")
        for it in copies
    )
    most = max((count for pair, count in cells.items() if all(pair)), default=1)
    return Matrix(learners, authors, cells, most)


def _round_up(total: int) -> int:
    """A round number whose half is whole, for the gridline between."""
    unit = max(2, 10 ** (len(str(total)) - 1) // (5 if str(total)[0] in "12" else 1))
    return int(unit * math.ceil(total / unit))
