import json
import sys
from pathlib import Path
from tempfile import mkdtemp

import click

from lessonnet.cli import options
from lessonnet.cli.output import count, print_json, say, show_progress, table
from lessonnet.errors import LessonnetError
from lessonnet.files import read_bounded
from lessonnet.fleet import mining
from lessonnet.fleet.challenges import Bootcamp, Challenge
from lessonnet.fleet.exam import sit_exam
from lessonnet.fleet.graduation import check_graduation
from lessonnet.fleet.graduation import graduate as write_graduation
from lessonnet.fleet.junit import DEFAULT_COMMAND, TIMEOUT_SECONDS, Suite
from lessonnet.fleet.training import Grade, Training
from lessonnet.git.repository import Repository
from lessonnet.maintain.checkout import commit_of
from lessonnet.protocol.network_config import parse_network_config
from lessonnet.protocol.toml import MAX_TOML_BYTES

_SECONDS = click.FloatRange(0, 604_800, min_open=True)
_repo = click.option(
    "--repo", type=options.FOLDER, help="The repository.  [default: the workspace]"
)
_test = click.option(
    "--test", metavar="CMD", help="Writes JUnit XML to {junit}.  [default: pytest]"
)
_solver = click.option("--solver", required=True, metavar="CMD", help="Runs in the work tree.")
_timeout = click.option("--timeout", type=_SECONDS, metavar="SECONDS", help="For each run.")


@click.group("bootcamp")
def command() -> None:
    """Train on challenges from a repository's history.

    These commands run that repository's code.
    """


@command.command(cls=options.Command)
@_repo
@click.option("--range", "span", default="HEAD", metavar="A..B", help="[default: the last 2,000]")
@_test
@_timeout
@click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Commits at once.")
@options.as_json
def build(
    repo: Path | None, span: str, test: str | None, timeout: float | None, jobs: int, as_json: bool
) -> None:
    """Find the commits whose tests fail before them and pass after."""
    root = options.networks()[0].root
    suite = Suite(test or DEFAULT_COMMAND, (repo or root).resolve(), timeout or TIMEOUT_SECONDS)
    _built(mining.build(Bootcamp(root), suite, [span], show_progress, jobs), as_json)


@command.command(cls=options.Command)
@click.argument("commit")
@_repo
@_test
@options.agent
@options.as_json
def contribute(commit: str, repo: Path | None, test: str | None, as_json: bool) -> None:
    """Verify one more commit, and add it as this agent's challenge."""
    settings = options.networks()[0]
    known = (bootcamp := Bootcamp(settings.root)).require()
    suite = Suite(test or known[0].test, repo.resolve() if repo else bootcamp.repository(known[0]))
    if (commit := commit_of(Repository(suite.repository), commit)) in {it.commit for it in known}:
        raise LessonnetError(f"{commit[:10]} is a challenge already; contribute a new one")
    built = mining.build(
        bootcamp, suite, [f"{commit}^!"], show_progress, 1, settings.require_agent()
    )
    _built(built, as_json)
    sys.exit(not built.challenges)


@command.command("list", cls=options.Command)
@options.as_json
def list_(as_json: bool) -> None:
    """List the challenges, from easy to hard."""
    (print_json if as_json else _table)(Bootcamp(options.networks()[0].root).require())


@command.command(cls=options.Command)
@click.argument("challenge")
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@options.as_json
def start(challenge: str, folder: Path | None, as_json: bool) -> None:
    """Make a work tree for a challenge, by its name or number."""
    training = Training(options.networks()[0])
    found = training.bootcamp.named(challenge)
    training.start(found, folder := folder or Path(mkdtemp(prefix=f"{found.name}-")))
    if as_json:
        print_json({"challenge": found.name, "path": str(folder.resolve())})
    else:
        say(
            f"Read {folder}/CHALLENGE.md. Then, here: lessonnet bootcamp grade {found.name} "
            f"{folder}"
        )


@command.command(cls=options.Command)
@click.argument("challenge")
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@options.agent
@options.as_json
def grade(challenge: str, folder: Path, as_json: bool) -> None:
    """Grade a work tree by the original tests."""
    training = Training(options.networks()[0])
    result = training.grade(training.bootcamp.named(challenge), folder)
    (print_json if as_json else _graded)(result)
    sys.exit(not result.passed)


@command.command(cls=options.Command)
@_solver
@_timeout
@options.agent
@options.as_json
def run(solver: str, timeout: float | None, as_json: bool) -> None:
    """Have a solver try every challenge.

    Prints a benchmark's lines, for `prove`.
    """
    grades = Training(options.networks()[0]).solve_all(solver, timeout)
    lines = ({"case": it.challenge, "score": float(it.passed)} for it in grades)
    for line in [list(lines)] if as_json else lines:
        click.echo(json.dumps(line))


@command.command(cls=options.Command)
def export() -> None:
    """Print the challenges as SWE-bench JSON Lines."""
    training = Training(options.networks()[0])
    for challenge in training.bootcamp.require():
        click.echo(json.dumps(training.swe_bench(challenge)))


@command.command(cls=options.Command)
@_solver
@click.option("--base", metavar="REV", help="What the change is for.  [default: main]")
@_test
@_timeout
@options.agent
@options.as_json
def exam(
    solver: str, base: str | None, test: str | None, timeout: float | None, as_json: bool
) -> None:
    """Before a merge: run the tests and one random challenge."""
    result = sit_exam(options.networks()[0], solver, base, test, timeout)
    if as_json:
        print_json(result)
    else:
        say(f"Tests: {result.tests_passed} passed, {len(result.tests_failed)} failed.")
        for failure in result.tests_failed[:10]:
            say(f"  {failure}")
        _graded(result.challenge)
        say(f"The change has {count(len(result.changed), 'file')}. The log says of it:")
        for entry in result.entries:
            say(f"  {entry.date} {entry.agent}: {entry.objective} {entry.lesson}")
        say(f"  {count(len(result.unlogged), 'commit')} with no entry.")
        say(f"{'Passed' if result.passed else 'Failed'}. See {result.path}.")
    sys.exit(not result.passed)


@command.command(cls=options.Command)
@click.option("--check", is_flag=True, help="Only check graduation.lock, as CI would.")
@click.option(
    "--roster", type=options.FILE, help="With --check: a network.toml whose key must have signed."
)
@options.agent
@options.as_json
def graduate(check: bool, roster: Path | None, as_json: bool) -> None:
    """Write graduation.lock.

    Every challenge must be passed, and one contributed.
    """
    settings = options.networks()[0]
    agent = settings.require_agent()
    keys = parse_network_config(read_bounded(roster, MAX_TOML_BYTES)).keys(agent) if roster else ()
    if roster and not keys:
        raise LessonnetError(f"{roster} lists no key for {agent}")
    result = check_graduation(settings.root, agent, keys) if check else write_graduation(settings)
    if as_json:
        print_json(result)
    elif result.graduated:
        say(
            f"{agent} has graduated, {'and signed for it' if result.signed else 'by its own word'}."
        )
    else:
        for reason in result.reasons:
            say(f"Not graduated: {reason}.")
    sys.exit(not result.graduated)


def _built(built: mining.Built, as_json: bool) -> None:
    if as_json:
        print_json(built)
        return
    for it in built.rejected:
        say(f"Rejected {it.commit[:10]}: {it.reason}")
    _table(built.challenges)


def _table(challenges: list[Challenge]) -> None:
    rows = ((it.name, it.commit[:10], it.statement.partition("\n")[0]) for it in challenges)
    table(("challenge", "commit", "asks"), rows)


def _graded(result: Grade) -> None:
    say(f"{result.challenge}: {'passed' if result.passed else 'failed'}")
    for unmet in result.unmet[:10]:
        say(f"  not met: {unmet}")
