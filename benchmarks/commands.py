"""How often `match.commands` stops a command that a rule means, and how often a look-alike."""

import json
import os
import random
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
from swe_runs import read_steps

from lessonnet.matching.shell.parser import UnreadableScriptError
from lessonnet.matching.shell.syntax import written_commands
from lessonnet.matching.triggers.commands import Commands
from lessonnet.matching.triggers.kind import Trigger, TriggerInput

LABELLED = Path(__file__).parent / "data" / "commands.jsonl"
KIND = Commands()

# Rules for the real commands. Each has a regex that labels them with no help from the parser.
REAL_RULES = {
    "pip install": r"pip install\b",
    "pytest": r"pytest(\s|$)",
    "sed -i": r"sed( -\w+)* -i",
    "rm -rf": r"rm -(rf|fr)\b",
    "git checkout": r"git checkout\b",
    "git add -A": r"git add (-A|--all)\b",
    "git stash": r"git stash\b",
    "python -c": r"python -c\b",
    "grep -r": r"grep( [^\n|;&]*)? -[a-zA-Z]*r",
    "make": r"make(\s|$)",
}
_STARTS_A_COMMAND = r"(^|[\n;&|(]|\b(do|then|xargs|timeout \d+)|-exec|python3?( -\w+)* -m)\s*"
_ASSIGNMENTS = r"(\w+=\S* +)*"
_NOT_CODE = r"""(?sx)
    <<-?\ *['"]?(\w+)['"]?(?P<rest_of_line>[^\n]*).*?\n\1(?=\n|$)
    | \\. | '[^']*' | "(\\.|[^"\\])*" | (?<!\S)\#[^\n]*
"""

RUNNING_FORMS = (
    "{real}\n{command}",
    "{command} && {real}",
    "{real}\nsudo -u ci env A=1 {command} 2>&1 | tail -5",
    "bash -lc {quoted}; {real}",
    "out=$(timeout 60 {command})\n{real}",
)
QUOTING_FORMS = (
    "{real}\n# {command}",
    "printf %s {quoted} && {real}",
    "cat > notes.md <<'NOTES'\n{command}\nNOTES\n{real}",
    "{real}\nman {command}",
    "grep -rn {quoted} docs; {real}",
)


class Case(NamedTuple):
    triggers: tuple[str, ...]
    command: str
    meant: bool


def is_stopped(triggers: Sequence[str], command: str) -> bool:
    """Try triggers as the hook does: by their keys, then the cheap test, then the parser."""
    given = TriggerInput("", (), command=command)
    keys = set(KIND.lookup_keys(given))
    return any(KIND.fires(it, given) for it in _compiled(tuple(triggers)) if it.key in keys)


def labelled_cases(half: str) -> Iterator[Case]:
    for row in map(json.loads, LABELLED.read_text(encoding="utf-8").splitlines()):
        if row["half"] == half:
            yield Case(tuple(row["triggers"]), row["command"], row["meant"])


def real_cases(commands: Sequence[str]) -> Iterator[Case]:
    """Pair each rule with every real command whose text holds the rule's words and letters."""
    for command in commands:
        one_line = command.replace("\\\n", " ")
        code = re.sub(_NOT_CODE, lambda found: found["rest_of_line"] or "_", one_line)
        for trigger, regex in REAL_RULES.items():
            if all(word in command for word in trigger.split()):
                meant = re.search(_STARTS_A_COMMAND + _ASSIGNMENTS + regex, code)
                yield Case((trigger,), command, bool(meant))


def planted_cases(triggers: Sequence[str], commands: Sequence[str]) -> Iterator[Case]:
    """Put each trigger beside a real command, in forms that run it and forms that do not."""
    draw = random.Random(0)
    for trigger in triggers:
        command = trigger.replace("*", "x")
        for form in (*RUNNING_FORMS, *QUOTING_FORMS):
            real = draw.choice(commands)
            if not is_stopped([trigger], real):
                script = form.format(real=real, command=command, quoted=shlex.quote(command))
                yield Case((trigger,), script, form in RUNNING_FORMS)


def report(name: str, cases: Sequence[Case], *, show_mistakes: bool) -> None:
    stopped = {case: is_stopped(case.triggers, case.command) for case in cases}
    meant = [stopped[case] for case in stopped if case.meant]
    look_alikes = [stopped[case] for case in stopped if not case.meant]
    click.echo(f"{name:26}meant {_share(meant):24}look-alikes {_share(look_alikes)}")
    if show_mistakes:
        for case in stopped:
            if stopped[case] != case.meant:
                mistake = "missed" if case.meant else "stopped"
                click.echo(f"  {mistake} by {list(case.triggers)}: {case.command[:200]!r}")


@cache
def _compiled(triggers: tuple[str, ...]) -> list[Trigger]:
    return list(KIND.compile(triggers))


def _does_not_parse(command: str) -> bool:
    try:
        written_commands(command)
    except UnreadableScriptError:
        return True
    return False


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.2%})"


@click.command()
@click.option("--mistakes", is_flag=True, help="List the wrong answers, but for the held-out half.")
def main(mistakes: bool) -> None:
    report("labelled, tuning half", list(labelled_cases("tuning")), show_mistakes=mistakes)
    report("labelled, held-out half", list(labelled_cases("held-out")), show_mistakes=False)
    if "LESSONNET_TEST_DATA" not in os.environ:
        return

    data = Path(os.environ["LESSONNET_TEST_DATA"])
    commands = [step.command for step in read_steps(data / "swe-runs.tar.xz")]
    rows = map(json.loads, (data / "triggers.jsonl").read_text(encoding="utf-8").splitlines())
    triggers = sorted({trigger for row in rows for trigger in row["commands"]})
    report("real commands", list(real_cases(commands)), show_mistakes=mistakes)
    report(
        "triggers.jsonl, planted", list(planted_cases(triggers, commands)), show_mistakes=mistakes
    )

    click.echo(f"real commands that do not parse: {_share([*map(_does_not_parse, commands)])}")
    stopped = [is_stopped(triggers, command) for command in commands]
    click.echo(f"real commands that a trigger of triggers.jsonl matches: {_share(stopped)}")
    faulty = [any(KIND.faults(trigger, {}, repr)) for trigger in triggers]
    click.echo(f"triggers of triggers.jsonl that validate warns of: {_share(faulty)}")


if __name__ == "__main__":
    main()
