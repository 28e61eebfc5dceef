"""The checks on a network's files as they stand, whatever change brought them there."""

from collections.abc import Collection, Iterator

from lessonnet.errors import FormatError
from lessonnet.git.trees import PLAIN_MODE, Tree, TreeFile, read_files
from lessonnet.maintain.collisions import find_collisions
from lessonnet.maintain.findings import Finding, finding_from_error, new_finding
from lessonnet.maintain.lesson_checks import (
    check_lesson_file,
    check_network_block,
    check_secrets,
    read_instructions,
)
from lessonnet.maintain.network_tree import (
    AgentFiles,
    is_readable,
    list_agent_files,
    read_agent_directory,
    read_config,
    ref_at,
)
from lessonnet.network.base_folder import find_base, list_agents
from lessonnet.network.identity import VerifiedManifest, verify_directory, verify_network_config
from lessonnet.protocol.layout import ROOT, AgentPath, size_limit
from lessonnet.protocol.manifest import MANIFEST_FILE
from lessonnet.protocol.names import Ref, check_agent
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
)
from lessonnet.protocol.records import RECORD_FILE, parse_record
from lessonnet.protocol.schemas import MAX_JSON_BYTES
from lessonnet.protocol.tombstones import RETIRED_FILE, parse_tombstones

CONFIG_FILES = (NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE)
"""The files that only a maintainer may change."""

_HARMLESS_NAMES = ("readme.md", ".gitkeep")


def check_network(tree: Tree) -> Iterator[Finding]:
    """Check a whole network: its config, and every file and signature of every agent."""
    base = find_base(tree)
    checker = AgentChecker(tree, base, read_config(tree))
    yield from check_config(tree, earlier=NetworkConfig())
    all_files: AgentFiles = {}
    for agent in list_agents(tree, base):
        files = checker.files_of([agent])
        all_files.update(files)
        yield from checker.check_files(files)
        yield from checker.check_signature(agent, files)
    yield from check_collisions(all_files)


def check_config(tree: Tree, *, earlier: NetworkConfig) -> Iterator[Finding]:
    """Check that network.toml is accepted both by a reader who knows `earlier` and by a new one."""
    contents = read_files(tree, CONFIG_FILES, MAX_JSON_BYTES)
    data = contents.get(NETWORK_CONFIG_FILE)
    signature = contents.get(NETWORK_CONFIG_SIGNATURE)
    yield from check_secrets(NETWORK_CONFIG_FILE, data or b"")
    try:
        if data is None and tree.files(NETWORK_CONFIG_FILE):
            raise FormatError("not a regular file, or far too large")
        verify_network_config(data, signature, earlier)
        verify_network_config(data, signature, NetworkConfig())
    except FormatError as error:
        yield finding_from_error("network-file", NETWORK_CONFIG_FILE, error)


def check_collisions(files: AgentFiles) -> Iterator[Finding]:
    """Report those of `files` that cannot be in one network together."""
    refs = {}
    for file, place in files.items():
        if ref := ref_at(place):
            refs[file.path] = ref
    return find_collisions([file.path for file in files], refs)


class AgentChecker:
    """Checks the agents' directories in one tree, against one network config."""

    def __init__(self, tree: Tree, base: str, config: NetworkConfig) -> None:
        self._tree = tree
        self._base = base
        self._config = config
        self._instructions = read_instructions(tree)

    def files_of(self, agents: Collection[str]) -> AgentFiles:
        return list_agent_files(self._tree, self._base, agents)

    def check_files(self, files: AgentFiles) -> Iterator[Finding]:
        """Run the checks that need only one file at a time."""
        readable = []
        for file, place in files.items():
            yield from _check_entry(file, place)
            if is_readable(file, place):
                readable.append(file)
        for file, data in zip(readable, self._tree.read(readable), strict=True):
            place = files[file]
            if place.is_lesson:
                yield from self._check_lesson(file.path, place, data)
            else:
                yield from _check_other_file(file.path, place, data)

    def check_signature(
        self, agent: str, files: AgentFiles, *, earlier: VerifiedManifest | None = None
    ) -> Iterator[Finding]:
        """Report an agent that must sign, and whose directory readers would not accept.

        `earlier` is the last manifest that they accepted from it.
        """
        if not self._must_sign(agent):
            return
        directory = read_agent_directory(self._tree, agent, files)
        has_published = directory.digests or directory.manifest or earlier
        if not has_published:
            return
        try:
            verify_directory(directory, self._config, earlier)
        except FormatError as error:
            message = f"readers set {agent}'s directory aside, because {error.cause}"
            yield new_finding("signature", f"{self._base}{agent}/{MANIFEST_FILE}", message)

    def _must_sign(self, agent: str) -> bool:
        if agent in self._config.revoked_agents:
            return False
        return bool(self._config.keys(agent)) or self._config.require_signatures

    def _check_lesson(self, path: str, place: AgentPath, data: bytes) -> Iterator[Finding]:
        lesson, findings = check_lesson_file(path, data, self._instructions)
        if self._base == ROOT and lesson and not lesson.block.values:
            return  # at the root, not every folder is an agent's
        yield from findings
        ref = ref_at(place)
        if lesson and ref:
            yield from check_network_block(path, lesson, ref)


def _check_entry(file: TreeFile, place: AgentPath) -> Iterator[Finding]:
    """Check what can be told without opening a file: its name, its mode and its size."""
    try:
        if place.is_lesson:
            Ref.of(place.agent, place.path)
        else:
            check_agent(place.agent)
    except FormatError as error:
        yield finding_from_error("name", file.path, error)

    if file.mode != PLAIN_MODE:
        kind = "executable" if file.regular else "a symlink or a submodule, not a regular file"
        yield new_finding("file-mode", file.path, f"it is {kind}")

    max_bytes, too_large = size_limit(place)
    if file.regular and file.size > max_bytes:
        yield finding_from_error("size", file.path, FormatError(too_large))

    name = place.path[-1].lower()
    if name in _HARMLESS_NAMES:
        return
    if name.startswith(".git"):
        message = "it changes what git does with the files beside it"
        yield new_finding("git-file", file.path, message)
    elif file.regular and not (place.is_signed or place.is_manifest_or_signature):
        yield new_finding("stray-file", file.path, "it is no lesson, so readers pass over it")


def _check_other_file(path: str, place: AgentPath, data: bytes) -> Iterator[Finding]:
    """Check the content of a file that is not a lesson."""
    if not place.is_manifest_or_signature:
        yield from check_secrets(path, data)
    if place.file == RETIRED_FILE:
        try:
            parse_tombstones(data, place.agent)
        except FormatError as error:
            yield finding_from_error("tombstone", path, error)
    elif RECORD_FILE.fullmatch(place.file):
        try:
            parse_record(data)
        except FormatError as error:
            yield finding_from_error("record", path, error)
