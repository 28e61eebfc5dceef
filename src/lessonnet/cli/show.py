import sys

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say, say_lines


@click.command("show", cls=options.Command)
@click.argument("lesson", shell_complete=options.complete_lesson)
@click.option("--raw", is_flag=True, help="Print the file and nothing else.")
@options.agent
@options.lessons
@options.network
@options.as_json
def command(lesson: str, raw: bool, as_json: bool) -> None:
    """Show a lesson.

    LESSON is a ref (agent/category/slug), a lesson_id or a file's path.
    """
    found = options.workspace().show(lesson)
    if as_json:
        print_json([found])
    elif raw and not sys.stdout.isatty():
        click.echo(found.text.encode(), nl=False)
    elif raw:
        say_lines(found.text)
    else:
        facts = {
            "ref": found.ref,
            "revision": found.revision[:12],
            "status": found.status + (", adopted here" if found.adopted else ""),
            "updated": f"{found.updated} (created {found.created})",
            "confidence": f"{found.confidence:.2f} {found.band}"
            f" (the author claims {found.claimed_confidence:.2f})",
            "adopters": str(found.adoption_count),
            "keywords": ", ".join(found.keywords),
        }
        for label, fact in facts.items():
            say(f"{label:12}{fact}")
        say()
        # The source and not rendered Markdown: a reader should see all that an agent will.
        say_lines(found.body.strip("\n"))
