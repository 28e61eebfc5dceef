import sys

import click

from lessonnet.api.sharing import Sharing
from lessonnet.cli import options, views
from lessonnet.cli.output import complain, count, print_json, say
from lessonnet.errors import UsageError
from lessonnet.network.remote import embedded_remote
from lessonnet.workspace.sync_result import SyncResult


@click.command("sync", cls=options.Command)
@options.workspace_options
@click.option("--pull-only", is_flag=True, help="Fetch and tend adopted copies; publish nothing.")
@click.option("--push-only", is_flag=True, help="Publish, and leave adopted copies alone.")
@click.option("--list", "list_", is_flag=True, help="Fetch, and list the other agents' lessons.")
@click.option("--init", is_flag=True, help="Fetch into the cache, and do no more.")
@click.option("--force", is_flag=True, help="With --init, rebuild the cache from nothing.")
@click.option("--prune", is_flag=True, help="Retire missing lessons, however many.")
@click.option(
    "--overwrite",
    multiple=True,
    metavar="LESSON",
    help="Let this machine's file, or its absence, win over the network's. Repeatable.",
)
@click.option("--resign", is_flag=True, help="Sign this agent's directory as it stands.")
@click.option("--repin", is_flag=True, help="Trust the network's keys and history as they stand.")
@options.dry_run
@options.as_json
def command(
    pull_only: bool,
    push_only: bool,
    list_: bool,
    init: bool,
    force: bool,
    prune: bool,
    overwrite: tuple[str, ...],
    resign: bool,
    repin: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Fetch the network and publish this agent's lessons."""
    if pull_only and push_only:
        raise UsageError("--pull-only and --push-only exclude each other")
    if force and not init:
        raise UsageError("--force goes with --init; for lessons, see --prune and --overwrite")
    if list_:
        _list(as_json)
        return
    workspace = options.part(Sharing)
    if init and not dry_run:
        result = workspace.fetch(rebuild=force)
    else:
        result = workspace.sync(
            pull=not (push_only or init),
            push=not (pull_only or init),
            dry_run=dry_run,
            prune=prune,
            overwrite=overwrite,
            resign=resign,
            repin=repin,
        )
    if as_json:
        print_json(result)
    else:
        _report(result, dry_run, pushed=not (pull_only or init))
    _exit(result)


def _exit(result: SyncResult) -> None:
    for failure in result.failures:
        complain(f"error: {failure.network}: {failure.error}")
    if not result.ok:
        sys.exit(max((failure.exit_code for failure in result.failures), default=1))


def _list(as_json: bool) -> None:
    workspace = options.workspace()
    _warn(fetched := workspace.fetch())
    others = [
        it for it in workspace.lessons() if not it.ref.startswith(f"{workspace.agent or ''}/")
    ]
    views.listings(others, as_json, "No other agent has published a lesson.")
    _exit(fetched)


def _report(result: SyncResult, dry_run: bool, pushed: bool) -> None:
    for old, new in result.renamed.items():
        say(f"{'Would follow' if dry_run else 'Followed'} {old} to its new name, {new}.")
    for disabled in result.disabled:
        views.decision("Would disable" if dry_run else "Disabled", disabled)
    for kept in result.kept:
        views.decision("Would keep" if dry_run else "Kept", kept, "green")
    for released in result.released:
        views.decision("Would let go of" if dry_run else "Let go of", released)
    views.refs("Would adopt" if dry_run else "Adopted", result.adopted, "green")
    views.refs("Of those, on probation:", result.probation)
    views.refs("Would update" if dry_run else "Updated", result.updated, "green")
    if result.recorded:
        say(f"{'Would publish' if dry_run else 'Published'} this agent's adoptions and feedback.")
    if result.refreshed:
        lessons = count(len(result.refreshed), "lesson")
        say(f"{'Would refresh' if dry_run else 'Refreshed'} the evidence noted in {lessons}.")
    views.refs("Would publish" if dry_run else "Published", result.published, "green")
    views.refs("Would retire" if dry_run else "Retired", result.retired, "yellow")
    if pushed and not result.published and not result.retired:
        say(f"No lesson to publish; {result.unchanged} unchanged.")
    for request in result.pull_requests:
        link = request.link or ""
        say(
            f"The {request.network} network has yet to merge {request.branch}. {link}".strip(),
            "cyan",
        )
    views.skipped(result.skipped)
    _warn(result)
    lessons, agents = count(result.network_lessons, "lesson"), count(result.network_agents, "agent")
    say(f"Within reach: {lessons} from {agents}.")
    if result.network == str(embedded_remote()):
        say("No `network` is set, so lessons are shared on this machine only.")


def _warn(result: SyncResult) -> None:
    views.problems(result.problems)
    views.warnings(result.warnings)
