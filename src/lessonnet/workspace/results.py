"""The parts that many commands' results share: why a lesson was held, or a file skipped."""

from dataclasses import dataclass

from lessonnet.errors import FormatError


@dataclass(frozen=True)
class Decision:
    ref: str
    reasons: list[str]


@dataclass(frozen=True)
class Skip:
    """A file that was left out. `error` says that somebody should mend it."""

    path: str
    reason: str
    error: bool = False
    line: int | None = None

    @classmethod
    def broken(cls, path: str, error: FormatError) -> "Skip":
        return cls(path, str(error), error=True, line=error.line)
