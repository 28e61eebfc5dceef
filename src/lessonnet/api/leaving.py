"""Leaving a network. Nothing is sent to it, so it need not be within reach, or even exist."""

from contextlib import suppress
from dataclasses import dataclass

from lessonnet.api.joined_network import JoinedNetwork, per_network
from lessonnet.api.joined_networks import JoinedNetworks
from lessonnet.errors import FormatError, UsageError
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.workspace import settings_editor
from lessonnet.workspace.lesson_files import own_files, read_lesson_text
from lessonnet.workspace.removed_networks import note_removal
from lessonnet.workspace.root import NO_WORKSPACE, SETTINGS_FILE
from lessonnet.workspace.settings import Settings


@dataclass(frozen=True)
class RemovedNetwork:
    """What leaving a network did to the workspace."""

    name: str
    removed: list[str]
    """The adopted lessons whose copies were deleted."""
    backups: list[str]
    """Where those that had local edits were saved."""
    published: list[str]
    """The agent's lessons that stay in the network, as of the last fetch."""
    waiting: list[str]
    """The files that still name the network under `share`."""


def remove_network(networks: JoinedNetworks, name: str, *, dry_run: bool) -> RemovedNetwork:
    """Take a network out of the settings, with its adopted copies and this machine's cache of it.

    The settings change last, so that a removal that was cut short can be run again.
    """
    joined = _removable(networks, name.strip().lower())
    root = joined.settings.root
    result = _remove_copies(joined, dry_run=dry_run)
    if dry_run:
        return result
    joined.network.discard_cache()
    with joined.settings.lock():
        if result.waiting or joined.settings.publish != "never":
            note_removal(root, joined.name)  # another branch or clone may have lessons for it
        settings_editor.remove_network(root, joined.name)
    if networks.selected == [joined]:
        networks.overrides = networks.overrides._replace(network=None, network_dir=None)
    networks.load()
    return result


def _removable(networks: JoinedNetworks, name: str) -> JoinedNetwork:
    if not (networks.settings.root / SETTINGS_FILE).exists():
        raise UsageError(NO_WORKSPACE)
    joined = networks.named(name)
    if joined is networks.default:
        raise UsageError(
            "a workspace always has a default network; "
            "change it with `lessonnet init --force --agent NAME --network URL`"
        )
    if joined is None:
        added = ", ".join(other.name for other in networks.all[1:]) or "none"
        raise UsageError(f"no network is named {name}; this workspace has added {added}")
    return joined


@per_network
def _remove_copies(joined: JoinedNetwork, *, dry_run: bool) -> RemovedNetwork:
    """Delete the copies, which no revocation could reach any more, and report on all that stays."""
    member = joined.settings.member
    with joined.open_adopted_lessons(dry_run=dry_run) as adopted:
        published = adopted.index.published_by(member) if member else []
        removed = sorted({*adopted.copies, *adopted.broken})
        backups = adopted.release_all("its network was removed")
    if not dry_run:
        with suppress(OSError):  # the folder is missing, or holds other files of the user's
            joined.settings.adopted.rmdir()
    return RemovedNetwork(
        name=joined.name,
        removed=list(removed),
        backups=backups,
        published=sorted(entry.ref for entry in published),
        waiting=_files_naming_network(joined.settings),
    )


def _files_naming_network(settings: Settings) -> list[str]:
    paths = []
    for file in own_files(settings):
        with suppress(FormatError):  # sync reports a broken lesson
            if settings.network_name in parse_lesson(read_lesson_text(file)).networks:
                paths.append(settings.relative(file))
    return paths
