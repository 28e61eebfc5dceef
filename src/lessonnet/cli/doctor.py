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
    diagnoses = examine(Path())
    if as_json:
        print_json(diagnoses)
    else:
        for diagnosis in diagnoses:
            say(
                f"{diagnosis.state:8}{diagnosis.subject:13}{diagnosis.detail}",
                _COLOURS[diagnosis.state],
            )
            if diagnosis.remedy:
                say(f"{'':21}{diagnosis.remedy}")
    if any(diagnosis.state == "broken" for diagnosis in diagnoses):
        sys.exit(1)
