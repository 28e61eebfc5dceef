"""Figures by agent, from git, the log, the ledger and the network. None means no data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from pathlib import Path

from lessonnet.fleet.capabilities import network_index
from lessonnet.fleet.lock import LOCK_FILE
from lessonnet.fleet.manuals import MANUALS, MANUALS_FOLDER
from lessonnet.git.history import Commit, is_source, is_test, read_commits, reverted_commits
from lessonnet.git.repository import Repository
from lessonnet.git.run import git
from lessonnet.matching.words import words
from lessonnet.protocol.log import LOG_FILE
from lessonnet.protocol.metrics import METRIC_LABELS
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.log import read_log
from lessonnet.workspace.settings import Settings

MAX_AUTHORS = 10
"""Those who are known only from git are listed by how much they commit."""

_TEST_CASE = re.compile(
    r"\s*(?:(?:async )?def test|func Test|#\[test\]|@Test\b|(?:it|test)(?:\.each)?[( ]\s*['\"`\[])"
)
_REPORT = re.compile(r"(?:^|/)(?:coverage\.(?:xml|json)|cobertura[\w-]*\.xml|lcov\.info)$")

Figures = dict[str, float | None]


class Metrics:
    def __init__(self, settings: Settings, repository: Path) -> None:
        self._settings, self._repository = settings, repository
        self._log = read_log(repository / LOG_FILE)
        self._logged = {
            entry.commit.lower()[:7]: entry.agent for entry in self._log if entry.commit
        }
        has_history = Repository(repository).resolve("HEAD")
        self._history = read_commits(repository) if has_history else []
        self._commits: dict[str, list[Commit]] = defaultdict(list)
        for commit in self._history:
            if commit.edits:
                self._commits[self._agent_of(commit)].append(commit)
        kinds = ("bootcamp", "grade", "use")
        self._entries = {kind: entries_of(Ledger(settings.state), kind) for kind in kinds}

    def by_agent(self, only: str | None = None) -> dict[str, Figures]:
        agents = {self._settings.agent, *(entry.agent for entry in self._log)}
        agents |= {entry["agent"] for entries in self._entries.values() for entry in entries}
        agents |= set(sorted(self._commits, key=lambda it: -len(self._commits[it]))[:MAX_AUTHORS])
        with network_index(self._settings) as index:
            adoptions = {
                agent: sum(entry.adopters for entry in lessons)
                if (lessons := index.published_by(agent))
                else None
                for agent in ([only] if only else sorted(filter(None, agents)))
            }
        return {
            agent: dict.fromkeys(METRIC_LABELS)
            | self._bootcamp(agent)
            | self._work(agent)
            | self._ramp(agent)
            | self._reuse(agent)
            | {"adoptions": count}
            for agent, count in adoptions.items()
        }

    def _agent_of(self, commit: Commit) -> str:
        """The log's word, or a trailer's, or else the author's name as an agent's."""
        trailer = re.search(r"(?im)^Agent: *(\S+)", commit.body)
        return self._logged.get(commit.id[:7]) or "-".join(
            words(trailer[1] if trailer else commit.author)
        )

    def _bootcamp(self, agent: str) -> Figures:
        scores = [
            round(it["passed"] / it["of"], 3)
            for it in self._entries["bootcamp"]
            if it["agent"] == agent
        ]
        later = (
            {"bootcamp_after": scores[-1], "bootcamp_gain": round(scores[-1] - scores[0], 3)}
            if scores[1:]
            else {}
        )
        return {"bootcamp_before": scores[0], **later} if scores else {}

    def _work(self, agent: str) -> Figures:
        if not (commits := self._commits.get(agent)):
            return {}
        changes = [
            new - old
            for commit in commits
            for edit in commit.edits
            if _REPORT.search(edit.path)
            for old, new in [map(self._coverage, edit.blobs)]
            if old is not None and new is not None
        ]
        return {
            "commits": len(commits),
            "tests_per_commit": round(
                sum(self._tests_added[it.id] for it in commits) / len(commits), 2
            ),
            "coverage_change": round(sum(changes), 2) if changes else None,
            "surviving_lines": sum(self._surviving[it.id] for it in commits),
        }

    def _ramp(self, agent: str) -> Figures:
        if not (first := next((it for it in self._entries["grade"] if it["agent"] == agent), None)):
            return {}
        start, reverts = (
            datetime.fromisoformat(first["time"]).timestamp(),
            reverted_commits(self._history),
        )
        landed = [
            it
            for it in self._commits.get(agent, ())
            if it.time >= start and it.id in self._merged and it.id not in reverts and it.code
        ]
        if not landed:
            return {}
        made = [it for it in self._commits[agent] if start <= it.time <= landed[-1].time]
        return {
            "commits_to_merge": len(made) - made.index(landed[-1]),
            "hours_to_merge": round((landed[-1].time - start) / 3600, 2),
        }

    def _reuse(self, agent: str) -> Figures:
        others = [entry.text for entry in self._log if entry.agent != agent]
        own = "|".join(
            [
                rf"(?<![\w/-]){re.escape(agent)}/\S+/",
                *(it.id[:7] for it in self._commits.get(agent, ())),
            ]
        )
        manuals = [
            name for name in MANUALS if self._last_writer(f"{MANUALS_FOLDER}/{name}") == agent
        ]
        uses = sum(it["of"] == agent != it["agent"] for it in self._entries["use"])
        return {
            "citations": sum(bool(re.search(own, text)) for text in others) if self._log else None,
            "lock_uses": uses if uses or self._last_writer(LOCK_FILE) == agent else None,
            "manual_uses": sum(any(it[:-3] in text for it in manuals) for text in others)
            if manuals
            else None,
        }

    def _last_writer(self, path: str) -> str | None:
        return next(
            (self._agent_of(it) for it in self._history if any(e.path == path for e in it.edits)),
            None,
        )

    @cached_property
    def _merged(self) -> set[str]:
        trunk = next(
            filter(Repository(self._repository).resolve, ("main", "master", "origin/HEAD")), "HEAD"
        )
        return set(self._git("rev-list", trunk, "--").split())

    @cached_property
    def _tests_added(self) -> Counter[str]:
        """Less those that were removed, so that moving a test adds none."""
        tested = [it.id for it in self._history if any(is_test(edit.path) for edit in it.edits)]
        patches = git(
            "diff-tree",
            "--stdin",
            "--root",
            "-p",
            "-U0",
            "-M",
            cwd=self._repository,
            stdin="".join(f"{it}\n" for it in tested).encode(),
        )
        counts, commit, known = Counter[str](), "", set(tested)
        for line in patches.text.split("\n"):
            if line in known:
                commit = line
            elif line[:1] in ("+", "-") and _TEST_CASE.match(line, 1):
                counts[commit] += 1 if line[0] == "+" else -1
        return +counts

    @cached_property
    def _surviving(self) -> Counter[str]:
        lines: Counter[str] = Counter()
        for path in self._changed_sources():
            blame = self._git("blame", "--incremental", "-w", "-C", "HEAD", "--", path)
            for commit, count in re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+ (\d+)$", blame):
                lines[commit] += int(count)
        return lines

    def _changed_sources(self) -> Iterable[str]:
        present = set(self._git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0"))
        return filter(is_source, present & {edit.path for it in self._history for edit in it.edits})

    def _coverage(self, blob: str) -> float | None:
        """The percentage in a Cobertura, coverage.py or LCOV report."""
        text = self._git("cat-file", "blob", blob)
        if found := re.search(r'<coverage\b[^>]*?line-rate="(\d+(?:\.\d+)?)"', text):
            return 100 * float(found[1])
        if found := re.search(r'"totals":[^}]*?"percent_covered": *(\d+(?:\.\d+)?)', text):
            return float(found[1])
        hit, lines = (sum(map(int, re.findall(rf"(?m)^{key}:(\d+)", text))) for key in ("LH", "LF"))
        return 100 * hit / lines if lines else None

    def _git(self, *arguments: str) -> str:
        return git("--literal-pathspecs", *arguments, cwd=self._repository).text


def publish_metrics(settings: Settings, figures: Figures) -> None:
    """The next sync puts them in this agent's record, and so on the site."""
    known = {name: value for name, value in figures.items() if value is not None}
    Ledger(settings.state).append(
        [{"kind": "metrics", "agent": settings.require_agent(), "metrics": known}]
    )
