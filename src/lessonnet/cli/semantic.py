"""`lessonnet semantic`: have recall search by meaning as well as by words."""

from pathlib import Path

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say
from lessonnet.recall.semantic import turn_off, turn_on


@click.command("semantic", cls=options.Command)
@click.argument("folder", metavar="[FOLDER]", type=options.FOLDER, required=False)
@click.option("--off", is_flag=True, help="Search by words alone again.")
@options.as_json
def command(folder: Path | None, off: bool, as_json: bool) -> None:
    """Have recall search by meaning as well as by words.

    This fetches a model of 23 MB from Hugging Face, unless FOLDER holds one.
    """
    if off and folder:
        raise click.BadParameter("--off takes no folder")
    root = options.workspace().root
    model = None
    if off:
        turn_off(root)
    else:
        model = turn_on(root, folder)
    if as_json:
        print_json({"semantic": model})
    elif model:
        say(f"Recall now searches by meaning too, with {model}.")
    else:
        say("Recall now searches by words alone.")
