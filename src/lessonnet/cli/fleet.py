import sys
from pathlib import Path
from typing import Any, Literal

import click

from lessonnet.cli import options
from lessonnet.cli.output import complain, count, print_json, say, say_lines, table
from lessonnet.errors import UsageError
from lessonnet.fleet import brief as briefing
from lessonnet.fleet import capabilities
from lessonnet.fleet.baton import Move, move_baton, read_baton
from lessonnet.fleet.lock import LOCK_FILE, Lock
from lessonnet.fleet.manuals import update_manuals
from lessonnet.fleet.metrics import Metrics, publish_metrics
from lessonnet.git.repository import Repository
from lessonnet.protocol.labels import label
from lessonnet.protocol.log import LOG_FILE, LogEntry
from lessonnet.protocol.metrics import METRIC_LABELS
from lessonnet.workspace.clock import now
from lessonnet.workspace.log import add_entry, read_log

_repo = click.option(
    "--repo", type=options.FOLDER, help="The repository.  [default: the workspace]"
)


@click.group("fleet")
def command() -> None:
    """Hand work and experience to the next agent."""


@command.command(cls=options.Command)
@click.argument("move", type=click.Choice(["take", "refine", "pass"]), required=False)
@click.option("--work", multiple=True, metavar="TEXT", help="Add work in progress.")
@click.option("--problem", "problems", multiple=True, metavar="TEXT", help="Add an open problem.")
@click.option("--next", multiple=True, metavar="TEXT", help="Add a next step.")
@click.option("--done", multiple=True, metavar="TEXT", help="Remove the item that holds this.")
@click.option("-f", "--force", is_flag=True, help="Seize it from another agent, on the record.")
@options.agent
@options.as_json
def baton(
    move: Move | None, done: tuple[str, ...], force: bool, as_json: bool, **added: tuple[str, ...]
) -> None:
    """Show the baton, or take, refine or pass it."""
    settings = options.networks()[0]
    if not move and (done or any(added.values())):
        raise UsageError("say whether to take, refine or pass it")
    found = move_baton(settings, move, added, done, force) if move else read_baton(settings.root)
    if as_json:
        print_json(found)
    else:
        for line in found.lines if found else ["There is no baton yet."]:
            say(line)


@command.command(cls=options.Command)
@click.option("--objective", default="", metavar="TEXT", help="What the work was for.")
@click.option("--outcome", default="", metavar="TEXT", help="How it went.")
@click.option(
    "--lesson", default="", metavar="TEXT", help="What to do next time; `learn` reads it."
)
@click.option("--next", default="", metavar="TEXT", help="What is left.")
@options.agent
@options.as_json
def log(as_json: bool, **said: Any) -> None:
    """Add an entry to LOG.md, or with no text print its entries."""
    settings = options.networks()[0]
    if any(said.values()):
        if not (said["objective"] and said["outcome"]):
            raise UsageError("an entry needs --objective and --outcome")
        commit = (Repository(settings.root).resolve("HEAD") or "")[:10]
        entry = LogEntry(now().date().isoformat(), settings.require_agent(), commit, **said)
        add_entry(settings, entry)
    entries = read_log(settings.root / LOG_FILE)[-1 if any(said.values()) else 0 :]
    if as_json:
        print_json(entries)
    else:
        say_lines("\n".join(entry.text for entry in entries) or "The log has no entries.")


@command.command(cls=options.Command)
@click.option(
    "--budget", type=click.IntRange(0), default=briefing.BUDGET, show_default=True, metavar="TOKENS"
)
@options.as_json
def brief(budget: int, as_json: bool) -> None:
    """Print the baton, the latest log entries and any drift."""
    found = briefing.brief(options.networks()[0].root, budget)
    if as_json:
        print_json(found)
    elif found.text:
        say_lines(found.text)


@command.command(cls=options.Command)
@click.argument("action", type=click.Choice(["write", "check", "apply"]), default="write")
@click.option(
    "--binary", "binaries", multiple=True, metavar="NAME", help="Checksum this program too."
)
@click.option("--image", metavar="ID", help="The container image, where the system does not say.")
@click.option(
    "--venv",
    type=click.Path(file_okay=False, path_type=Path),
    help="[default: .venv, or the active one]",
)
@options.agent
@options.as_json
def lock(
    action: Literal["write", "check", "apply"],
    binaries: tuple[str, ...],
    image: str | None,
    venv: Path | None,
    as_json: bool,
) -> None:
    """Write Agent.lock, check for drift from it, or apply it."""
    file = Lock(options.networks(), venv)
    if action == "write":
        file.write(binaries, image)
    faults, drift = (
        file.apply() if action == "apply" else ([], file.drift(image) if action == "check" else [])
    )
    if as_json:
        print_json({"faults": faults, "drift": drift})
    else:
        for fault in faults:
            complain(f"error: {fault}")
        for it in drift:
            say(f"{'For a person: ' * (action == 'apply')}{it}", "yellow")
        if not drift:
            say(f"{LOCK_FILE} matches this environment.")
    sys.exit(bool(faults or (drift and action == "check")))


@command.command(cls=options.Command)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if they are stale.")
@_repo
@options.as_json
def manuals(check: bool, repo: Path | None, as_json: bool) -> None:
    """Derive manuals/ from the code and its CI."""
    result = update_manuals((repo or options.networks()[0].root).resolve(), check=check)
    if as_json:
        print_json(result)
    else:
        for path, statements in result.statements.items():
            state = "current" if path not in result.stale else "stale" if check else "written"
            say(f"{path}: {state}, with {count(statements, 'statement')}")
    sys.exit(bool(check and result.stale))


@command.command(cls=options.Command)
@click.argument("task", nargs=-1, required=True)
@options.as_json
def who(task: tuple[str, ...], as_json: bool) -> None:
    """Rank the agents for a type of task."""
    found = capabilities.who(options.networks()[0], " ".join(task))
    if as_json:
        print_json(found)
    elif not found:
        complain("No agent has reported such a task. `outcome --task-type` does that.")
    else:
        rows = (
            (
                it.agent,
                f"{it.lower_bound:.2f}",
                f"{it.successes} of {it.attempts}",
                ", ".join(it.learned_from),
            )
            for it in found
        )
        table(("agent", "at least", "succeeded", "learned from"), rows)


@command.command("import", cls=options.Command)
@click.argument("file", type=options.FILE)
@options.as_json
def import_(file: Path, as_json: bool) -> None:
    """Import Loomkin's task metrics, from JSON or CSV."""
    counts = capabilities.import_loomkin(options.networks()[0], file)
    if as_json:
        print_json(counts)
    else:
        say(f"Imported {count(sum(counts.values()), 'new row')} of {count(len(counts), 'agent')}.")


@command.command(cls=options.Command)
@click.argument("agent", required=False)
@_repo
@click.option("--publish", is_flag=True, help="Have the next sync publish this agent's figures.")
@options.as_json
def metrics(agent: str | None, repo: Path | None, publish: bool, as_json: bool) -> None:
    """Measure each agent's training, tests, ramp-up and reuse."""
    settings = options.networks()[0]
    measures = Metrics(settings, (repo or settings.root).resolve())
    figures = measures.by_agent(agent and label(agent))
    if publish:
        publish_metrics(settings, measures.by_agent(name := settings.require_agent())[name])
    if as_json:
        print_json(figures)
        return
    rows = (
        (title, *("no data" if it[name] is None else f"{it[name]:g}" for it in figures.values()))
        for name, title in METRIC_LABELS.items()
    )
    table(("", *figures), rows)
