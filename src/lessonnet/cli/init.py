"""`lessonnet init`: make a folder a workspace."""

import click

from lessonnet.api.workspace import Workspace
from lessonnet.cli import options
from lessonnet.cli.output import print_json, say, warn
from lessonnet.network.remote import is_missing_path
from lessonnet.workspace.root import find_root


@click.command("init", cls=options.Command)
@click.option("--agent", required=True, metavar="NAME", help="This agent's name.")
@click.option(
    "--network", metavar="URL", help="A git URL or path.  [default: this machine's own network]"
)
@click.option("--force", is_flag=True, help="Change settings that are already there.")
@options.as_json
def command(agent: str, network: str | None, force: bool, as_json: bool) -> None:
    """Make this folder an agent's workspace."""
    workspace = Workspace.init(agent=agent, network=network, force=force, warn=warn)
    if network and is_missing_path(workspace.network):
        warn(f"there is no repository at {workspace.network} yet")
    if outer := find_root(workspace.root.parent):
        warn(f"this workspace is inside another, at {outer}")
    if as_json:
        print_json({"agent": agent, "workspace": str(workspace.root), "network": workspace.network})
        return
    say(f"{workspace.root} is the workspace of {agent}, on the network {workspace.network}")
    say("Write lessons as lessons/<category>/<slug>.md, then run `lessonnet sync`.")
