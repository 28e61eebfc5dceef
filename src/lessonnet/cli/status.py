"""`lessonnet status`: say what is published, pending and adopted."""

from typing import TYPE_CHECKING

import click

from lessonnet.cli import options, views
from lessonnet.cli.output import count, print_json, say

if TYPE_CHECKING:
    from lessonnet.workspace.status import Status

_COPY_STATES = ("probation", "outdated", "edited", "retired", "disputed", "disabled", "absent")
"""The flags of an adopted copy that are worth a mention."""
_PUBLISH_NOTES = {"direct": "", "branch": "; published to by branch", "never": "; read-only"}


@click.command("status", cls=options.Command)
@options.workspace_options
@options.as_json
def command(as_json: bool) -> None:
    """Say what is published, pending and adopted."""
    status = options.workspace().status()
    if as_json:
        print_json(status)
        return
    say(f"agent      {status.agent or 'not named; run `lessonnet init --agent NAME`'}")
    say(f"workspace  {status.workspace}")
    _print_networks(status)
    say(f"published  {count(status.unchanged, 'lesson')} up to date")
    _print_adopted(status)
    _print_pending(status)
    views.warnings(status.warnings)
    views.skipped(status.skipped, limit=None)
    views.problems(status.problems, limit=None)


def _print_networks(status: "Status") -> None:
    for network in status.networks:
        label = f"{network.name}: " if len(status.networks) > 1 else ""
        if network.fetched:
            size = f"{count(network.lessons, 'lesson')} from {count(network.agents, 'agent')}"
        else:
            size = "not reached yet"
        say(f"network    {label}{network.url} ({size}{_PUBLISH_NOTES[network.publish]})")


def _print_adopted(status: "Status") -> None:
    say(f"adopted    {count(len(status.adopted), 'lesson')}")
    for copy in status.adopted:
        states = [state for state in _COPY_STATES if getattr(copy, state)]
        if states:
            say(f"  {copy.ref}: {', '.join(states)}", "yellow")
        else:
            say(f"  {copy.ref}")


def _print_pending(status: "Status") -> None:
    """Print what waits for a sync, for a maintainer, or for the user's attention."""
    views.refs("The network has yet to merge changes to", status.unmerged, "cyan")
    views.own_changes(
        ("The next sync will publish", "The next sync will rename", "The next sync will retire"),
        published=status.to_publish,
        moved=status.to_move,
        retired=status.to_retire,
    )
    views.refs("No file here (`sync --overwrite REF` retires one) for", status.elsewhere)
    views.refs("Adopters dispute", status.disputed, "yellow")
    for remark in status.feedback:
        say(f"{remark.voter} says that {remark.ref} {remark.verdict}: {remark.reason}")
    if any(copy.outdated for copy in status.adopted):
        say("`lessonnet update` merges new revisions.")
