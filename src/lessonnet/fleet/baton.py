"""`baton.json`: work in progress, open problems and next steps, held by one agent at a time."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.fleet.stored import read_stored, write_stored
from lessonnet.git.run import git
from lessonnet.protocol.schemas import load_stored
from lessonnet.trust.secrets import find_secrets
from lessonnet.workspace.clock import now
from lessonnet.workspace.settings import Settings

BATON_FILE = "baton.json"
LISTS = {"work": "In progress", "problems": "Open problem", "next": "Next step"}

Move = Literal["take", "refine", "pass"]


@dataclass(frozen=True)
class Baton:
    turn: int = 0
    holder: str | None = None
    """None while it waits to be taken. Two clones that both take it conflict on this line."""
    passed_by: str | None = None
    seized_from: str | None = None
    updated: str = ""
    work: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        state = (
            f"{self.holder} holds the baton"
            if self.holder
            else f"{self.passed_by} passed the baton, and nobody has taken it"
        )
        seized = f", seized from {self.seized_from}" if self.seized_from else ""
        items = (
            f"- {label}: {' '.join(it.split())}"
            for key, label in LISTS.items()
            for it in getattr(self, key)
        )
        return [f"{state}{seized} ({self.updated[:10]}).", *items]


def read_baton(root: Path) -> Baton | None:
    if not (root / BATON_FILE).exists():
        return None
    stored = read_stored(root / BATON_FILE, "baton")
    return Baton(**{key: value for key, value in stored.items() if key != "version"})


def move_baton(
    settings: Settings,
    move: Move,
    added: Mapping[str, Sequence[str]],
    done: Sequence[str],
    force: bool,
) -> Baton:
    agent = settings.require_agent()
    for secret in find_secrets("\n".join(it for items in added.values() for it in items)):
        raise FormatError(f"that holds what looks like {secret.kind}; reword it")
    with settings.lock():
        old = read_baton(settings.root) or Baton()
        other = next(
            (
                it
                for it in (old.holder, _upstream_holder(settings.root, old))
                if it not in (None, agent)
            ),
            None,
        )
        if other and not force:
            raise LessonnetError(f"{other} holds the baton; wait for it, or seize it with --force")
        if not old.holder and move == "refine":
            raise LessonnetError("nobody holds the baton; take it first")
        new = replace(
            _refined(old, added, done),
            turn=old.turn + 1,
            holder=None if move == "pass" else agent,
            passed_by=agent if move == "pass" else old.passed_by,
            seized_from=other or (old.seized_from if move == "refine" else None),
            updated=now().isoformat(),
        )
        write_stored(settings.root / BATON_FILE, "baton", asdict(new))
    return new


def _refined(baton: Baton, added: Mapping[str, Sequence[str]], done: Sequence[str]) -> Baton:
    everything = [item for key in LISTS for item in getattr(baton, key)]
    finished = set()
    for part in done:
        found = [it for it in everything if it == part] or [
            it for it in everything if part.lower() in it.lower()
        ]
        if len(found) != 1:
            raise LessonnetError(f"{len(found)} items of the baton hold {part!r}; name exactly one")
        finished.add(found[0])
    work, problems, steps = (
        [
            it
            for it in dict.fromkeys([*getattr(baton, key), *added.get(key, ())])
            if it.strip() and it not in finished
        ]
        for key in LISTS
    )
    return replace(baton, work=work, problems=problems, next=steps)


def _upstream_holder(root: Path, here: Baton) -> str | None:
    """Who took it in a commit that has been fetched, and not yet merged."""
    with suppress(FormatError, KeyError, TypeError):
        theirs = load_stored(git("show", f"@{{upstream}}:./{BATON_FILE}", cwd=root).output)
        shared = git("merge-base", "HEAD", "@{upstream}", cwd=root).text
        before = git("show", f"{shared}:./{BATON_FILE}", cwd=root).output
        is_news = not before or load_stored(before) != theirs
        if is_news and theirs["holder"] not in (None, here.seized_from):
            return str(theirs["holder"])
    return None
