"""Learning from a transcript's failed commands: the change that made one work, or a dead end."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lessonnet.learn.commands import describe_change, is_read_only, normalise_command, program_of
from lessonnet.learn.error_lines import error_line
from lessonnet.learn.observation import MAX_TITLE_CHARACTERS, Observation, clipped
from lessonnet.learn.readers.events import TranscriptEvent

FIX_WINDOW = 8
"""How many commands after a failure may still be its fix."""
DEAD_END_REPEATS = 3
"""How often a command must fail in the same way, in one transcript or across several."""

_MAX_REMEDY_STEPS = 3
_MAX_EARLY_EDITS = 8
_MIN_KEYWORD_CHARACTERS = 4
_MAX_KEYWORD_CHARACTERS = 70
_NEVER_ENOUGH_SOURCES = sys.maxsize

_BUG_IN_THE_WORK = re.compile(r"AssertionError|SyntaxError|NameError|^FAILED|\d+ failed|^assert ")
"""These are mended by editing the work itself, which teaches nothing for next time."""
_NOT_ALLOWED = re.compile(
    r"(?i)access denied|authenticat|unauthorized|password|NOAUTH|user (?:doesn't want|rejected)"
    r"|permission to use"
)
"""What gets past these is a credential, or a way around a person's refusal."""
_BYPASSES_A_SAFEGUARD = re.compile(
    r"(?<![\w-])(?:--force|-f|--no-verify|--break-system-packages|--insecure|sudo|777)\b"
)
_VARYING = re.compile(r"\S*/\S*|\b(?=[0-9a-f]*\d)[0-9a-f]{7,}\b|\d+(?:\.\d+)*")
"""Paths, hashes and numbers, which differ between two cases of the same error."""
_CONFIG_FILE = re.compile(
    r"(?:\.(?:toml|cfg|ini|ya?ml|json|env)|requirements[\w-]*\.txt|Makefile|rc)$"
)
_TASK_TYPES = {
    "testing": r"test|jest|tox",
    "dependencies": r"install|\bsync\b",
    "version-control": r"^(?:git|gh) ",
    "build": r"make|build|compile|docker",
}


class _Variation(NamedTuple):
    """A command like the failed one that worked, and the advice that says how it differs."""

    command: str
    advice: str


@dataclass
class _Failure:
    """A command that failed, and what the agent has done since."""

    line: int
    command: str
    error: str
    times_failed: int = 1
    age: int = 0
    """How many commands have run since it last failed, that one included."""
    steps: list[str] = field(default_factory=list)
    """The commands that have worked since, but for those that only look around."""
    edited_files: list[str] = field(default_factory=list)
    variation: _Variation | None = None
    """The likely fix. If the failed command then works unchanged, this was only a step."""

    @property
    def program(self) -> str:
        return program_of(self.command)

    @property
    def signature(self) -> str:
        """The error without the details that vary from one case to the next."""
        return _VARYING.sub("#", self.error).lower()

    def note_repeat(self) -> None:
        """Count the same failure again. What was run in between evidently did not fix it."""
        self.times_failed += 1
        self.age = 0
        self.steps = []
        self.variation = None

    def note_edit(self, path: str) -> None:
        """Remember an edited file. Only the first few and the latest are kept, to bound memory."""
        del self.edited_files[_MAX_EARLY_EDITS:]
        self.edited_files.append(path.rpartition("/")[2])

    def note_step(self, command: str) -> None:
        """Remember another command that worked, which may be a variation on the failed one."""
        self.steps.append(command)
        if self.variation or self.edited_files:
            return
        if advice := describe_change(failed=self.command, worked=command):
            self.variation = _Variation(command=command, advice=advice)

    def remedy(self) -> str:
        """Say what was done before the very same command worked, if that is worth a lesson.

        If nothing was done, the command was only flaky.
        """
        if self.edited_files:
            names = sorted(set(self.edited_files))
            if not all(_CONFIG_FILE.search(name) for name in names):
                return ""
            return "mend " + " and ".join(f"`{name}`" for name in names)
        if 0 < len(self.steps) <= _MAX_REMEDY_STEPS:
            return "first run " + ", then ".join(f"`{step}`" for step in self.steps)
        return ""


class FailureTracker:
    """Follows each failure in one transcript until it is fixed or given up.

    It holds only the last few failures, however long the transcript is.
    """

    def __init__(self, transcript_name: str) -> None:
        self._transcript_name = transcript_name
        self._open: list[_Failure] = []

    def observe(self, event: TranscriptEvent) -> Iterator[Observation]:
        """Take in the next event, and yield the lessons of the failures that it closes."""
        if event.kind == "edited":
            for failure in self._open:
                failure.note_edit(event.text)
        elif event.kind == "ran" and (command := normalise_command(event.text)):
            if event.failed:
                self._note_failure(event, command)
            else:
                yield from self._note_success(command)
            yield from self._age_failures()

    def finish(self) -> Iterator[Observation]:
        """Yield the lessons of the failures that are still open when the transcript ends."""
        for failure in list(self._open):
            yield from self._close(failure)

    def _note_failure(self, event: TranscriptEvent, command: str) -> None:
        error = error_line(event.output)
        if not error or _BUG_IN_THE_WORK.search(error) or _NOT_ALLOWED.search(event.output):
            return
        failure = _Failure(line=event.line, command=command, error=error)
        for earlier in self._open:
            if earlier.program == failure.program and earlier.signature == failure.signature:
                earlier.note_repeat()
                return
        self._open.append(failure)

    def _note_success(self, command: str) -> Iterator[Observation]:
        for failure in list(self._open):
            if command == failure.command:
                self._open.remove(failure)
                if remedy := failure.remedy():
                    yield self._fix(failure, remedy)
            elif not is_read_only(command):
                failure.note_step(command)

    def _age_failures(self) -> Iterator[Observation]:
        for failure in list(self._open):
            failure.age += 1
            if failure.age > FIX_WINDOW:
                yield from self._close(failure)

    def _close(self, failure: _Failure) -> Iterator[Observation]:
        """Stop following a command that never worked unchanged, and yield its lesson, if any."""
        self._open.remove(failure)
        if variation := failure.variation:
            yield self._fix(failure, variation.advice, example=variation.command)
        elif not failure.edited_files:
            yield self._dead_end(failure)

    def _fix(self, failure: _Failure, advice: str, example: str = "") -> Observation:
        rule = f'When `{failure.program}` fails with "{failure.error}", {advice}'
        if example:
            rule += f", as in `{example}`"
        # Overriding a safeguard works, but is no lesson however often it is seen.
        needs = _NEVER_ENOUGH_SOURCES if _BYPASSES_A_SAFEGUARD.search(advice) else 1
        return self._observation(failure, rule=f"{rule}.", advice=advice, needs=needs)

    def _dead_end(self, failure: _Failure) -> Observation:
        rule = (
            f'Do not run `{failure.command}` again when it fails with "{failure.error}": '
            "repeating it did not help. Find the cause, or take another way."
        )
        needs = 1 if failure.times_failed >= DEAD_END_REPEATS else DEAD_END_REPEATS
        return self._observation(failure, rule=rule, advice="", needs=needs)

    def _observation(self, failure: _Failure, *, rule: str, advice: str, needs: int) -> Observation:
        """Return the observation of a fix, or of a dead end if there is no advice.

        The key's first line names the failure alone, so that a dead end can be dropped when
        another transcript shows its fix.
        """
        return Observation(
            kind="fix" if advice else "dead end",
            key=f"{failure.program} {failure.signature}\n{_VARYING.sub('#', advice)}",
            title=clipped(f"{failure.program}: {failure.error}", MAX_TITLE_CHARACTERS),
            rule=rule,
            keywords=_keywords(failure),
            signal="positive" if advice else "negative",
            confidence=0.55 if advice else 0.4,
            sources=(f"{self._transcript_name}:{failure.line}",),
            task_type=_task_type(failure.command),
            context=f"`{failure.command}` failed.",
            min_sources=needs,
        )


def _keywords(failure: _Failure) -> tuple[str, ...]:
    """Return a failure's triggers: its error's longest fixed part, and any subcommand."""
    # A star is a wildcard in a keyword, so split at it as at a number.
    fixed_parts = _VARYING.split(failure.error.replace("*", "0"))
    longest_part = max(fixed_parts, key=len).strip(" :,.'\"()[]")
    candidates = [longest_part[:_MAX_KEYWORD_CHARACTERS]]
    if " " in failure.program:
        candidates.append(failure.program)
    keywords = tuple(text for text in candidates if len(text) >= _MIN_KEYWORD_CHARACTERS)
    return keywords or (failure.command,)


def _task_type(command: str) -> str:
    for task_type, pattern in _TASK_TYPES.items():
        if re.search(pattern, command):
            return task_type
    return "shell"
