"""`bootcamp/challenge_NN_<kind>/`: what each challenge asks. The answer stays in git."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from lessonnet.errors import UsageError
from lessonnet.files import write_atomically
from lessonnet.fleet.stored import read_file, write_file
from lessonnet.fleet.structure import Check

BOOTCAMP = "bootcamp"
CHALLENGE_FILE = "challenge.json"
MAX_TESTS_NAMED = 30

ChallengeKind = Literal["bugfix", "integrate", "refactor"]


@dataclass(frozen=True)
class Challenge:
    commit: str
    parent: str
    kind: ChallengeKind
    statement: str
    difficulty: int
    fail_to_pass: list[str]
    pass_to_pass: list[str]
    checks: list[Check]
    files: list[str]
    """The source files that the checks read."""
    test: str
    repository: str
    """From the workspace's root."""
    contributor: str | None = None
    name: str = ""

    @property
    def text(self) -> str:
        goals = [f"`{name}` passes" for name in self.fail_to_pass[:MAX_TESTS_NAMED]]
        goals += [
            f"so do {len(more)} more tests"
            for more in [self.fail_to_pass[MAX_TESTS_NAMED:]]
            if more
        ]
        goals += [*map(str, self.checks), "every test that passes now still passes"]
        done = "".join(f"- {goal}\n" for goal in goals)
        return (
            f"# {self.statement.strip()}\n\n## Done when\n\n{done}\nChanges to the tests are not "
            "graded.\n"
        )


class Bootcamp:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / BOOTCAMP

    def challenges(self) -> list[Challenge]:
        """From easy to hard."""
        found = []
        for file in self.folder.glob(f"challenge_*/{CHALLENGE_FILE}"):
            stored = read_file(file, "challenge")
            del stored["version"]
            stored["checks"] = [Check(**check) for check in stored["checks"]]
            found.append(Challenge(**stored, name=file.parent.name))
        return sorted(found, key=lambda it: (it.difficulty, it.commit))

    def require(self) -> list[Challenge]:
        if not (challenges := self.challenges()):
            raise UsageError(f"{self.folder} has no challenges; run `lessonnet bootcamp build`")
        return challenges

    def named(self, name: str) -> Challenge:
        name = Path(name).name.lower()
        for it in self.require():
            number = it.name.split("_")[1].lstrip("0")
            if (
                name == it.name
                or name.lstrip("0") == number
                or (name[6:] and it.commit.startswith(name))
            ):
                return it
        raise UsageError(f"there is no challenge {name}; `lessonnet bootcamp list` names them")

    def repository(self, challenge: Challenge) -> Path:
        if not (path := (self.root / challenge.repository).resolve()).is_dir():
            raise UsageError(f"{challenge.name} is from {path}, which is not here; clone it there")
        return path

    def solution(self, challenge: Challenge, agent: str) -> Path:
        return self.folder / challenge.name / "solutions" / f"{agent}.patch"

    def add(self, new: Sequence[Challenge]) -> None:
        """The folders are numbered anew, and their solutions move with them."""
        for it in new:
            folder = self.folder / f"challenge_new_{it.commit}"
            write_atomically(folder / "README.md", it.text)
            stored = {key: value for key, value in asdict(it).items() if key != "name"}
            write_file(folder / CHALLENGE_FILE, "challenge", stored)
        names = {
            it.name: f"challenge_{number:02}_{it.kind}"
            for number, it in enumerate(self.challenges(), start=1)
        }
        moves = {old: new for old, new in names.items() if old != new}
        waiting = {new: f"challenge_moving_{os.urandom(6).hex()}" for new in moves.values()}
        for old, name in moves.items():
            (self.folder / old).rename(self.folder / waiting[name])
        for name, old in waiting.items():
            (self.folder / old).rename(self.folder / name)
