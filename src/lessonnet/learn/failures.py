"""From a transcript's commands: a failure and the change that made it work, or a dead end."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from lessonnet.learn.observation import Observation, clipped
from lessonnet.learn.transcripts import Event
from lessonnet.trust.scrubber import scrub

MAX_COMMAND_CHARACTERS = 300
PATIENCE = 8
"""How many commands after a failure may still be its fix."""
DEAD_END = 3

_LOOKING = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|pwd|echo|which|type|wc|stat|file|diff|tree|env|test|sleep"
    r"|sed -n|git (?:status|log|diff|show|grep|branch$)|pip (?:list|show))(?: [^>]*)?$"
    r"|.* --(?:help|version)$"
)
_CAUSE = re.compile(
    r"(?i)error|fatal|not found|no such|denied|cannot|can't|unable|invalid|unknown|unrecognized"
    r"|rejected|refused|missing|no module|no rule|not a |must |requires?\b|failed"
)
_NOISE = re.compile(
    r"(?i)```|(?:exit|return) code|stderr:?$|stdout:?$|traceback|hint:|note:|file \""
)
_WRONG_CODE = re.compile(r"AssertionError|SyntaxError|NameError|^FAILED|\d+ failed|^assert ")
"""These are mended by editing the work itself, which teaches nothing for next time."""
_NOT_ALLOWED = re.compile(
    r"(?i)access denied|authenticat|unauthorized|password|NOAUTH|user (?:doesn't want|rejected)"
    r"|permission to use"
)
"""What gets past these is a credential, or a way around a person's refusal."""
_BYPASS = re.compile(
    r"(?<![\w-])(?:--force|-f|--no-verify|--break-system-packages|--insecure|sudo|777)\b"
)
_VARYING = re.compile(r"\S*/\S*|\b(?=[0-9a-f]*\d)[0-9a-f]{7,}\b|\d+(?:\.\d+)*")
_CONFIG = re.compile(r"(?:\.(?:toml|cfg|ini|ya?ml|json|env)|requirements[\w-]*\.txt|Makefile|rc)$")
_TASK_TYPES = {
    "testing": r"test|jest|tox",
    "dependencies": r"install|\bsync\b",
    "version-control": r"^(?:git|gh) ",
    "build": r"make|build|compile|docker",
}


@dataclass
class _Failure:
    event: Event
    command: str
    error: str
    times: int = 1
    age: int = 0
    since: list[str] = field(default_factory=list)
    """The commands that have changed something since."""
    edited: list[str] = field(default_factory=list)
    variation: tuple[str, str] | None = None
    """A change that worked, and its command. It was only a step if the first then works too."""

    @property
    def program(self) -> str:
        program, *rest = [it for it in _job(self.command).split() if "=" not in it] or [
            self.command
        ]
        return " ".join([program, *(it for it in rest[:1] if it.isalpha())])

    @property
    def signature(self) -> str:
        return _VARYING.sub("#", self.error).lower()


class Failures:
    """Holds only the last few failures, however long the transcript is."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._open: list[_Failure] = []

    def see(self, event: Event) -> Iterator[Observation]:
        if event.kind == "edited":
            for failure in self._open:
                failure.edited[PATIENCE:] = [event.text.rpartition("/")[2]]
        elif event.kind == "ran" and (command := _plain(event.text)):
            if event.failed:
                self._note_failure(event, command)
            else:
                yield from self._note_success(command)
            for failure in self._open:
                failure.age += 1
            yield from self.finish([it for it in self._open if it.age > PATIENCE])

    def finish(self, failures: Iterable[_Failure] | None = None) -> Iterator[Observation]:
        for failure in list(self._open if failures is None else failures):
            self._open.remove(failure)
            if failure.variation:
                yield self._fix(failure, *failure.variation)
            elif not failure.edited:
                rule = (
                    f'Do not run `{failure.command}` again when it fails with "{failure.error}": '
                    "repeating it did not help. Find the cause, or take another way."
                )
                needs = 1 if failure.times >= DEAD_END else DEAD_END
                yield self._observation(failure, "dead end", "", rule, needs)

    def _note_failure(self, event: Event, command: str) -> None:
        error = _cause(event.output)
        if not error or _WRONG_CODE.search(error) or _NOT_ALLOWED.search(event.output):
            return
        new = _Failure(event, command, error)
        for old in self._open:
            if (old.program, old.signature) == (new.program, new.signature):
                old.times, old.age, old.since, old.variation = old.times + 1, 0, [], None
                return
        self._open.append(new)

    def _note_success(self, command: str) -> Iterator[Observation]:
        for failure in list(self._open):
            if command == failure.command:
                self._open.remove(failure)
                if change := _remedy(failure):
                    yield self._fix(failure, change, "")
            elif not _LOOKING.match(_job(command)):
                failure.since.append(command)
                change = _variation(failure.command, command)
                if change and not (failure.variation or failure.edited):
                    failure.variation = change, command

    def _fix(self, failure: _Failure, change: str, command: str) -> Observation:
        example = f", as in `{command}`" if command else ""
        rule = f'When `{failure.program}` fails with "{failure.error}", {change}{example}.'
        # Overriding a safeguard works, and is no lesson however often it is seen.
        needs = sys.maxsize if _BYPASS.search(change) else 1
        return self._observation(failure, "fix", _VARYING.sub("#", change), rule, needs)

    def _observation(
        self, failure: _Failure, kind: str, change: str, rule: str, needs: int
    ) -> Observation:
        stable = max(_VARYING.split(failure.error.replace("*", "0")), key=len).strip(" :,.'\"()[]")
        keywords = [stable[:70], *([failure.program] if " " in failure.program else [])]
        task_types = (
            name for name, form in _TASK_TYPES.items() if re.search(form, failure.command)
        )
        return Observation(
            kind=kind,
            key=f"{failure.program} {failure.signature}\n{change}",
            title=clipped(f"{failure.program}: {failure.error}", 70),
            rule=rule,
            keywords=tuple(it for it in keywords if len(it) > 3) or (failure.command,),
            signal="positive" if change else "negative",
            confidence=0.55 if change else 0.4,
            sources=(f"{self._source}:{failure.event.line}",),
            task_type=next(task_types, "shell"),
            context=f"`{failure.command}` failed.",
            needs=needs,
        )


def _plain(command: str) -> str:
    if len(command) > MAX_COMMAND_CHARACTERS or "<<" in command:
        return ""
    command = re.sub(r"\s*2>&1|\s*\| *(?:head|tail)\b[^|;&]*$", "", command.replace("\\\n", " "))
    return scrub(command.strip().replace("\n", "; "))


def _cause(output: str) -> str:
    """The line that says what went wrong: a traceback's last, and otherwise the first."""
    lines = [it for line in output.splitlines() if (it := line.strip()) and not _NOISE.match(it)]
    named = [line for line in lines if re.match(r"(?:E +)?[\w.]*(?:Error|Exception)\b", line)]
    line = next(iter(named[::-1] or [*filter(_CAUSE.search, lines)] or lines[::-1]), "")
    line = re.sub(
        r"^(?:std(?:err|out): `?)?(?:E +|\S*\b(?:ba|z|da)?sh(?::\d+)?: (?:(?:line )?\d+: )?)?",
        "",
        line,
    )
    return "" if line == "No output" else clipped(scrub(line), 140)


def _remedy(failure: _Failure) -> str:
    """What was done before the very same command worked. With nothing, it was only flaky."""
    if failure.edited:
        names = sorted(set(failure.edited))
        return f"mend `{'` and `'.join(names)}`" if all(map(_CONFIG.search, names)) else ""
    return f"first run `{'`, then `'.join(failure.since)}`" if 0 < len(failure.since) <= 3 else ""


def _variation(bad: str, good: str) -> str:
    """How a command that worked differs from one that failed, if it is the same job."""
    if _LOOKING.match(good):
        return ""
    if _job(bad) != bad and _job(good) != good and _job(bad) != _job(good):
        return _variation(_job(bad), _job(good))
    old, new = bad.split(), good.split()
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    edits = [(old[a:b], new[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]
    alike = matcher.ratio() >= 0.5 or SequenceMatcher(None, bad, good).ratio() >= 0.7
    wrapped = f" {bad} " in f" {good} "
    if not (alike or wrapped) or len(edits) > 2 or any(_is_another_job(old, *it) for it in edits):
        return ""
    return " and ".join(_worded(" ".join(before), " ".join(after)) for before, after in edits)


def _is_another_job(command: list[str], before: list[str], after: list[str]) -> bool:
    """`npm ci` after `npm test` is a step on the way, and not another way to do the same."""
    if "install" in after and "install" not in command:
        return True
    if not (before and after) or before[0] == command[0] or "install" in command:
        return False
    are_verbs = before[0].isalpha() and after[0].isalpha() and before[0] in command[1:3]
    return are_verbs and SequenceMatcher(None, before[0], after[0]).ratio() < 0.7


def _job(command: str) -> str:
    return re.sub(r"^cd \S+ *(?:&&|;) *(?=\S)", "", command)


def _worded(before: str, after: str) -> str:
    if before and after:
        return f"use `{after}` instead of `{before}`"
    return f"add `{after}`" if after else f"leave out `{before}`"
