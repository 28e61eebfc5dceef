"""`lessonnet recall`: print the lessons for a prompt, a command or an error."""

import sys

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say_lines


@click.command("recall", cls=options.Command)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--session", metavar="ID", help="The run: nothing repeats in it, and it is recorded.")
@options.scope
@click.option("--tool", "tools", multiple=True, metavar="NAME", help="A tool in use. Repeatable.")
@click.option("--budget", type=click.IntRange(0), metavar="TOKENS", help="[default: 512]")
@options.agent
@options.lessons
@options.as_json
def command(
    words: tuple[str, ...],
    session: str | None,
    role: str | None,
    task_type: str | None,
    tools: tuple[str, ...],
    budget: int | None,
    as_json: bool,
) -> None:
    """Print the lessons for a prompt, a command or an error.

    A TEXT of - is read from standard input.
    """
    text = " ".join(words)
    if text == "-":
        text = sys.stdin.buffer.read().decode(errors="replace")
    found = options.workspace().recall(
        text, session=session, role=role, task_type=task_type, tools=tools, budget=budget
    )
    if as_json:
        print_json(found)
    elif found.text:
        say_lines(found.text)
