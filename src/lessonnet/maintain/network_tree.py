"""Reading a network straight from a commit or a folder: its agents, their files and its config.

Unlike the index, this passes over nothing, since broken files are what validation looks for.
`base` is always the folder that holds the agents' directories: `AGENTS` or `ROOT`.
"""

from collections.abc import Collection

from lessonnet.errors import FormatError
from lessonnet.git.trees import Tree, TreeFile, read_files
from lessonnet.network.identity import AgentDirectory
from lessonnet.protocol.layout import AgentPath, locate, size_limit
from lessonnet.protocol.manifest import MANIFEST_FILE, SIGNATURE_FILE, digest
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NetworkConfig,
    parse_network_config,
)
from lessonnet.protocol.schemas import MAX_JSON_BYTES

AgentFiles = dict[TreeFile, AgentPath]
"""Files of a tree, each with its place in an agent's directory."""


def read_config(tree: Tree) -> NetworkConfig:
    """Return the tree's network.toml, or an open network's config if none can be read."""
    try:
        return _parse_config(tree)
    except FormatError:
        return NetworkConfig()


def config_error(tree: Tree) -> str | None:
    """Say why the tree's network.toml cannot be parsed. Return None if it can, or is absent."""
    try:
        _parse_config(tree)
    except FormatError as error:
        return str(error)
    return None


def list_agent_files(tree: Tree, base: str, agents: Collection[str]) -> AgentFiles:
    """Return every file in the directories of `agents`."""
    directories = [base + agent for agent in agents]
    files = {}
    for file in tree.files(*directories):
        # A symlink or a submodule that stands for a whole directory is placed inside it.
        place = locate(file.path, base) or locate(f"{file.path}/.", base)
        if place:
            files[file] = place
    return files


def read_agent_directory(tree: Tree, agent: str, files: AgentFiles) -> AgentDirectory:
    """Read what is needed to verify an agent's signature. Others' `files` are passed over."""
    digests = {}
    readable = []
    for file, place in files.items():
        if place.agent != agent:
            continue
        if place.is_signed:
            digests[place.file] = ""  # a file that cannot be read keeps this, and fails to match
        if (place.is_signed or place.is_manifest_or_signature) and is_readable(file, place):
            readable.append(file)

    signature_files = {}
    for file, data in zip(readable, tree.read(readable), strict=True):
        place = files[file]
        if place.is_manifest_or_signature:
            signature_files[place.file] = data
        else:
            digests[place.file] = digest(data)

    manifest = signature_files.get(MANIFEST_FILE)
    signature = signature_files.get(SIGNATURE_FILE)
    return AgentDirectory(agent, digests, manifest, signature)


def is_readable(file: TreeFile, place: AgentPath) -> bool:
    """Tell whether a reader would open the file: it is regular, and not too large."""
    max_bytes, _ = size_limit(place)
    return file.regular and file.size <= max_bytes


def ref_at(place: AgentPath) -> Ref | None:
    """Return the ref of the lesson at `place`, or None if it is no lesson or has a bad name."""
    if not place.is_lesson:
        return None
    try:
        return Ref.of(place.agent, place.path)
    except FormatError:
        return None


def _parse_config(tree: Tree) -> NetworkConfig:
    contents = read_files(tree, [NETWORK_CONFIG_FILE], MAX_JSON_BYTES)
    return parse_network_config(contents.get(NETWORK_CONFIG_FILE, b""))
