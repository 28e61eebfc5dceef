"""Writes docs/commands.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from lessonnet.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def contexts(
    command: click.Command = app, parent: click.Context | None = None
) -> Iterator[click.Context]:
    """One for each command and subcommand."""
    yield (
        context := click.Context(
            command, parent, command.name, terminal_width=96, **command.context_settings
        )
    )
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if found := command.get_command(context, name):
                yield from contexts(found, context)


def page() -> str:
    sections = (f"## {it.command_path}\n\n```text\n{it.get_help()}\n```\n" for it in contexts())
    return "\n".join(["# Commands\n\n`make docs` writes this page from `--help`.\n", *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
