"""A repository's commits, as the signals and the bootcamp read them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.git.run import git

MAX_COMMITS = 2000

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testing)/|(?:^|/)(?:test_[^/]*|tests?\.py|conftest\.py)$|[._](?:test|spec)\.\w+$"
)
_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|exs?|c|cc|cpp|h|cs|php|swift|sh)$")
_ASIDE = re.compile(
    r"(?:^|/)(?:docs?|examples?|benchmarks?|vendor|node_modules|dist|\.\w+)/|(?:^|/)setup\.py$|\.min\.js$"
)


@dataclass(frozen=True, slots=True)
class FileEdit:
    status: str
    """A, M, D, R or T."""
    path: str
    old_path: str
    added: int
    removed: int
    blobs: tuple[str, str]
    """Before and after."""


@dataclass(frozen=True, eq=False)
class Commit:
    id: str
    parents: tuple[str, ...]
    time: int
    author: str
    subject: str
    body: str
    edits: tuple[FileEdit, ...]

    @property
    def code(self) -> list[str]:
        """Its source files, the most changed first."""
        edits = sorted(self.edits, key=lambda it: -it.added - it.removed)
        return [it.path for it in edits if is_source(it.path)]

    @property
    def tests(self) -> list[str]:
        return [it.path for it in self.edits if is_test(it.path) and it.status != "D"]

    @property
    def reverts(self) -> str | None:
        found = re.search(r"This reverts commit ([0-9a-f]{7,64})", self.body)
        return found[1] if found else None


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_source(path: str) -> bool:
    return bool(_CODE.search(path)) and not is_test(path) and not _ASIDE.search(path)


def read_commits(
    repository: Path, revisions: Sequence[str] = ("HEAD",), most: int = MAX_COMMITS
) -> list[Commit]:
    """Newest first. A merge has no edits."""
    log = git(
        *(
            "log",
            f"--max-count={most}",
            "-z",
            "--raw",
            "--numstat",
            "--no-abbrev",
            "-M",
            "--no-ext-diff",
            "--no-textconv",
        ),
        *(
            "--no-show-signature",
            "--format=%x00%x00%H %P%x00%at%x00%aN%x00%s%x00%b",
            "--end-of-options",
        ),
        *(*revisions, "--"),
        cwd=repository,
    )
    if not log.ok:
        raise UsageError(f"cannot read the history of {repository}: {log.failure_message}")
    records = re.split(
        r"\0\0(?=[0-9a-f]{40,64} [0-9a-f ]*\0\d+\0)", log.output.decode(errors="replace")
    )
    return [_commit(record.split("\0")) for record in records[1:]]


def reverted_commits(commits: Sequence[Commit]) -> dict[str, str]:
    """The commits that revert or were reverted, by what they say or by what they do."""
    found: dict[str, str] = {}
    by_id = {commit.id[:7]: commit for commit in commits}
    earlier: dict[frozenset[tuple[str, ...]], Commit] = {}
    for commit in reversed(commits):
        edits = [it for it in commit.edits if not is_test(it.path)]
        inverse = frozenset((it.old_path, *it.blobs[::-1]) for it in edits)
        if original := by_id.get((commit.reverts or "")[:7]) or (edits and earlier.get(inverse)):
            found[original.id] = f"it was reverted by {commit.id[:10]}"
            found[commit.id] = f"it reverts {original.id[:10]}"
        elif commit.reverts:
            found[commit.id] = f"it reverts {commit.reverts[:10]}"
        earlier[frozenset((it.path, *it.blobs) for it in edits)] = commit
    return found


def _commit(fields: list[str]) -> Commit:
    (name, *parents), (time, author, subject, body) = fields[0].split(), fields[1:5]
    return Commit(name, tuple(parents), int(time), author, subject, body, tuple(_edits(fields[5:])))


def _edits(fields: list[str]) -> Iterator[FileEdit]:
    """Git gives each file's status, and then in the same order each file's counts."""
    tokens, files, counts = iter(fields), [], []
    for token in tokens:
        if token.lstrip("\n").startswith(":"):
            status, old = token.split()[-1][0], next(tokens)
            files.append((status, next(tokens) if status in "RC" else old, old, token.split()[2:4]))
        elif found := re.match(r"(\d+|-)\t(\d+|-)\t(.?)", token, re.S):
            counts.append([int(it) if it != "-" else 0 for it in found.groups()[:2]])
            if not found[3]:
                next(tokens), next(tokens)
    for (status, path, old, blobs), (added, removed) in zip(files, counts, strict=False):
        yield FileEdit(status, path, old, added, removed, (blobs[0], blobs[1]))
