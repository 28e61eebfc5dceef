"""What every way of reaching a model has in common."""

from typing import Protocol

from lessonnet.errors import LessonnetError


class ModelError(LessonnetError):
    """The model gave nothing usable. Whoever asked goes on without it."""


class Backend(Protocol):
    """A way of reaching a model."""

    def complete(self, prompt: str) -> str:
        """Return the model's reply, or raise a `ModelError` whose message holds no secret."""
        ...
