"""Which networks a lesson is for."""

from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.published import SHARED_BY
from lessonnet.protocol.toml import MAX_TOML_BYTES
from lessonnet.workspace.history import WorkspaceHistory
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import Settings, parse_settings, read_settings
from lessonnet.workspace.settings_file import SettingsFile


def is_routed_here(lesson: Lesson, settings: Settings) -> bool:
    """Return whether this network is one of those that a lesson would be shared with."""
    if lesson.networks:
        return settings.network_name in lesson.networks
    return settings.share_all


def awaits_consent(lesson: Lesson, settings: Settings) -> bool:
    """Return whether a lesson is in a personal workspace whose person has never shared it.

    Its `share` cannot say, because that key comes along with a file that is copied from elsewhere.
    """
    if not settings.is_personal or settings.share_all:
        return False
    names = (*lesson.block.texts_or_nothing(SHARED_BY), lesson.block.text("agent_origin"))
    return settings.agent not in names


def shared_with(lesson: Lesson, settings: Settings) -> Lesson:
    """Return a lesson as it is once its author has shared it with this network."""
    document = lesson.document
    if not (lesson.shared and is_routed_here(lesson, settings)):
        document = document.with_key("share", [*lesson.networks, settings.network_name])
    if awaits_consent(lesson, settings):
        names = [*lesson.block.texts_or_nothing(SHARED_BY), settings.require_agent()]
        document = document.with_key("network", {**lesson.block.values, SHARED_BY: names})
    return parse_lesson(document.text)


def later_settings_route_differently(settings: Settings, history: WorkspaceHistory) -> bool:
    """Return whether the settings are an old version, whose successor would not publish as they do.

    An older branch may still name a public network, or share what was later made private.
    """
    later = history.checkout.latest(history.later_versions(history.of_settings))
    if not later:
        return False
    present = _route(read_settings(settings.root / SETTINGS_FILE), settings)
    routes = {}
    blobs = [history.of_settings.head, *(version.blob for version in later)]
    for blob, data in history.checkout.read(blobs, MAX_TOML_BYTES):
        with suppress(FormatError):
            routes[blob] = _route(parse_settings(data), settings)
    if routes.get(history.of_settings.head) != present:
        return False  # the route is an edit made here
    return any(route != present for route in routes.values())


def _route(file: SettingsFile, settings: Settings) -> tuple[object, ...]:
    """Return the settings that say which files go to this network, and under which name."""
    if settings.is_default:
        network = file.default_network
    elif settings.network_name in file.other_networks:
        network = file.other_networks[settings.network_name]
    else:
        return ()
    share_all = network.shares_all(is_personal=settings.is_personal)
    return (file.lessons, network.url, network.agent, share_all, network.publish == "never")
