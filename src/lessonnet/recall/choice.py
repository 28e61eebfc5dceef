"""Choosing the lessons for one prompt, command or error."""

import json
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from lessonnet.matching.similarity import Profile, TermWeights
from lessonnet.protocol.labels import label
from lessonnet.recall import text
from lessonnet.recall.search import Search
from lessonnet.recall.store import Catalogue
from lessonnet.recall.triggers import fired
from lessonnet.trust.conflicts import exclude_each_other

MAX_CHARACTERS = 100_000
MAX_FOUND_BY_SEARCH = 3
MAX_CONSIDERED = 50
HALF_LIFE_DAYS = 90

_ALLOWED = (
    "harm IS NULL AND (roles = '' OR ?2 = '' OR instr(roles, ',' || ?2 || ',')) "
    "AND (tasks = '' OR ?3 = '' OR instr(tasks, ',' || ?3 || ','))"
)


class Query(NamedTuple):
    text: str
    aside: str = ""
    """More text, which may fire a trigger but is not searched for."""
    tools: Collection[str] = ()
    role: str | None = None
    task_type: str | None = None
    budget: int | None = None
    most_characters: int = 10**9
    cwd: Path | None = None
    """Where the agent is, if not at the workspace's root."""
    skip: Collection[str] = ()
    """The paths of lessons that the agent has from elsewhere."""

    @classmethod
    def of_failure(cls, command: str, error: str, tools: Collection[str]) -> "Query":
        """Every failure has a line about its exit code, so that is not searched for."""
        lines = error.split("\n")
        codes = [it for it in lines if it.startswith(("Exit code ", "Return code: "))]
        said = "\n".join(it for it in lines if it not in codes[:2]).removeprefix("Ran command:")
        return cls(f"{command}\n{said}", "\n".join(codes), tools)


class Match(NamedTuple):
    id: int
    path: str
    network: str
    ref: str
    revision: str
    rule: str
    confidence: float
    withhold: float | None
    """The share of runs that go without it. None if its runs are not counted at all."""
    score: float
    triggered: bool


def choose(catalogue: Catalogue, query: Query, earlier: Collection[str]) -> list[tuple[Match, str]]:
    """The best that fit, each with its line. `earlier` are the revisions that this run has had."""
    state = catalogue.state
    room = (state["budget"] if query.budget is None else query.budget) - text.tokens(text.HEADING)
    matches = [it for it in _ranked(catalogue, query) if it.path not in query.skip]
    had = [it for (it,) in catalogue.among("SELECT id FROM lessons WHERE revision IN {}", earlier)]
    company = _Company(catalogue, had)
    chosen, searched, characters = [], 0, query.most_characters - len(text.HEADING)
    for match in matches:
        if searched == MAX_FOUND_BY_SEARCH and not match.triggered:
            continue
        root = Path(state["root"])
        path = (
            match.path
            if query.cwd in (None, root) or match.path[0] == "$"
            else str(root / match.path)
        )
        line = text.line(match.rule, match.confidence, path)
        if match.revision in earlier:
            searched += not match.triggered  # or asking again would dig up ever weaker matches
        elif (
            (cost := text.tokens(line)) <= room
            and len(line) <= characters
            and company.admit(match.id)
        ):
            chosen.append((match, line))
            room, characters = room - cost, characters - len(line)
            searched += not match.triggered
    return chosen


def _ranked(catalogue: Catalogue, query: Query) -> list[Match]:
    state = catalogue.state
    scope = label(query.role or state["role"]), label(query.task_type or state["task_type"])
    asked = _clipped(query.text)
    triggers = fired(catalogue, f"{asked}\n{_clipped(query.aside)}", query.tools)
    search = Search(catalogue, asked)
    listed = search.shortlist(_ALLOWED, scope)
    found = [*listed, *triggers]
    bonus: dict[int, float] = {}
    if state["semantic"] and asked.strip():
        from lessonnet.recall.semantic import bonuses

        bonus = bonuses(catalogue, asked, found)
    rows = catalogue.db.execute(
        "SELECT id, path, network, ref, revision, rule, confidence, withhold, confirmed "
        f"FROM lessons WHERE id IN (SELECT value FROM json_each(?1)) AND {_ALLOWED}",
        [json.dumps([*found, *bonus]), *scope],
    ).fetchall()
    # A common keyword can fire thousands, of which only the likeliest are scored.
    rows.sort(key=lambda row: (row[0] not in listed, -triggers[row[0]], -row[6], row[1]))
    del rows[2 * MAX_CONSIDERED :]
    scores = search.scores([row[0] for row in rows])

    def matches() -> Iterator[Match]:
        for *facts, confirmed in rows:
            lesson, confidence = facts[0], facts[6]
            relevance = scores[lesson] + bonus.get(lesson, 0.0)
            if triggers[lesson] or relevance >= search.bar:
                relevance += min(triggers[lesson], 3)
                score = round(relevance * _standing(confidence, confirmed), 3)
                yield Match._make([*facts, score, triggers[lesson] > 0])

    return sorted(matches(), key=lambda it: (-it.score, it.path))[:MAX_CONSIDERED]


def _standing(confidence: float, confirmed: float) -> float:
    """Evidence and recency change the order of relevant lessons, and never what is relevant."""
    days = max(0, (time.time() - confirmed) // 86_400)
    return float((0.5 + confidence) * (0.6 + 0.4 * 0.5 ** (days / HALF_LIFE_DAYS)))


def _clipped(asked: str) -> str:
    if len(asked) > MAX_CHARACTERS:
        asked = f"{asked[: MAX_CHARACTERS // 2]}\n{asked[-MAX_CHARACTERS // 2 :]}"
    return text.without_injected(asked.encode(errors="replace").decode().replace("\0", " "))


class _Company:
    """The lessons of one run, no two of which repeat or contradict each other."""

    def __init__(self, catalogue: Catalogue, present: list[int]) -> None:
        self._catalogue, self._present = catalogue, list(present)
        self._profiles: dict[int, Profile] = {}
        self._lessons_with: dict[str, float] = {}
        self._scale = TermWeights(catalogue.state["size"], self._lessons_with)

    def admit(self, lesson: int) -> bool:
        for other in self._present:
            one, two = self._profile(lesson), self._profile(other)
            if exclude_each_other(one, two, self._scale.likeness(one, two)):
                return False
        self._present.append(lesson)
        return True

    def _profile(self, lesson: int) -> Profile:
        if lesson not in self._profiles:
            [(stored,)] = self._catalogue.among(
                "SELECT profile FROM details WHERE id IN {}", [lesson]
            )
            profile = self._profiles[lesson] = Profile.from_json(json.loads(stored))
            query = "SELECT term, subjects FROM terms WHERE term IN {}"
            self._lessons_with.update(self._catalogue.among(query, profile.subject))
        return self._profiles[lesson]
