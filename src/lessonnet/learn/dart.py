"""Scoring an Agentic-DART run: check its audit chain, and compare its findings with the truth."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lessonnet.errors import FormatError
from lessonnet.learn.streams import JsonFile, objects_in, text_of, value_at
from lessonnet.matching.words import terms
from lessonnet.protocol.chain import NO_HASH

AUDIT_FILE = "audit.jsonl"
REPORT_FILE = "report.json"
TRUTH_FILES = ("truth.json", "ground-truth.json", "verdict.json")

_MIN_SIMILARITY = 0.4
_SAME_TOOL_BONUS = 0.25


@dataclass(frozen=True)
class Miss:
    """A finding that a run should have reported, and did not."""

    claim: str
    tool: str | None
    """The tool that would have found it."""
    subject: str
    was_run: bool
    """Whether the run called that tool at all."""


@dataclass(frozen=True)
class Score:
    """How well a run's report agrees with the truth and with its own audit log."""

    case: str
    recall: float | None
    precision: float | None
    """Like `recall`, it is None where there is no truth to score by."""
    hallucination: float
    missed: list[Miss]
    wrong: list[str]
    """The claims that cite the audit log but are false."""
    hallucinated: list[str]
    """The ids of the findings that cite no entry of the audit log."""


class _Finding(NamedTuple):
    """A finding in a run's report."""

    id: str
    claim: str
    cited_tools: set[str]
    """The tools behind the audit entries that it cites. Without any, it is a hallucination."""


class _Expected(NamedTuple):
    """A finding that the truth file says a run should report."""

    id: str
    claim: str
    tool: str | None
    subject: str


class _Comparison(NamedTuple):
    """How the findings that cite the audit log compare with the truth."""

    right_count: int
    wrong: list[_Finding]
    missed: list[_Expected]


def is_run(folder: Path) -> bool:
    return (folder / AUDIT_FILE).is_file() and (folder / REPORT_FILE).is_file()


def score_run(folder: Path, truth_file: Path | None) -> Score:
    """Score the run in a folder. Unless a truth file is given, look for one beside the run."""
    tools = _verified_tools(folder / AUDIT_FILE)
    report = JsonFile(folder / REPORT_FILE).load()
    findings = [_parse_finding(raw, tools) for raw in objects_in(value_at(report, "findings"))]
    supported = [finding for finding in findings if finding.cited_tools]
    hallucinated = [finding.id for finding in findings if not finding.cited_tools]

    truth = None
    recall = precision = None
    comparison = _Comparison(right_count=0, wrong=[], missed=[])
    truth_file = truth_file or _find_truth_file(folder)
    if truth_file:
        truth = JsonFile(truth_file).load()
        comparison = _compare(supported, truth, truth_file.name)
        right = comparison.right_count
        recall = _share(right, right + len(comparison.missed))
        precision = _share(right, right + len(comparison.wrong) + len(hallucinated))

    return Score(
        case=text_of(value_at(truth, "case_metadata", "case_id")) or folder.name,
        recall=recall,
        precision=precision,
        hallucination=_share(len(hallucinated), len(findings)) or 0.0,
        missed=[
            Miss(
                claim=expected.claim,
                tool=expected.tool,
                subject=expected.subject,
                was_run=expected.tool in tools.values(),
            )
            for expected in comparison.missed
        ],
        wrong=[finding.claim for finding in comparison.wrong],
        hallucinated=hallucinated,
    )


def _verified_tools(path: Path) -> dict[str, str]:
    """Check the hash chain of an audit log, and return the tool behind each audit id.

    A log that has lost its last entries still passes. That shows only as findings that cite
    nothing.
    """
    audit = JsonFile(path)
    tools = {}
    previous_hash = NO_HASH
    for line, entry in audit.rows():
        stated_hash = entry.pop("entry_hash", None)
        canonical = json.dumps(entry, sort_keys=True, separators=(",", ":"))
        actual_hash = hashlib.sha256(canonical.encode()).hexdigest()
        if entry.get("prev_hash") != previous_hash or stated_hash != actual_hash:
            raise FormatError(
                f"the audit chain breaks at line {line} of {AUDIT_FILE}, so the run is not used"
            )
        previous_hash = actual_hash
        tools[str(entry.get("audit_id"))] = text_of(entry.get("tool_name")) or "?"
    if audit.unreadable_lines:
        line = audit.unreadable_lines[0]
        raise FormatError(f"line {line} of {AUDIT_FILE} is no entry, so the run is not used")
    return tools


def _find_truth_file(run_folder: Path) -> Path | None:
    for folder in (run_folder, run_folder.parent):
        for name in TRUTH_FILES:
            if (folder / name).is_file():
                return folder / name
    return None


def _compare(findings: list[_Finding], truth: Any, file_name: str) -> _Comparison:
    """Compare findings with a truth file, which has a verdict on each or lists the right ones."""
    verdicts = value_at(truth, "verdicts")
    if isinstance(verdicts, dict):
        return _compare_by_verdict(findings, verdicts, _parse_expected(truth.get("missed")))
    expected = value_at(truth, "ground_truth_findings")
    if isinstance(expected, list):
        return _compare_by_content(findings, _parse_expected(expected))
    raise FormatError(f"{file_name} has neither `ground_truth_findings` nor `verdicts`")


def _compare_by_verdict(
    findings: list[_Finding], verdicts: dict[str, Any], missed: list[_Expected]
) -> _Comparison:
    """Sort findings by a reviewer's verdicts. One with no verdict is neither right nor wrong."""
    right_count = 0
    wrong = []
    for finding in findings:
        verdict = str(verdicts.get(finding.id)).lower()
        if verdict in ("true", "confirmed", "correct"):
            right_count += 1
        elif verdict != "none":
            wrong.append(finding)
    return _Comparison(right_count=right_count, wrong=wrong, missed=missed)


def _compare_by_content(findings: list[_Finding], expected: list[_Expected]) -> _Comparison:
    """Pair findings one to one with those expected, the most similar first."""
    expected_terms = [set(terms(wanted.claim)) for wanted in expected]
    similarities: dict[tuple[int, int], float] = {}
    for finding_index, finding in enumerate(findings):
        finding_terms = set(terms(finding.claim))
        for expected_index, wanted in enumerate(expected):
            overlap = _dice_coefficient(finding_terms, expected_terms[expected_index])
            similarity = _similarity(finding, wanted, overlap)
            if similarity >= _MIN_SIMILARITY:
                similarities[finding_index, expected_index] = similarity

    wrong = dict(enumerate(findings))
    missed = dict(enumerate(expected))
    for finding_index, expected_index in sorted(similarities, key=lambda pair: -similarities[pair]):
        if finding_index in wrong and expected_index in missed:
            del wrong[finding_index]
            del missed[expected_index]
    return _Comparison(
        right_count=len(findings) - len(wrong),
        wrong=list(wrong.values()),
        missed=list(missed.values()),
    )


def _similarity(finding: _Finding, expected: _Expected, overlap: float) -> float:
    """Rate a pair by the overlap of their claims, by their tools and by their ids.

    A report numbers its findings by itself, so an equal id is only a hint.
    """
    cites_the_tool = expected.tool in finding.cited_tools
    similarity = overlap + _SAME_TOOL_BONUS if cites_the_tool else overlap
    if finding.id == expected.id and (cites_the_tool or not expected.tool):
        return max(similarity, _MIN_SIMILARITY)
    return similarity


def _dice_coefficient(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(1, len(first) + len(second))


def _parse_finding(raw: dict[str, Any], tools_by_audit_id: dict[str, str]) -> _Finding:
    cited = raw.get("audit_ids")
    audit_ids = map(str, cited if isinstance(cited, list) else [cited])
    cited_tools = {tools_by_audit_id[key] for key in audit_ids if key in tools_by_audit_id}
    return _Finding(id=_id(raw), claim=_claim(raw), cited_tools=cited_tools)


def _parse_expected(raw_findings: Any) -> list[_Expected]:
    return [
        _Expected(
            id=_id(raw),
            claim=_claim(raw),
            tool=_expected_tool(raw),
            subject=text_of(raw.get("artifact_type") or raw.get("category")),
        )
        for raw in objects_in(raw_findings)
    ]


def _expected_tool(raw: dict[str, Any]) -> str | None:
    """Return the tool that should find something. Truth files have several names for that key."""
    for key, value in raw.items():
        names_a_tool = key == "tool" or re.fullmatch("expected_.*(function|tool)", key)
        if names_a_tool and (tool := text_of(value)):
            return tool
    return None


def _id(raw: dict[str, Any]) -> str:
    return str(raw.get("finding_id"))


def _claim(raw: dict[str, Any]) -> str:
    return text_of(raw.get("claim") or raw.get("description")) or _id(raw)


def _share(count: int, total: int) -> float | None:
    return round(count / total, 3) if total else None
