"""What `setup`, `install` and `uninstall` have in common."""

import click

from lessonnet.cli.output import print_json, say
from lessonnet.hosts.registry import HOSTS, find_host
from lessonnet.hosts.results import Installation

_HOST = click.Choice([name for host in HOSTS for name in host.spellings], case_sensitive=False)
_HOST_NAMES = "{" + "|".join(host.name for host in HOSTS) + "}"

host_argument = click.argument(
    "host",
    type=_HOST,
    metavar=_HOST_NAMES,
    callback=lambda context, parameter, name: name and find_host(name),
)
hosts_option = click.option(
    "--host",
    "hosts",
    type=_HOST,
    metavar=_HOST_NAMES,
    multiple=True,
    callback=lambda context, parameter, names: [find_host(name) for name in names],
    help="Only this host. Repeatable.  [default: all that are found]",
)


def print_installation(result: Installation, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    for path in result.changed:
        say(f"Changed {path}.")
    if not result.changed:
        say("Nothing had to change.")
    for note in result.notes:
        say(note)
