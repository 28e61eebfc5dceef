"""Telling what a path holds, and reading it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lessonnet.errors import FormatError, UsageError
from lessonnet.git.history import read_commits
from lessonnet.git.repository import Repository
from lessonnet.git.trees import CommitTree
from lessonnet.learn import dart, transcripts
from lessonnet.learn.code import MAX_SOURCE_BYTES, facts_in, is_parsed
from lessonnet.learn.conventions import conventions
from lessonnet.learn.corrections import correction, from_advice
from lessonnet.learn.failures import Failures
from lessonnet.learn.graphs import Graph
from lessonnet.learn.observation import Observation
from lessonnet.learn.signals import Signals
from lessonnet.learn.streams import first_key, rows
from lessonnet.learn.tooling import tooling
from lessonnet.protocol.digests import sha256_of
from lessonnet.protocol.log import LOG_FILE
from lessonnet.workspace.log import read_log

_ROWS_TO_RECOGNISE = 200
_KNOWN = (
    "transcripts of gptme, Claude Code, Codex or ATIF, a decision graph, "
    "a git repository or an Agentic-DART run"
)


class UnrecognisedError(FormatError):
    def __init__(self) -> None:
        super().__init__(f"this is nothing that lessonnet learns from; name {_KNOWN}")


class Reading:
    """Of one path. In a folder, one bad file is reported and costs no other."""

    def __init__(self, truth: Path | None, warn: Callable[[str], None]) -> None:
        self._truth, self._warn = truth, warn
        self.scores: list[dart.Score] = []
        self.faults: list[str] = []

    def observations(self, path: Path) -> Iterator[Observation]:
        path = path.resolve()
        if not path.exists():
            raise UsageError(f"there is no {path}")
        if path.name in (dart.AUDIT, dart.REPORT) and _is_run(path.parent):
            path = path.parent
        recognised = False
        for source in _sources_in(path):
            try:
                yield from self._read(source)
                recognised = True
            except FormatError as error:
                if source == path:
                    raise FormatError(f"{path}: {error}") from None
                if not isinstance(error, UnrecognisedError):
                    self.faults.append(f"{source}: {error}")
        if not recognised and not self.faults:
            raise FormatError(f"{path}: {UnrecognisedError()}")

    def _read(self, path: Path) -> Iterator[Observation]:
        if _is_run(path):
            self.scores.append(score := dart.score_run(path, self._truth))
            return dart.observations(score)
        if path.is_dir():
            return _from_git(path)
        if path.name.lower() == LOG_FILE.lower():
            return _from_log(path)
        if not path.is_file():
            raise UnrecognisedError
        skipped: list[int] = []
        readers = (
            transcripts.reader_for(row) for _, row in islice(rows(path, []), _ROWS_TO_RECOGNISE)
        )
        if path.suffix.lower() != ".json" and (reader := next(filter(None, readers), None)):
            return self._from_events(reader(rows(path, skipped)), path, skipped)
        with path.open("rb") as file:
            is_object = file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        kind = None
        with suppress(FormatError):  # some other program's JSON, with comments perhaps
            kind = first_key(path, ("steps", "nodes")) if is_object else None
        match kind:
            case "steps":
                return self._from_events(transcripts.atif(path), path, skipped)
            case "nodes":
                return Graph(path).observations()
        if reader := next(filter(None, readers), None):
            return self._from_events(reader(rows(path, skipped)), path, skipped)
        raise UnrecognisedError

    def _from_events(
        self, events: Iterable[transcripts.Event], path: Path, skipped: list[int]
    ) -> Iterator[Observation]:
        # Claude Code names a transcript's folder after the user's own path.
        name = path.name if path.parent.name.startswith("-") else f"{path.parent.name}/{path.name}"
        name += f" ({sha256_of(os.fsencode(path))[:6]})"
        failures, has_acted = Failures(name), False
        for event in events:
            yield from failures.see(event)
            if event.kind != "user":
                has_acted = True
            elif has_acted and (found := correction(event.text, f"{name}:{event.line}")):
                yield found
        yield from failures.finish()
        if skipped:
            self._warn(
                f"{path}: passed over {len(skipped)} unreadable lines, from line {skipped[0]}"
            )


def _is_run(folder: Path) -> bool:
    return (folder / dart.AUDIT).is_file() and (folder / dart.REPORT).is_file()


def _sources_in(path: Path) -> Iterator[Path]:
    if not path.is_dir() or (path / ".git").exists() or Repository(path).is_bare:
        yield path
        return
    for parent, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in (".git", "node_modules"))
        if _is_run(Path(parent)):
            yield Path(parent)
        else:
            yield from (
                Path(parent, it)
                for it in sorted(files)
                if it.lower().endswith((".json", ".jsonl")) or it == LOG_FILE
            )


def _from_log(path: Path) -> Iterator[Observation]:
    for entry in read_log(path):
        if found := from_advice(
            entry.lesson, f"{entry.date} {entry.agent} {LOG_FILE}:{entry.line}", "log"
        ):
            yield found


def _from_git(path: Path) -> Iterator[Observation]:
    yield from _from_log(path / LOG_FILE)
    commits, project = read_commits(path), path.name.removesuffix(".git")
    tree = CommitTree(Repository(path), "HEAD")
    files = tree.files(".")
    present = {file.path for file in files}
    yield from Signals(path, commits, present, project).observations()
    yield from tooling(path, commits, present, project)
    code = [it for it in files if it.regular and it.size <= MAX_SOURCE_BYTES and is_parsed(it.path)]
    texts = zip(code, tree.read(code), strict=True)
    yield from conventions(
        (fact for file, data in texts for fact in facts_in(file.path, data)), project
    )
