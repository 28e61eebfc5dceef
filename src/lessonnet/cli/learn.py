import sys
from pathlib import Path

import click

from lessonnet.cli import options
from lessonnet.cli.output import complain, count, print_json, say
from lessonnet.errors import UsageError
from lessonnet.learn.dart import Score


@click.command("learn", cls=options.Command)
@click.option(
    "--from",
    "sources",
    required=True,
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A transcript, a decision graph, a repository, a DART run, or a folder. Repeatable.",
)
@options.scope
@click.option(
    "--truth", type=options.FILE, help="A DART run's truth.json, or an analyst's verdict."
)
@click.option("--score", is_flag=True, help="Only score the DART runs.")
@options.agent
@options.lessons_to_make
@options.dry_run
@options.as_json
def command(
    sources: tuple[Path, ...],
    role: str | None,
    task_type: str | None,
    truth: Path | None,
    score: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Write draft lessons from what agents did."""
    result = options.workspace().learn(
        *sources, role=role, task_type=task_type, truth=truth, dry_run=dry_run or score
    )
    if score and not (result.scores or result.faults):
        raise UsageError("there is no Agentic-DART run there to score")
    for case in result.scores:
        for line in () if as_json and score else _scored(case):
            (complain if as_json else say)(line)
    if as_json:
        print_json(result.scores if score else result.drafts)
    elif not score:
        for draft in result.drafts:
            say(f"{draft.path} ({draft.kind}, {count(draft.sources, 'source')})", "green")
            say(f"  {draft.rule}")
        drafts = f"{'Would write' if dry_run else 'Wrote'} {count(len(result.drafts), 'draft')}."
        say(f"{drafts} `prove` or `accept` makes one active." if result.drafts else "Nothing new.")
    for fault in result.faults:
        complain(f"error: {fault}")
    if result.faults:
        sys.exit(1)


def _scored(score: Score) -> list[str]:
    figures = {
        "recall": score.recall,
        "precision": score.precision,
        "hallucination": score.hallucination,
    }
    shown = (
        f"{name} {'unknown' if it is None else format(it, '.0%')}" for name, it in figures.items()
    )
    missed = (f"  missed: {it.claim} ({it.tool or 'no tool is named'})" for it in score.missed)
    return [f"{score.case}: {', '.join(shown)}", *missed]
