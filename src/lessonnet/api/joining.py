"""Joining one more network."""

from collections.abc import Callable
from pathlib import Path

from lessonnet.api.joined_networks import JoinedNetworks
from lessonnet.errors import UsageError
from lessonnet.network.credentials import REMEDY, holds_credential
from lessonnet.network.remote import Remote, resolve_url
from lessonnet.workspace import settings_editor
from lessonnet.workspace.root import NO_WORKSPACE, SETTINGS_FILE
from lessonnet.workspace.settings import load_settings
from lessonnet.workspace.settings_file import Publishing


def add_network(networks: JoinedNetworks, name: str, url: str, publish: Publishing) -> None:
    """Write a network into the settings, and load them again under the same overrides."""
    root = networks.settings.root
    if not (root / SETTINGS_FILE).exists():
        raise UsageError(NO_WORKSPACE)
    address = resolve_url(url, Path.cwd())
    # The file is what must not list an address twice, so the overrides do not count here.
    for settings in load_settings(root):
        if settings.remote.key == Remote(address).key:
            raise UsageError(
                f"this workspace has that network already, as {settings.network_name}; "
                f"change or remove it in {SETTINGS_FILE}"
            )
    settings_editor.add_network(root, name, address, publish)
    networks.load()
    warn_of_credential(url, networks.warn)


def warn_of_credential(url: str, warn: Callable[[str], None]) -> None:
    """Warn if an address that was just written into the settings holds a credential."""
    if holds_credential(url):
        warn(f"{SETTINGS_FILE} now holds a credential, and is meant to be committed; {REMEDY}")
