"""What `install` and `uninstall` have in common."""

import click

from lessonnet.cli.output import print_json, say
from lessonnet.hosts.registry import HOSTS, find_host
from lessonnet.hosts.results import Installation

host_argument = click.argument(
    "host",
    type=click.Choice([name for host in HOSTS for name in host.spellings], case_sensitive=False),
    metavar="{" + "|".join(host.name for host in HOSTS) + "}",
    callback=lambda context, parameter, name: name and find_host(name),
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
