"""`lessonnet bootcamp`: building challenges from history, taking them, and graduating."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp

import click

from lessonnet.cli import options
from lessonnet.cli.output import count, print_json, say, show_progress, table
from lessonnet.errors import LessonnetError
from lessonnet.files import read_bounded
from lessonnet.fleet.challenges import Bootcamp, Challenge
from lessonnet.fleet.exam import Exam, sit_exam
from lessonnet.fleet.graduation import check_graduation, write_graduation
from lessonnet.fleet.junit import DEFAULT_COMMAND, TIMEOUT_SECONDS, Suite
from lessonnet.fleet.mining import MiningResult, mine_challenges
from lessonnet.fleet.sandbox import STATEMENT_FILE
from lessonnet.fleet.training import Grade, Training
from lessonnet.git.repository import Repository
from lessonnet.maintain.checkout import require_commit
from lessonnet.protocol.network_config import parse_network_config
from lessonnet.protocol.toml import MAX_TOML_BYTES

_MAX_TIMEOUT_SECONDS = 7 * 24 * 60 * 60
_MAX_FAILURES_SHOWN = 10
_SHORT_COMMIT_LENGTH = 10

_repo_option = click.option(
    "--repo", type=options.FOLDER, help="The repository.  [default: the current one]"
)
_test_option = click.option(
    "--test", metavar="CMD", help="Writes JUnit XML to {junit}.  [default: pytest]"
)
_solver_option = click.option(
    "--solver", required=True, metavar="CMD", help="Runs in the work tree."
)
_timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, _MAX_TIMEOUT_SECONDS, min_open=True),
    metavar="SECONDS",
    help="For each run.",
)


@click.group("bootcamp")
def command() -> None:
    """Train on challenges from a repository's history.

    These commands run that repository's code.
    """


@command.command(cls=options.Command)
@_repo_option
@click.option("--range", "span", default="HEAD", metavar="A..B", help="[default: the last 2,000]")
@_test_option
@_timeout_option
@click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Commits at once.")
@options.as_json
def build(
    repo: Path | None, span: str, test: str | None, timeout: float | None, jobs: int, as_json: bool
) -> None:
    """Find the commits whose tests fail before them and pass after."""
    root = options.repository_settings()[0].workdir
    suite = Suite(
        command=test or DEFAULT_COMMAND,
        repository=(repo or root).resolve(),
        timeout=timeout or TIMEOUT_SECONDS,
    )
    result = mine_challenges(Bootcamp(root), suite, [span], show_progress, jobs=jobs)
    _print_mining_result(result, as_json=as_json)


@command.command(cls=options.Command)
@click.argument("commit")
@_repo_option
@_test_option
@options.agent
@options.as_json
def contribute(commit: str, repo: Path | None, test: str | None, as_json: bool) -> None:
    """Verify one more commit, and add it as this agent's challenge."""
    settings = options.repository_settings()[0]
    bootcamp = Bootcamp(settings.workdir)
    known = bootcamp.require_challenges()
    # By default the commit is from the same repository as the first challenge, and tested alike.
    repository = repo.resolve() if repo else bootcamp.repository_of(known[0])
    suite = Suite(test or known[0].test, repository)
    commit_id = require_commit(Repository(repository), commit)
    if any(challenge.commit == commit_id for challenge in known):
        raise LessonnetError(f"{_short(commit_id)} is a challenge already; contribute a new one")

    only_this_commit = f"{commit_id}^!"
    result = mine_challenges(
        bootcamp, suite, [only_this_commit], show_progress, contributor=settings.require_agent()
    )
    _print_mining_result(result, as_json=as_json)
    if not result.challenges:
        sys.exit(1)


@command.command("list", cls=options.Command)
@options.as_json
def list_(as_json: bool) -> None:
    """List the challenges, from easy to hard."""
    challenges = Bootcamp(options.repository_settings()[0].workdir).require_challenges()
    if as_json:
        print_json(challenges)
    else:
        _print_challenges(challenges)


@command.command(cls=options.Command)
@click.argument("challenge")
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@options.as_json
def start(challenge: str, folder: Path | None, as_json: bool) -> None:
    """Make a work tree for a challenge, by its name or number."""
    training = Training(options.repository_settings()[0])
    chosen = training.bootcamp.find(challenge)
    if folder is None:
        folder = Path(mkdtemp(prefix=f"{chosen.name}-"))
    training.start(chosen, folder)
    if as_json:
        print_json({"challenge": chosen.name, "path": str(folder.resolve())})
    else:
        grade_command = f"lessonnet bootcamp grade {chosen.name} {folder}"
        say(f"Read {folder}/{STATEMENT_FILE}. Then, here: {grade_command}")


@command.command(cls=options.Command)
@click.argument("challenge")
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@options.agent
@options.as_json
def grade(challenge: str, folder: Path, as_json: bool) -> None:
    """Grade a work tree by the original tests."""
    training = Training(options.repository_settings()[0])
    result = training.grade(training.bootcamp.find(challenge), folder)
    if as_json:
        print_json(result)
    else:
        _print_grade(result)
    if not result.passed:
        sys.exit(1)


@command.command(cls=options.Command)
@_solver_option
@_timeout_option
@options.agent
@options.as_json
def run(solver: str, timeout: float | None, as_json: bool) -> None:
    """Have a solver try every challenge.

    Prints a benchmark's lines, for `prove`.
    """
    grades = Training(options.repository_settings()[0]).solve_all(solver, timeout)
    scores = ({"case": result.challenge, "score": float(result.passed)} for result in grades)
    if as_json:
        click.echo(json.dumps(list(scores)))
    else:
        for score in scores:
            click.echo(json.dumps(score))


@command.command(cls=options.Command)
def export() -> None:
    """Print the challenges as SWE-bench JSON Lines."""
    training = Training(options.repository_settings()[0])
    for challenge in training.bootcamp.require_challenges():
        click.echo(json.dumps(training.swe_bench_instance(challenge)))


@command.command(cls=options.Command)
@_solver_option
@click.option("--base", metavar="REV", help="What the change is for.  [default: main]")
@_test_option
@_timeout_option
@options.agent
@options.as_json
def exam(
    solver: str, base: str | None, test: str | None, timeout: float | None, as_json: bool
) -> None:
    """Before a merge: run the tests and one random challenge."""
    result = sit_exam(
        options.repository_settings()[0], solver, base=base, test=test, timeout=timeout
    )
    if as_json:
        print_json(result)
    else:
        _print_exam(result)
    if not result.passed:
        sys.exit(1)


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
    settings = options.repository_settings()[0]
    agent = settings.require_agent()
    keys = _keys_in_roster(roster, agent) if roster else ()
    result = (
        check_graduation(settings.workdir, agent, keys) if check else write_graduation(settings)
    )
    if as_json:
        print_json(result)
    elif not result.graduated:
        for reason in result.reasons:
            say(f"Not graduated: {reason}.")
    elif result.signed:
        say(f"{agent} has graduated, and signed for it.")
    else:
        say(f"{agent} has graduated, by its own word.")
    if not result.graduated:
        sys.exit(1)


def _keys_in_roster(roster: Path, agent: str) -> Sequence[str]:
    """Return the keys that a `network.toml` lists for an agent, or raise if it lists none."""
    keys = parse_network_config(read_bounded(roster, MAX_TOML_BYTES)).keys(agent)
    if not keys:
        raise LessonnetError(f"{roster} lists no key for {agent}")
    return keys


def _print_mining_result(result: MiningResult, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    for rejection in result.rejected:
        say(f"Rejected {_short(rejection.commit)}: {rejection.reason}")
    _print_challenges(result.challenges)


def _print_challenges(challenges: list[Challenge]) -> None:
    rows = []
    for challenge in challenges:
        subject = challenge.statement.partition("\n")[0]
        rows.append((challenge.name, _short(challenge.commit), subject))
    table(("challenge", "commit", "asks"), rows)


def _print_grade(result: Grade) -> None:
    say(f"{result.challenge}: {'passed' if result.passed else 'failed'}")
    for unmet in result.unmet[:_MAX_FAILURES_SHOWN]:
        say(f"  not met: {unmet}")


def _print_exam(result: Exam) -> None:
    say(f"Tests: {result.tests_passed} passed, {len(result.tests_failed)} failed.")
    for failure in result.tests_failed[:_MAX_FAILURES_SHOWN]:
        say(f"  {failure}")
    _print_grade(result.challenge)
    say(f"The change has {count(len(result.changed), 'file')}. The log says of it:")
    for entry in result.entries:
        say(f"  {entry.date} {entry.agent}: {entry.objective} {entry.lesson}")
    say(f"  {count(len(result.unlogged), 'commit')} with no entry.")
    say(f"{'Passed' if result.passed else 'Failed'}. See {result.path}.")


def _short(commit_id: str) -> str:
    return commit_id[:_SHORT_COMMIT_LENGTH]
