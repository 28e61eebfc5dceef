"""Printing. Lessons come from strangers, so their text never reaches a terminal unescaped."""

import json
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cache
from itertools import zip_longest
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_JOINERS = "\u200c\u200d"  # emoji and several scripts need these


def inert(text: str, keep: str = "") -> str:
    """`text` with control and formatting characters spelled out."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        and char not in keep + _JOINERS
        else char
        for char in text
    )


def say(text: str = "", colour: str | None = None) -> None:
    say_inert(click.style(inert(text), fg=colour))


def say_inert(text: str) -> None:
    """For text whose parts have each been made inert."""
    _hide_progress()
    click.echo(text)


def say_lines(text: str) -> None:
    _hide_progress()
    click.echo(inert(text, keep="\n\t"), nl=not text.endswith("\n"))


def say_diff(text: str) -> None:
    for line in text.split("\n"):
        say(line.expandtabs(), {"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def side_by_side(headings: Sequence[str], texts: Sequence[str], indent: int) -> None:
    width = max(20, (shutil.get_terminal_size().columns - indent) // len(texts) - 3)
    columns = [
        [*wrap(inert(heading), width), *wrap(inert(text), width)]
        for heading, text in zip(headings, texts, strict=True)
    ]
    for row in zip_longest(*columns, fillvalue=""):
        say((" " * indent + " | ".join(cell.ljust(width) for cell in row)).rstrip())


def complain(text: str) -> None:
    _hide_progress()
    click.echo(inert(text), err=True)


def warn(text: str) -> None:
    complain(f"warning: {text}")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def print_json(value: object) -> None:
    def as_object(result: Any) -> dict[str, object]:
        return {field.name: getattr(result, field.name) for field in fields(result)}

    _hide_progress()
    click.echo(json.dumps(value, default=as_object, indent=2 if sys.stdout.isatty() else None))


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A table at a terminal, and tab-separated lines in a pipe."""
    _hide_progress()
    cells = [[inert(cell) for cell in row] for row in rows]
    columns = [inert(name) for name in columns]
    if not sys.stdout.isatty():
        click.echo("\n".join("\t".join(row) for row in (columns, *cells)))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    # Folded and never cut, because a ref is there to be copied.
    grid = Table(*(Column(name, overflow="fold") for name in columns))
    grid.box, grid.pad_edge, grid.show_edge = box.SIMPLE_HEAD, False, False
    for row in cells:
        grid.add_row(*map(Text, row))
    Console().print(grid)


def show_progress(activity: str, done: int, total: int | None) -> None:
    if sys.stderr.isatty():
        bar = _progress_bar()
        if [task.description for task in bar.tasks] != [activity]:
            for task_id in bar.task_ids:
                bar.remove_task(task_id)
            bar.add_task(activity, total=total)
        bar.update(bar.task_ids[0], completed=done)


@cache
def _progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.start()
    click.get_current_context().call_on_close(_hide_progress)
    return bar


def _hide_progress() -> None:
    if _progress_bar.cache_info().currsize:
        _progress_bar().stop()
        _progress_bar.cache_clear()
