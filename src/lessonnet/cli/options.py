"""What the commands have in common: their options, their workspace and their way of failing."""

import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click
from click.shell_completion import CompletionItem

from lessonnet.api.base import Base
from lessonnet.cli import output
from lessonnet.errors import LessonnetError
from lessonnet.workspace.settings import Settings, load_settings

if TYPE_CHECKING:
    from lessonnet.api.workspace import Workspace

_B = TypeVar("_B", bound=Base)
_F = TypeVar("_F", bound=Callable[..., Any])

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Command(click.Command):
    """Ends with a message and an exit code where the API raises."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            message = " ".join(error.format_message().split())
            _fail(f"{message} (see `{ctx.command_path} --help`)", error.exit_code, as_json)

    def invoke(self, ctx: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():
            # Unwinding ends the benchmarks and transfers that were started.
            earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, earlier))
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (LessonnetError, OSError) as error:
            message = str(error)
            if isinstance(error, OSError) and error.filename:
                message = f"{error.filename}: {error.strerror}"
            _fail(message, getattr(error, "exit_code", 1), bool(ctx.params.get("as_json")))


def _fail(message: str, code: int, as_json: bool) -> NoReturn:
    output.complain(f"error: {message}")
    if as_json:
        output.print_json({"error": message, "exit_code": code})
    sys.exit(code)


def workspace() -> "Workspace":
    from lessonnet.api.workspace import Workspace

    return part(Workspace)


def part(kind: type[_B]) -> _B:
    """The workspace around the working directory, as the shared options override it.

    A command that agents run all day asks for only its own part, which is quicker to load.
    """
    shared = click.get_current_context().meta.get(__name__, {})
    return kind(progress=output.show_progress, warn=output.warn, **shared)


def networks() -> list[Settings]:
    """That workspace's settings for each of its networks, the default first."""
    return load_settings(Path(), **click.get_current_context().meta.get(__name__, {}))


def _setting(*names: str, **attributes: Any) -> Callable[[_F], _F]:
    """An option that goes to `workspace()` and not to the command's function."""

    def remember(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
        ctx.meta.setdefault(__name__, {})[parameter.name] = value

    return click.option(*names, callback=remember, expose_value=False, **attributes)


def agent(function: _F) -> _F:
    return _setting("--agent", metavar="NAME", help="This agent's name.")(function)


def _lessons(kind: click.Path) -> Callable[[_F], _F]:
    text = "The lessons folder.  [default: lessons]"
    return _setting("--lessons", "--lessons-dir", type=kind, help=text)


def lessons(function: _F) -> _F:
    return _lessons(FOLDER)(function)


def lessons_to_make(function: _F) -> _F:
    return _lessons(click.Path(file_okay=False, path_type=Path))(function)


def network(function: _F) -> _F:
    for option in (
        _setting("--timeout", type=float, metavar="SECONDS", help="Limit for each git transfer."),
        _setting("--network-dir", metavar="DIR", help="A clone whose origin is the network."),
        _setting(
            "--network", metavar="URL", help="Only this network: a git URL, a path or a name."
        ),
    ):
        function = option(function)
    return function


def filters(function: _F) -> _F:
    function = click.option("--category", help="Only this category, and those in it.")(function)
    text = "Only this agent's lessons."
    return click.option("--agent", "--author", metavar="NAME", help=text)(function)


def scope(function: _F) -> _F:
    function = click.option("--task-type", metavar="NAME", help="The kind of work.")(function)
    return click.option("--role", metavar="NAME", help="The agent's role.")(function)


def benchmark(function: _F) -> _F:
    seconds = click.FloatRange(0, 604_800, min_open=True)
    for option in (
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        click.option("--jobs", type=click.IntRange(1, 1000), help="Runs at once.  [default: 1]"),
        click.option(
            "--repeats", type=click.IntRange(3, 1000), help="If it is noisy.  [default: 8]"
        ),
        click.option(
            "--timeout", type=seconds, metavar="SECONDS", help="For each run.  [default: 1800]"
        ),
        click.option(
            "--bench", metavar="CMD", help="The benchmark, which prints a JSON line a case."
        ),
    ):
        function = option(function)
    return function


def change(function: _F) -> _F:
    for option in (
        click.option("--account", metavar="NAME", help="The forge account that sent the change."),
        click.option(
            "--author", metavar="AGENT", help="The agent whose directory it must stay in."
        ),
        click.option("--head", metavar="REV", help="Read this commit, and not the work tree."),
    ):
        function = option(function)
    return function


host = click.argument(
    "host",
    type=click.Choice(["claude-code", "claude", "codex", "gptme"], case_sensitive=False),
    metavar="{claude-code|codex|gptme}",
    callback=lambda ctx, parameter, name: "claude-code" if name == "claude" else name,
)
folder = click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
force_adoption = click.option(
    "-f",
    "--force",
    is_flag=True,
    help="Override a conflict or a flag; replace a copy that differs.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would happen; change nothing.")


def complete_lesson(
    ctx: click.Context, parameter: click.Parameter, prefix: str
) -> list[CompletionItem]:
    from lessonnet.api.browsing import Browsing

    try:
        refs = Browsing(**ctx.meta.get(__name__, {})).complete(prefix)
    except LessonnetError:
        refs = []
    return [CompletionItem(ref) for ref in refs] or [CompletionItem(prefix, type="file")]


def workspace_options(function: _F) -> _F:
    return agent(lessons(network(function)))


lesson_name = click.argument("name", metavar="LESSON", shell_complete=complete_lesson)
lesson_names = click.argument(
    "names", metavar="[LESSON]...", nargs=-1, shell_complete=complete_lesson
)
