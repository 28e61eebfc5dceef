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
from lessonnet.trust.scrubber import scrub

DEFAULT_COMMAND = "{python} -m pytest -o addopts="
TIMEOUT_SECONDS = 600
MAX_MESSAGE_CHARACTERS = 300


@dataclass(frozen=True)
class SuiteResults:
    """The tests that passed and failed in one run. A skipped test is in neither."""

    passed: frozenset[str]
    failed: dict[str, str]
    """Each test's message, by its name."""


@dataclass(frozen=True)
class Suite:
    """A repository's tests, and the shell command that runs them.

    In the command, `{junit}` stands for the report to write and `{python}` for the interpreter.
    """

    command: str
    repository: Path
    timeout: float = TIMEOUT_SECONDS

    def run(self, folder: Path) -> SuiteResults:
        """Run the tests on the files in a folder. Raise `FormatError` if they write no report."""
        with TemporaryDirectory() as scratch:
            report = Path(scratch, "junit.xml")
            command = self.command.replace("{junit}", shlex.quote(str(report)))
            command = command.replace("{python}", shlex.quote(self._python()))
            result = run_shell(command, folder, self.timeout, _pytest_variables(folder, report))
            if result.code is None or not report.is_file():
                raise FormatError(
                    f"the tests wrote no report to {{junit}}, as {scrub(result.failure_message)}"
                )
            return _read_report(report, folder)

    def _python(self) -> str:
        """Return the interpreter that is likeliest to have the project's test dependencies."""
        in_venv = self.repository / ".venv" / "bin" / "python"
        if in_venv.exists():
            return str(in_venv)
        if find_spec("pytest"):
            return sys.executable
        return "python3"


def _pytest_variables(folder: Path, report: Path) -> dict[str, str]:
    """Return the variables that make any pytest command write the report, and nothing else."""
    options = ["--continue-on-collection-errors", "-pno:cacheprovider", f"--junitxml={report}"]
    # The folder's own code must win over an installed copy of the same package.
    paths = [str(folder / "src"), str(folder)]
    if inherited := os.environ.get("PYTHONPATH"):
        paths.append(inherited)
    return {
        "PYTEST_ADDOPTS": shlex.join(options),
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def _read_report(report: Path, folder: Path) -> SuiteResults:
    """Parse a JUnit report. A test that is listed as both passed and failed has failed."""
    try:
        cases = list(ElementTree.fromstring(report.read_bytes()).iter("testcase"))
    except (ElementTree.ParseError, ValueError) as error:
        raise FormatError(f"the tests' report is no JUnit XML ({error})") from None
    passed = set()
    failed = {}
    for case in cases:
        test_id = _test_id(case.get("classname", ""), case.get("name", ""), folder)
        failures = [child for child in case if child.tag in ("failure", "error")]
        if failures:
            failed[test_id] = failures[0].get("message", "")[:MAX_MESSAGE_CHARACTERS]
        elif case.find("skipped") is None:
            passed.add(test_id)
    return SuiteResults(passed=frozenset(passed - failed.keys()), failed=failed)


def _test_id(classname: str, name: str, folder: Path) -> str:
    """Return a test's id. Where its class names a Python file, that is pytest's own id."""
    parts = classname.split(".")
    for end in range(len(parts), 0, -1):
        file = "/".join(parts[:end]) + ".py"
        # `Path.is_file` would raise on a name that is too long for a file.
        if os.path.isfile(folder / file):  # noqa: PTH113
            return "::".join([file, *parts[end:], name])
    return f"{classname}::{name}" if classname else name
