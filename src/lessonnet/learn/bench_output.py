"""Reading what a benchmark prints: one line of JSON for each case."""

import json
from typing import Any, TypeAlias

from lessonnet.errors import FormatError
from lessonnet.processes import CommandResult
from lessonnet.trust.proof import SCORE, Scores

CaseReport: TypeAlias = dict[str, Any]
"""All that one run said of one case. It has a `case` and a `score`, and may have anything else."""

_NOT_METRICS = ("case", "seed", "repeat", "id", "index")
_MAX_CASE_NAME_CHARACTERS = 200
_MAX_METRIC = 1e100
"""Larger numbers could overflow when their variance is taken."""


def parse_reports(result: CommandResult) -> dict[str, CaseReport]:
    """Return one run's reports by the name of the case. Other output is passed over."""
    if result.code != 0:
        raise FormatError(result.failure_message)
    reports = {}
    for line in result.output.split("\n"):
        report = _parse_line(line)
        if report is None:
            continue
        case = str(report["case"])[:_MAX_CASE_NAME_CHARACTERS]
        if case in reports:
            raise FormatError(f"the case {case} is reported twice")
        score = report.get(SCORE)
        if not isinstance(score, int | float) or not 0 <= score <= 1:
            raise FormatError(f"the case {case} has no `score` from 0 to 1")
        reports[case] = report
    if not reports:
        raise FormatError('it printed no line such as {"case": "name", "score": 1.0}')
    return reports


def scores_of(reports: dict[str, CaseReport]) -> Scores:
    """Return every metric of every case in one run."""
    scores = {}
    for case, report in reports.items():
        for metric, value in _metrics_of(report).items():
            scores[case, metric] = value
    return scores


def _parse_line(line: str) -> CaseReport | None:
    """Return the report on a line of output, or None if the line is not meant as one."""
    if not line.lstrip().startswith("{") or '"case"' not in line:
        return None
    try:
        report: CaseReport = json.loads(line)
    except (ValueError, RecursionError):
        raise FormatError(f"this is not JSON: {line[:80]}") from None
    return report if "case" in report else None


def _metrics_of(report: CaseReport) -> dict[str, float]:
    """Return the numbers in a report, whether they are at its top level or under `metrics`."""
    fields = report
    if isinstance(report.get("metrics"), dict):
        fields = report["metrics"] | report
    metrics = {}
    for name, value in fields.items():
        if not isinstance(value, int | float) or name in _NOT_METRICS:
            continue
        is_finite = abs(value) < _MAX_METRIC  # false for NaN too
        if not is_finite:
            raise FormatError(f"the {name} of the case {report['case']} is no finite number")
        metrics[name] = float(value)
    return metrics
