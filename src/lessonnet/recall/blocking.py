"""Whose adopted lessons may block a call, where anyone else's only stop it once."""

from contextlib import suppress

from lessonnet.errors import LessonnetError
from lessonnet.network.network import Network
from lessonnet.progress import no_progress
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.workspace.settings import Settings


def authors_who_may_block(settings: Settings) -> list[str]:
    """Return those who are trusted by name in a network, and the person if their name is signed.

    Anyone who can push could publish under a name that has no key.
    """
    authors = settings.policy.trusted
    if settings.is_personal and settings.member and _has_key(settings.member, settings):
        return [*authors, settings.member]
    return authors


def _has_key(agent: str, settings: Settings) -> bool:
    with suppress(LessonnetError):  # damaged pins prove nothing, and a sync reports them
        pins = Network(settings.remote, settings.timeout, no_progress).pins()
        return bool(NetworkConfig.of(pins.network_config or {}).keys(agent))
    return False
