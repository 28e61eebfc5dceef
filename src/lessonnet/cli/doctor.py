import sys
from pathlib import Path

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say
from lessonnet.hosts.doctor import examine

_COLOURS = {"ok": "green", "off": None, "broken": "red"}


@click.command("doctor", cls=options.Command)
@options.as_json
def command(as_json: bool) -> None:
    """Say what is wired up, and what to mend."""
    found = examine(Path())
    if as_json:
        print_json(found)
    else:
        for it in found:
            say(f"{it.state:8}{it.subject:13}{it.detail}", _COLOURS[it.state])
            if it.remedy:
                say(f"{'':21}{it.remedy}")
    if any(it.state == "broken" for it in found):
        sys.exit(1)
