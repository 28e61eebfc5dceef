"""Finding the rules that a network had before a typo spoiled its network.toml."""

from typing import Any

from lessonnet.errors import FormatError
from lessonnet.git.trees import CommitTree, read_files
from lessonnet.network.identity import verify_network_config
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
    parse_network_config,
)
from lessonnet.protocol.toml import MAX_TOML_BYTES, parse_toml

MAX_VERSIONS = 50
_FILES = (NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE)


def last_readable_config(tip: CommitTree) -> dict[str, Any] | None:
    """Return the tables of the latest network.toml that can be parsed, which may be the tip's.

    A network that never had one is open, and so has no tables. Return None if that version is not
    signed as it says it must be, or if there are too many broken ones to look through.
    """
    commits = tip.repository.commits_changing(tip.commit, _FILES, most=MAX_VERSIONS)
    for commit in commits:
        tree = CommitTree(tip.repository, commit)
        if not tree.files(NETWORK_CONFIG_FILE):
            return {}
        contents = read_files(tree, _FILES, MAX_TOML_BYTES)
        data = contents.get(NETWORK_CONFIG_FILE)
        if data is None or not _can_be_parsed(data):
            continue
        try:
            verify_network_config(data, contents.get(NETWORK_CONFIG_SIGNATURE), NetworkConfig())
        except FormatError:
            return None
        return parse_toml(data, "network")
    return {} if len(commits) < MAX_VERSIONS else None


def _can_be_parsed(data: bytes) -> bool:
    try:
        parse_network_config(data)
    except FormatError:
        return False
    return True
