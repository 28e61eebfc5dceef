import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from lessonnet.cli import options
from lessonnet.cli.output import count, inert, print_json, warn
from lessonnet.git.repository import Repository
from lessonnet.maintain.change import Change, Difference
from lessonnet.maintain.checkout import staleness
from lessonnet.maintain.findings import Finding
from lessonnet.maintain.report import Item, Report, report
from lessonnet.maintain.validate import require_network
from lessonnet.trust.secrets import redact

MAX_ROWS = 200
MAX_CHARACTERS = 240

_VERBS = {"contradiction": "contradicts", "duplicate": "duplicates", "overlap": "overlaps"}
_NOTES = {"changed": "It was:", "renamed": "From", "retired": "Reason:"}
_LIVE = re.compile(r"(`[^`]+`|\S*(?:@|#\d|://|www\.|GH-\d)\S*)")
"""Code, and what a forge would turn into a link or a mention."""


@click.command("report", cls=options.Command)
@options.folder
@click.option("--base", required=True, metavar="REV", help="The branch that the change is for.")
@options.change
@options.as_json
def command(
    folder: Path,
    base: str,
    head: str | None,
    author: str | None,
    account: str | None,
    as_json: bool,
) -> None:
    """Sum up a change to a network, in Markdown."""
    require_network(folder)
    change = Change(Difference.of(Repository(folder.resolve()), base, head))
    result = report(change, author, account)
    if stale := staleness(folder, base):
        warn(stale)
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(_markdown(result)))


def _markdown(result: Report) -> Iterator[str]:
    who = ", ".join(map(_code, result.agents[:5])) or "The network"
    attention = list(_attention(result))
    if not (result.lessons or attention):
        what = f"{who} updates {count(result.records, 'record')}, and no lesson changes."
        yield what if result.records else "No lesson or record changes."
        return
    kinds = Counter(item.kind for item in result.lessons)
    totals = ", ".join(f"{number} {kind}" for kind, number in sorted(kinds.items()))
    yield f"## {who}: {totals or 'no lesson changes'}"
    yield from _section("Needs attention", attention) if attention else ("", "Nothing stands out.")
    for kind in ("changed", "retired", "renamed", "added"):
        items = sorted(
            (it for it in result.lessons if it.kind == kind), key=lambda it: -it.adopters
        )
        yield from _section(kind.capitalize(), [_item(item) for item in items])
    weak = [it for it in result.findings if it.severity == "warning" and it.rule != "screen"]
    yield from _section("Warnings", [_finding(it) for it in weak])


def _attention(result: Report) -> Iterator[str]:
    for it in result.findings:
        if it.severity == "error":
            yield f"**Error:** {_finding(it)}"
    yield from (f"**Screen:** {_finding(it)}" for it in result.findings if it.rule == "screen")
    yield from (f"**Roster:** it {_text(it)}" for it in result.roster)
    for clash in result.conflicts:
        other = clash.conflict
        yield (
            f"**{other.kind.capitalize()}:** {_code(clash.ref)} {_VERBS[other.kind]} "
            f"{_code(other.local)}, which says: {_text(other.local_rule)}"
        )
    for item in result.lessons:
        if item.adopters and item.kind != "renamed":
            reach = count(item.adopters, "adopter")
            yield f"**Reach:** {_code(item.ref)} is {item.kind}, and has {reach}."
    claimants = defaultdict(list)
    for claim in result.claims:
        claimants[claim.claim].append(_code(claim.ref))
    for what, refs in claimants.items():
        more = f" and {len(refs) - 5} more" if refs[5:] else ""
        yield f"**No evidence** for {what}: {', '.join(refs[:5])}{more}"
    faulted = {it.path for it in result.findings if it.severity == "error"}
    yield from (f"**No lesson:** {_code(it)}" for it in result.other_files if it not in faulted)


def _section(heading: str, rows: Sequence[str]) -> Iterator[str]:
    if rows:
        yield from ("", f"### {heading}", "")
    yield from (f"- {row}" for row in rows[:MAX_ROWS])
    if rows[MAX_ROWS:]:
        yield f"- and {len(rows) - MAX_ROWS} more"


def _item(item: Item) -> str:
    reach = "" if item.kind == "added" else f" ({count(item.adopters, 'adopter')})"
    note = f" *{_NOTES[item.kind]}* {_text(item.note)}" if item.note else ""
    return f"{_code(item.ref)}{reach}: {_text(item.rule) or '*no rule*'}{note}"


def _finding(it: Finding) -> str:
    return f"{_code(f'{it.path}:{it.line}')} {_text(it.message)}; {_text(it.remedy)} ({it.rule})"


def _text(text: str) -> str:
    """A stranger's words, which must not become a link, an image, a mention or markup."""
    text = redact(text)
    text = text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"
    pieces = []
    for number, piece in enumerate(_LIVE.split(text)):
        if number % 2:
            pieces.append(_code(piece.strip("`")))
        elif piece or not pieces:
            pieces.append(re.sub(r"[\\`*_\[\]<>&|~$!]", r"\\\g<0>", inert(piece)))
        else:
            pieces.append(" ")  # two spans with nothing between would read as one
    return "".join(pieces).strip()


def _code(text: str) -> str:
    return "`" + (inert(text).replace("`", "'") or "'") + "`"
