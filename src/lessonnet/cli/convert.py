import sys
from pathlib import Path
from typing import get_args

import click

from lessonnet.cli import options, views
from lessonnet.cli.output import count, print_json, say
from lessonnet.errors import UsageError
from lessonnet.hosts.convert.converter import Conversion, Converter, OutputFormat


@click.command("convert", cls=options.Command)
@click.option(
    "--to",
    type=click.Choice(get_args(OutputFormat), case_sensitive=False),
    help="Write the active lessons in this form.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="[default: .agents/skills, .cursor/rules or AGENTS.md]",
)
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="Read the skills and Cursor rules here as private lessons.",
)
@click.option("-f", "--force", is_flag=True, help="With --from, replace lessons that differ.")
@options.dry_run
@options.as_json
def command(
    to: OutputFormat | None,
    output: Path | None,
    source: Path | None,
    force: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Write or read Agent Skills, Cursor rules and AGENTS.md."""
    if to and not source:
        converter = Converter.for_writing(options.repository_settings()[0], output, dry_run=dry_run)
        converter.write(to, output)
    elif source and not (to or output):
        converter = Converter(options.network_settings()[0], dry_run=dry_run)
        converter.read(source, force=force)
    else:
        raise UsageError("pass either --to FORMAT or --from PATH")
    result = converter.result
    if as_json:
        print_json(result)
    else:
        _print_conversion(result, dry_run=dry_run)
    if any(skip.error for skip in result.skipped):
        sys.exit(1)


def _print_conversion(result: Conversion, *, dry_run: bool) -> None:
    for path in result.written:
        say(f"{'Would write' if dry_run else 'Wrote'} {path}")
    for path in result.removed:
        say(f"{'Would remove' if dry_run else 'Removed'} {path}")
    views.skipped(result.skipped)
    views.warnings(result.warnings)
    if result.unchanged or not result.written:
        say(f"{count(len(result.unchanged), 'file')} unchanged.")
