"""Writing `lessonnet.toml`, keeping the user's comments."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import write_atomically
from lessonnet.network.remote import resolve_url
from lessonnet.protocol.document import decode
from lessonnet.protocol.schemas import FORMAT_VERSION
from lessonnet.workspace.root import SETTINGS_FILE
from lessonnet.workspace.settings import (
    Publishing,
    named_agent,
    parse_settings,
    read_settings,
)


def start_workspace(root: Path, agent: str, network: str | None, force: bool) -> None:
    wanted = {"agent": named_agent(agent)}
    if network is not None:
        resolve_url(network, root)
        wanted["network"] = network
    with _editing(root) as document:
        for key, value in wanted.items():
            if document.get(key, value) != value and not force:
                path = root / SETTINGS_FILE
                raise UsageError(f"{path} already sets another {key}; pass --force to change it")
            document[key] = value


def add_network(root: Path, name: str, url: str, publish: Publishing) -> None:
    with _editing(root) as document:
        if name in document.setdefault("networks", {}):
            raise UsageError(f"{root / SETTINGS_FILE} already has a network named {name}")
        document["networks"][name] = {"url": url, "publish": publish}


@contextmanager
def _editing(root: Path) -> Iterator[Any]:
    import tomlkit

    path = root / SETTINGS_FILE
    read_settings(path)
    text = decode(path.read_bytes()) if path.exists() else f"version = {FORMAT_VERSION}\n"
    yield (document := tomlkit.parse(text))
    try:
        parse_settings(document.as_string().encode(errors="replace"))
    except FormatError as error:
        raise UsageError(str(error)) from None
    write_atomically(path, document.as_string())
