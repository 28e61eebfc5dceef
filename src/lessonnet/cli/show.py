import sys

import click

from lessonnet.api.browsing import Browsing
from lessonnet.cli import options, views
from lessonnet.cli.output import print_json, say, say_lines, table
from lessonnet.trust.evidence import Voter
from lessonnet.trust.lift import Lift
from lessonnet.workspace.catalog import Details


@click.command("show", cls=options.Command)
@options.lesson_name
@click.option("--raw", is_flag=True, help="Print the file and nothing else.")
@options.workspace_options
@options.as_json
def command(name: str, raw: bool, as_json: bool) -> None:
    """Show a lesson.

    LESSON is a ref (agent/category/slug), a lesson_id or a file's path.
    """
    found = options.part(Browsing).show(name)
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
            "confidence": views.confidence(found.confidence, found.disputed),
            "from": _arithmetic(found),
            "adopters": str(found.adoption_count),
            "lift": _plot(found.lift),
            **({"": "so each voter who ran both arms weighs five"} if found.lift.robust else {}),
            **(
                {"succeeded": f"{rate:.0%} of runs with it"}
                if (rate := found.success_rate) is not None
                else {}
            ),
            **({"lift here": _plot(found.own_lift)} if found.own_lift.voters else {}),
            "keywords": ", ".join(found.keywords),
        }
        for label, fact in facts.items():
            say(f"{label:12}{fact}")
        say()
        if found.voters:
            table(
                ("voter", "adopter", "helped", "harmed", "weighs as", "says"),
                map(_row, found.voters),
            )
            say()
        # The source and not rendered Markdown: a reader should see all that an agent will.
        say_lines(found.body.strip("\n"))


def _arithmetic(found: Details) -> str:
    helped = sum(voter.weighed_helped for voter in found.voters)
    harmed = sum(voter.weighed_harmed for voter in found.voters)
    return (
        f"(2 * the author's claim of {found.claimed_confidence:.2f} + {helped:.4g} helped)"
        f" / (2 + {helped:.4g} helped + {harmed:.4g} harmed)"
    )


def _plot(lift: Lift) -> str:
    runs = f"{lift.shown} shown, {lift.withheld} withheld"
    if (
        lift.verdict == "not enough runs"
        or lift.lift is None
        or lift.low is None
        or lift.high is None
    ):
        return f"not enough runs ({runs})"
    low, zero, estimate, high = (round(10 * (1 + it)) for it in (lift.low, 0, lift.lift, lift.high))
    cells = ["=" if low <= at <= high else "." for at in range(21)]
    cells[zero], cells[estimate] = "|", "O"
    figures = f"{lift.lift:+.2f} ({lift.low:+.2f} to {lift.high:+.2f})"
    return f"-1 {''.join(cells)} +1  {figures}: {lift.verdict} ({runs})"


def _row(voter: Voter) -> tuple[str, ...]:
    adopter = "yes" if voter.counted else "automatic, with no evidence" if voter.holds else "no"
    weight = f"+{voter.weighed_helped:.3g} -{voter.weighed_harmed:.3g}"
    says = "; ".join(f"{note.verdict}: {note.text}" for note in voter.notes)
    return voter.voter, adopter, str(voter.helped), str(voter.harmed), weight, says
