"""Fits the coefficients and the cuts in `lessonnet.recall.relevance`, on the tuning queries.

Run it after any change to how text is scored, and paste in what it prints.
"""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import numpy
from libraries import (
    Labelled,
    in_threes,
    is_held_out,
    make_workspace,
    padded,
    real_lessons,
    tuning_queries,
)
from rich.progress import track
from sklearn.linear_model import LogisticRegression
from swe_runs import read_steps

from lessonnet.matching.signatures import signature
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query, failure_query
from lessonnet.recall.relevance import Calibration, Signals, crowding_of, gather_signals

SILENCE = {False: 0.97, True: 0.95}
"""The share of ordinary queries that each cut keeps silent, by whether the lessons have examples.

Both leave a margin over the target of 90%. Lessons without examples get the wider one.
"""
LARGE_LIBRARY = 3000
_SMALL_LIBRARIES = 6
_WEAK_REGULARISATION = 100


class Sample(NamedTuple):
    """One query, put to one library."""

    library_size: int
    query: Labelled
    signals: dict[str, Signals]
    """By the path of each lesson that text search considered."""


def real_failures(data: Path) -> list[Labelled]:
    """Return one failure for each error of the tuning runs. No lesson is about those projects."""
    steps = read_steps(data / "swe-runs.tar.xz")
    outputs = [step.output for step in steps if step.exit_code and not is_held_out(step.run)]
    distinct = {signature(output): output for output in outputs}
    return [Labelled("error", output, frozenset()) for output in distinct.values()]


def samples_of(
    lessons: Mapping[str, str], queries: Sequence[Labelled], model: Path | None
) -> Iterator[Sample]:
    with TemporaryDirectory() as folder:
        root = make_workspace(Path(folder), lessons, model)
        with fresh_index(IndexLocation(root)) as index:
            index.limit_to_scope(lambda _scopes: True)
            for labelled in queries:
                query = Query(labelled.text)
                if labelled.kind == "error":
                    query = failure_query("", labelled.text, ())
                found = gather_signals(index, query, ())
                rows = index.lessons(found)
                signals = {row.path.removeprefix("lessons/"): found[row.id] for row in rows}
                yield Sample(len(lessons), labelled, signals)


def fit(samples: Sequence[Sample]) -> Calibration:
    rows = [signals for sample in samples for signals in sample.signals.values()]
    labels = [path in sample.query.relevant for sample in samples for path in sample.signals]
    regression = LogisticRegression(C=_WEAK_REGULARISATION, max_iter=1000).fit(rows, labels)
    coefficients = Signals(*(round(float(value), 2) for value in regression.coef_[0]))
    return Calibration(round(float(regression.intercept_[0]), 2), coefficients, 0, 0)


def cut_for_silence(calibration: Calibration, samples: Sequence[Sample], silence: float) -> float:
    """Return the chance that no lesson reaches, for a given share of the samples."""
    best = [max(map(calibration.chance, sample.signals.values()), default=0) for sample in samples]
    return float(numpy.quantile(best, silence))


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))


def calibrate(data: Path, model: Path | None) -> Calibration:
    # No text is searched before a command runs.
    queries = [query for query in tuning_queries(data) if query.kind != "command"]
    ordinary = {query for query in queries if not query.relevant}
    asked = queries + real_failures(data)
    samples: dict[bool, list[Sample]] = {False: [], True: []}
    for with_triggers, of_kind in samples.items():
        lessons = real_lessons(data, with_triggers=with_triggers)
        small = in_threes(lessons)[:_SMALL_LIBRARIES]
        for library in track([lessons, padded(lessons, LARGE_LIBRARY), *small], transient=True):
            of_kind += samples_of(library, asked, model)
    calibration = fit(samples[False] + samples[True])

    def cut(size: int, with_triggers: bool) -> float:
        chosen = [
            sample
            for sample in samples[with_triggers]
            if sample.library_size == size and sample.query in ordinary
        ]
        return cut_for_silence(calibration, chosen, SILENCE[with_triggers])

    # The regression minds the average lesson, but the luckiest one breaks the silence. So
    # `crowding` is corrected, until the same cuts give a large library the same silence.
    excess = max(
        _log_odds(cut(LARGE_LIBRARY, with_triggers)) - _log_odds(cut(len(lessons), with_triggers))
        for with_triggers in samples
    )
    crowding = calibration.coefficients.crowding - excess / crowding_of(LARGE_LIBRARY)
    return calibration._replace(
        coefficients=calibration.coefficients._replace(crowding=round(crowding, 2)),
        cut=round(cut(len(lessons), False), 2),
        cut_with_examples=round(cut(len(lessons), True), 2),
    )


@click.command()
@click.option("--model", type=click.Path(path_type=Path, resolve_path=True), help="Its folder.")
def main(model: Path | None) -> None:
    calibration = calibrate(Path(os.environ["LESSONNET_TEST_DATA"]), model)
    click.echo(f"{'BY_MEANING' if model else 'BY_WORDS'} = {calibration}")


if __name__ == "__main__":
    main()
