"""Choosing the backend that a model's settings ask for."""

from collections.abc import Mapping
from pathlib import Path

from lessonnet.models.backend import Backend
from lessonnet.models.command import CommandBackend
from lessonnet.models.environment import model_variables
from lessonnet.models.server import ServerBackend
from lessonnet.models.settings import ModelSettings, Tier


def backend_for(models: Mapping[str, ModelSettings], tier: Tier, cwd: Path) -> Backend:
    """Return the way to reach one tier's model. A command will run in `cwd`."""
    settings = models[tier]
    if settings.command is not None:
        return CommandBackend(
            command=settings.command,
            cwd=cwd,
            timeout=settings.timeout,
            variables=model_variables(models, tier),
        )
    # Reading the settings refuses a model that has neither a command nor both of these.
    assert settings.url is not None
    assert settings.model is not None
    return ServerBackend(
        url=settings.url,
        model=settings.model,
        key_variable=settings.key_variable,
        timeout=settings.timeout,
    )
