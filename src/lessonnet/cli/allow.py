"""`lessonnet allow`: let a project's lesson past the screen."""

from pathlib import Path

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say
from lessonnet.errors import FormatError, UsageError
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.recall.projects import flags_against
from lessonnet.workspace.allowed import allow
from lessonnet.workspace.layers import personal_root
from lessonnet.workspace.lesson_files import read_lesson_text
from lessonnet.workspace.root import SETTINGS_FILE


@click.command("allow", cls=options.Command)
@click.argument("files", metavar="FILE...", type=options.FILE, nargs=-1, required=True)
@options.as_json
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Let a project's lesson past the screen, once you have read it.

    That holds on this machine, until the lesson's text changes.
    """
    if not (personal_root() / SETTINGS_FILE).exists():
        raise UsageError("projects are screened only once you have run `lessonnet setup`")
    lessons = {}
    for file in files:
        try:
            lessons[file] = parse_lesson(read_lesson_text(file))
        except FormatError as error:
            raise FormatError(f"{file}: {error}") from None
    allow(personal_root(), (lesson.revision for lesson in lessons.values()))
    flags = {str(file): list(map(str, flags_against(lesson))) for file, lesson in lessons.items()}
    if as_json:
        print_json([{"path": path, "flags": found} for path, found in flags.items()])
        return
    for path, found in flags.items():
        say(f"Allowed {path}, though {'; '.join(found)}." if found else f"{path} was not held.")
