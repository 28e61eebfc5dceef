"""Running a project's tests, and reading the result as JUnit XML."""

import os
import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from defusedxml import ElementTree

from lessonnet.errors import FormatError
from lessonnet.processes import run_shell

DEFAULT_COMMAND = "{python} -m pytest -o addopts="
TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Results:
    passed: frozenset[str]
    failed: dict[str, str]
    """With each one's message."""


@dataclass(frozen=True)
class Suite:
    command: str
    repository: Path
    timeout: float = TIMEOUT_SECONDS

    def run(self, tree: Path) -> Results:
        """Raises if there is no report."""
        with TemporaryDirectory() as scratch:
            report = Path(scratch, "junit.xml")
            options = [
                "--continue-on-collection-errors",
                "-pno:cacheprovider",
                f"--junitxml={report}",
            ]
            # The tree's own code must win over an installed copy of the same package.
            paths = [str(tree / "src"), str(tree), *filter(None, [os.environ.get("PYTHONPATH")])]
            variables = {
                "PYTEST_ADDOPTS": shlex.join(options),
                "PYTHONPATH": os.pathsep.join(paths),
                "PYTHONDONTWRITEBYTECODE": "1",
            }
            command = self.command.replace("{junit}", shlex.quote(str(report)))
            done = run_shell(
                command.replace("{python}", self._python), tree, self.timeout, variables
            )
            if done.code is None or not report.is_file():
                raise FormatError(
                    f"the tests wrote no report to {{junit}}, as {done.failure_message}"
                )
            return _read(report, tree)

    @property
    def _python(self) -> str:
        own = self.repository / ".venv" / "bin" / "python"
        return shlex.quote(
            str(own) if own.exists() else sys.executable if find_spec("pytest") else "python3"
        )


def _read(report: Path, tree: Path) -> Results:
    try:
        cases = list(ElementTree.fromstring(report.read_bytes()).iter("testcase"))
    except (ElementTree.ParseError, ValueError) as error:
        raise FormatError(f"the tests' report is no JUnit XML ({error})") from None
    passed, failed = set(), {}
    for case in cases:
        name = _name(case.get("classname", ""), case.get("name", ""), tree)
        faults = [it for it in case if it.tag in ("failure", "error")]
        if faults:
            failed[name] = faults[0].get("message", "")[:300]
        elif case.find("skipped") is None:
            passed.add(name)
    return Results(frozenset(passed - failed.keys()), failed)


def _name(classname: str, name: str, tree: Path) -> str:
    """pytest's own id, where the class names a file."""
    parts = classname.split(".")
    for end in range(len(parts), 0, -1):
        if os.path.isfile(tree / (file := "/".join(parts[:end]) + ".py")):  # noqa: PTH113
            return "::".join([file, *parts[end:], name])
    return f"{classname}::{name}" if classname else name
