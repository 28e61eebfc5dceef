"""Agentic-DART runs: the audit chain, and the findings against the truth."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.learn.observation import Observation, clipped, phrases
from lessonnet.learn.streams import document, objects, part, rows, text_of
from lessonnet.matching.words import terms
from lessonnet.protocol.chain import NO_HASH

AUDIT, REPORT = "audit.jsonl", "report.json"
TRUTH_FILES = ("truth.json", "ground-truth.json", "verdict.json")
_SAME_FINDING = 0.4


@dataclass(frozen=True)
class Miss:
    claim: str
    tool: str | None
    """The one that would have found it."""
    subject: str
    was_run: bool


@dataclass(frozen=True)
class Score:
    case: str
    recall: float | None
    precision: float | None
    """With `recall`, None where there is no truth to score by."""
    hallucination: float
    missed: list[Miss]
    wrong: list[str]
    hallucinated: list[str]
    """Findings that cite no entry of the audit log."""


def score_run(folder: Path, truth_file: Path | None) -> Score:
    tools = _verified_tools(folder / AUDIT)
    findings = objects(part(document(folder / REPORT), "findings"))
    places = (it / name for it in (folder, folder.parent) for name in TRUTH_FILES)
    truth_file = truth_file or next((it for it in places if it.is_file()), None)
    truth = document(truth_file) if truth_file else {}
    cited = [
        {tools[it] for it in map(str, _listed(found.get("audit_ids"))) if it in tools}
        for found in findings
    ]
    backed = [at for at, used in enumerate(cited) if used]
    if isinstance(verdicts := part(truth, "verdicts"), dict):
        said = {at: str(verdicts.get(_id(findings[at]))).lower() for at in backed}
        right = {at for at in backed if said[at] in ("true", "confirmed", "correct")}
        backed = [at for at in backed if said[at] != "none"]
        unmatched = objects(truth.get("missed"))
    elif isinstance(expected := part(truth, "ground_truth_findings"), list):
        right, unmatched = _match(
            {at: (findings[at], cited[at]) for at in backed}, objects(expected)
        )
    elif truth_file:
        raise FormatError(f"{truth_file.name} has neither `ground_truth_findings` nor `verdicts`")
    else:
        right, unmatched, backed = set(), [], []
    invented = [_id(found) for found, used in zip(findings, cited, strict=True) if not used]
    return Score(
        case=text_of(part(truth, "case_metadata", "case_id")) or folder.name,
        recall=_share(len(right), len(right) + len(unmatched)) if truth_file else None,
        precision=_share(len(right), len(backed) + len(invented)) if truth_file else None,
        hallucination=_share(len(invented), len(findings)) or 0.0,
        missed=[
            Miss(
                _claim(it),
                tool := _tool(it),
                text_of(it.get("artifact_type") or it.get("category")),
                tool in tools.values(),
            )
            for it in unmatched
        ],
        wrong=[_claim(findings[at]) for at in backed if at not in right],
        hallucinated=invented,
    )


def observations(score: Score) -> Iterator[Observation]:
    figures = {
        "recall": score.recall,
        "precision": score.precision,
        "hallucination": score.hallucination,
    }
    context = ", ".join(f"{name} {it:.0%}" for name, it in figures.items() if it is not None)

    def lesson(
        kind: str, key: str, title: str, rule: str, keywords: tuple[str, ...]
    ) -> Observation:
        return Observation(
            *(kind, key, title, rule, keywords, "negative", 0.55, (score.case,), "forensics"),
            role="analyst",
            context=f"A run scored: {context}.",
        )

    for miss in score.missed:
        if miss.tool:
            subject = (miss.subject or miss.tool).replace("_", " ")
            step = (
                f"read the output of `{miss.tool}` closely"
                if miss.was_run
                else f"run `{miss.tool}`"
            )
            rule = (
                f"Before you report, {step} for {subject} evidence. Without it, a run missed: "
                f'"{clipped(miss.claim, 200)}".'
            )
            yield lesson(
                "missed",
                f"{miss.tool} {miss.was_run}",
                f"Check for {subject}",
                rule,
                (subject, *phrases(miss.claim, 2)),
            )
    for claim in score.wrong:
        rule = (
            f'Confirm with a second source before you report "{clipped(claim, 200)}". It was false.'
        )
        yield lesson("false finding", claim.lower(), clipped(claim, 70), rule, phrases(claim))
    if score.hallucinated:
        rule = "Report a finding only if it cites the audit id of a tool call that shows it."
        yield lesson(
            "hallucination", "", "Cite the audit log", rule, ("report findings", "audit id")
        )


def _verified_tools(path: Path) -> dict[str, str]:
    """The tool behind each audit id. A dropped tail shows only as findings that cite nothing."""
    tools, head = {}, NO_HASH
    unreadable: list[int] = []
    for line, entry in rows(path, unreadable):
        stated = entry.pop("entry_hash", None)
        text = json.dumps(entry, sort_keys=True, separators=(",", ":"))
        if entry.get("prev_hash") != head or stated != hashlib.sha256(text.encode()).hexdigest():
            raise FormatError(
                f"the audit chain breaks at line {line} of {AUDIT}, so the run is not used"
            )
        head, tools[str(entry.get("audit_id"))] = stated, text_of(entry.get("tool_name")) or "?"
    if unreadable:
        raise FormatError(f"line {unreadable[0]} of {AUDIT} is no entry, so the run is not used")
    return tools


def _match(
    findings: dict[int, tuple[dict[str, Any], set[str]]], expected: list[dict[str, Any]]
) -> tuple[set[int], list[dict[str, Any]]]:
    """One to one, best first. A report numbers its findings by itself, so an id is only a hint."""
    pairs = []
    wanted = [set(terms(_claim(truth))) for truth in expected]
    for at, (found, tools) in findings.items():
        said = set(terms(_claim(found)))
        for other, truth in enumerate(expected):
            fits = _tool(truth) in tools
            likeness = (
                2 * len(said & wanted[other]) / max(1, len(said) + len(wanted[other])) + 0.25 * fits
            )
            if _id(found) == _id(truth) and (fits or not _tool(truth)):
                likeness = max(likeness, _SAME_FINDING)
            if likeness >= _SAME_FINDING:
                pairs.append((-likeness, at, other))
    right, left = set(), dict(enumerate(expected))
    for _, at, other in sorted(pairs):
        if at not in right and other in left:
            right.add(at)
            del left[other]
    return right, list(left.values())


def _tool(truth: dict[str, Any]) -> str | None:
    keys = (
        key for key in truth if key == "tool" or re.fullmatch("expected_.*(function|tool)", key)
    )
    return next(filter(None, (text_of(truth[key]) for key in keys)), None)


def _id(finding: dict[str, Any]) -> str:
    return str(finding.get("finding_id"))


def _claim(finding: dict[str, Any]) -> str:
    return text_of(finding.get("claim") or finding.get("description")) or _id(finding)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _share(some: int, total: int) -> float | None:
    return round(some / total, 3) if total else None
