"""A commit's files in a folder of their own, so that the user's checkout is never touched."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lessonnet.errors import LessonnetError
from lessonnet.git.history import is_test
from lessonnet.git.run import GitResult, git

STATEMENT = "CHALLENGE.md"
_TICKET = ".git/lessonnet-challenge"

_HARNESS = re.compile(
    r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|[\w.]*\.pth"
    r"|(?:jest|vitest)\.config\.\w+|\.mocharc\.\w+|(?:site|user)customize\.py|_?pytest(?:\.py|/.*)"
    r"|[^/]*\.(?:dist|egg)-info/.*)$"
)
_LITTER = f"__pycache__/\n.pytest_cache/\n.venv/\nnode_modules\n/{STATEMENT}\n"
_CONFIG = (
    *(("core.hooksPath", "/dev/null"), ("core.autocrlf", "false"), ("commit.gpgSign", "false")),
    *(("user.name", "bootcamp"), ("user.email", "bootcamp@lessonnet.invalid")),
)


def is_harness(path: str) -> bool:
    """The tests and what configures them. These always come from the commit that passed."""
    return is_test(path) or bool(_HARNESS.search(path))


@dataclass(frozen=True)
class Sandbox:
    path: Path

    def mixed(self, code: str, harness: str) -> str:
        """The tree that has the code of one commit or tree, and the harness of another."""
        changed = self._git("diff-tree", "-r", "-z", "--name-only", "--no-renames", code, harness)
        self._git("read-tree", code)
        names = changed.output.split(b"\0")
        if taken := [name for name in names if is_harness(name.decode(errors="replace"))]:
            options = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self._git("reset", "--quiet", *options, harness, stdin=b"\0".join(taken))
        return self._git("write-tree").text

    def tree_in(self, folder: Path, start: str) -> str:
        """Whatever a solver left there, committed or not."""
        self._git("read-tree", start)
        self._git(f"--work-tree={folder}", "add", "--all")
        return self._git("write-tree").text

    def diff(self, old: str, new: str) -> bytes:
        return self._git("diff-tree", "-r", "-p", "--binary", old, new).output

    def check_out(self, tree: str, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._git("read-tree", tree)
        self._git(f"--work-tree={folder}", "checkout-index", "--all", "--force")

    @contextmanager
    def holding(self, tree: str) -> Iterator[Path]:
        folder = self.path.with_name("tree")
        try:
            self.check_out(tree, folder)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _git(self, *arguments: str, stdin: bytes = b"") -> GitResult:
        return _git(self.path, arguments, stdin)


@contextmanager
def sandbox(repository: Path) -> Iterator[Sandbox]:
    with TemporaryDirectory(prefix="bootcamp-", ignore_cleanup_errors=True) as scratch:
        path = Path(scratch).resolve() / "clone"
        _git(
            path.parent,
            (
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                "--template=",
                "--",
                str(repository),
                str(path),
            ),
        )
        _ignore_litter(path)
        yield Sandbox(path)


def make_repository(folder: Path, ticket: str) -> None:
    """With one commit and no remote, so that the answer cannot be read in git."""
    _git(folder, ("init", "--quiet", "--template="))
    _git(folder, ("add", "--all", "--force"))
    _git(folder, ("commit", "--quiet", "--allow-empty", "-m", "The challenge"))
    _ignore_litter(folder)
    (folder / _TICKET).write_text(ticket, encoding="utf-8")


def ticket_of(folder: Path) -> str | None:
    """Which challenge `start` made a folder for. Its number may have changed since."""
    return (
        (folder / _TICKET).read_text("utf-8", "replace") if (folder / _TICKET).is_file() else None
    )


def _ignore_litter(repository: Path) -> None:
    (repository / ".git/info").mkdir(exist_ok=True)
    (repository / ".git/info/exclude").write_text(_LITTER, encoding="utf-8")


def _git(cwd: Path, arguments: Sequence[str], stdin: bytes = b"") -> GitResult:
    if not (
        done := git("--literal-pathspecs", *arguments, cwd=cwd, stdin=stdin, config=_CONFIG)
    ).ok:
        raise LessonnetError(
            f"git could not make a challenge's files: {done.failure_message}; "
            "is its history fetched?"
        )
    return done
