"""The parts that many commands' results share: why a lesson was held, or a file skipped."""

from dataclasses import dataclass

from lessonnet.errors import FormatError


@dataclass(frozen=True)
class Decision:
    """The reasons for what was done with one lesson."""

    ref: str
    reasons: list[str]


@dataclass(frozen=True)
class Skip:
    """A file that was left out, and why."""

    path: str
    reason: str
    error: bool = False
    """Whether somebody should mend the file."""
    line: int | None = None

    @classmethod
    def broken(cls, path: str, error: FormatError) -> "Skip":
        """Report a file that was left out because of a fault in it."""
        return cls(path, str(error), error=True, line=error.line)
