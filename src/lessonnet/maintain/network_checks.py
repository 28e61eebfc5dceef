"""The checks on a network's files as they stand."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.git.trees import PLAIN, Tree, TreeFile, read_files
from lessonnet.maintain.collisions import collisions
from lessonnet.maintain.findings import Finding, finding, from_error
from lessonnet.maintain.lesson_checks import check_block, check_secrets, check_text, standing_texts
from lessonnet.network.identity import (
    AgentDirectory,
    VerifiedManifest,
    verify_directory,
    verify_network_config,
)
from lessonnet.protocol.layout import AGENTS, ROOT, AgentPath, locate, size_limit
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.manifest import MANIFEST_FILE, SIGNATURE_FILE, digest
from lessonnet.protocol.names import Ref, check_agent
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
    parse_network_config,
)
from lessonnet.protocol.records import RECORD_FILE, parse_record
from lessonnet.protocol.schemas import MAX_JSON_BYTES
from lessonnet.protocol.tombstones import RETIRED_FILE, parse_tombstones

_HARMLESS = ("readme.md", ".gitkeep")


class NetworkFiles:
    def __init__(self, tree: Tree, base: str, charter: NetworkConfig) -> None:
        self.tree, self.base, self.charter = tree, base, charter
        self._standing = standing_texts(tree)

    def of(self, agents: Collection[str]) -> dict[TreeFile, AgentPath]:
        return _placed(self.tree.files(*(self.base + agent for agent in agents)), self.base)

    def check(self, files: dict[TreeFile, AgentPath]) -> Iterator[Finding]:
        """What can be told of each file alone."""
        readable = []
        for file, place in files.items():
            yield from _check_entry(file, place)
            if _is_readable(file, place):
                readable.append(file)
        for file, data in zip(readable, self.tree.read(readable), strict=True):
            yield from self._check_content(file.path, files[file], data)

    def directory(self, agent: str, files: dict[TreeFile, AgentPath]) -> AgentDirectory:
        covered = {
            f: p for f, p in files.items() if p.agent == agent and (p.is_signed or p.is_seal)
        }
        readable = [file for file, place in covered.items() if _is_readable(file, place)]
        digests = {place.file: "" for place in covered.values() if place.is_signed}
        seal = {}
        for file, data in zip(readable, self.tree.read(readable), strict=True):
            if covered[file].is_seal:
                seal[covered[file].file] = data
            else:
                digests[covered[file].file] = digest(data)
        return AgentDirectory(agent, digests, seal.get(MANIFEST_FILE), seal.get(SIGNATURE_FILE))

    def signs(self, agent: str) -> bool:
        due = self.charter.keys(agent) or self.charter.require_signatures
        return bool(due) and agent not in self.charter.revoked_agents

    def check_signature(
        self, agent: str, files: dict[TreeFile, AgentPath], seen: VerifiedManifest | None = None
    ) -> Iterator[Finding]:
        if not self.signs(agent):
            return
        directory = self.directory(agent, files)
        try:
            if directory.digests or directory.manifest or seen:
                verify_directory(directory, self.charter, seen)
        except FormatError as error:
            message = f"readers set {agent}'s directory aside, because {error.cause}"
            yield finding("signature", f"{self.base}{agent}/{MANIFEST_FILE}", message)

    def _check_content(self, path: str, place: AgentPath, data: bytes) -> Iterator[Finding]:
        if place.is_lesson:
            lesson, found = check_text(path, data, self._standing)
            if self.base == ROOT and lesson and not lesson.block.values:
                return  # at the root, not every folder is an agent's
            yield from found
            if lesson and (ref := ref_at(place)):
                yield from check_block(path, lesson, ref)
            return
        if not place.is_seal:
            yield from check_secrets(path, data)
        rule = "tombstone" if place.file == RETIRED_FILE else "record"
        try:
            if place.file == RETIRED_FILE:
                parse_tombstones(data, place.agent)
            elif RECORD_FILE.fullmatch(place.file):
                parse_record(data)
        except FormatError as error:
            yield from_error(rule, path, error)


def check_network(tree: Tree) -> Iterator[Finding]:
    base = base_of(tree)
    network = NetworkFiles(tree, base, charter_of(tree))
    yield from check_charter(tree, NetworkConfig())
    everything: dict[TreeFile, AgentPath] = {}
    for agent in agents_in(tree, base):
        everything |= (files := network.of([agent]))
        yield from network.check(files)
        yield from network.check_signature(agent, files)
    yield from check_collisions(everything)


def check_collisions(files: dict[TreeFile, AgentPath]) -> Iterator[Finding]:
    refs = {file.path: ref for file, place in files.items() if (ref := ref_at(place))}
    return collisions([file.path for file in files], refs)


def check_charter(tree: Tree, earlier: NetworkConfig) -> Iterator[Finding]:
    found = read_files(tree, (NETWORK_CONFIG_FILE, NETWORK_CONFIG_SIGNATURE), MAX_JSON_BYTES)
    yield from check_secrets(NETWORK_CONFIG_FILE, found.get(NETWORK_CONFIG_FILE, b""))
    try:
        if NETWORK_CONFIG_FILE not in found and tree.files(NETWORK_CONFIG_FILE):
            raise FormatError("not a regular file, or far too large")
        for known in (
            earlier,
            NetworkConfig(),
        ):  # to a reader who knows the last one, and to a new one
            verify_network_config(
                found.get(NETWORK_CONFIG_FILE), found.get(NETWORK_CONFIG_SIGNATURE), known
            )
    except FormatError as error:
        yield from_error("network-file", NETWORK_CONFIG_FILE, error)


def charter_of(tree: Tree) -> NetworkConfig:
    """That of an open network, if there is none that can be read."""
    with suppress(FormatError):
        return parse_network_config(
            read_files(tree, [NETWORK_CONFIG_FILE], MAX_JSON_BYTES).get(NETWORK_CONFIG_FILE, b"")
        )
    return NetworkConfig()


def charter_fault(tree: Tree) -> str | None:
    try:
        parse_network_config(
            read_files(tree, [NETWORK_CONFIG_FILE], MAX_JSON_BYTES).get(NETWORK_CONFIG_FILE, b"")
        )
    except FormatError as error:
        return str(error)
    return None


def base_of(tree: Tree) -> str:
    """The root, if that is where some agent's published lessons are."""
    for folder in () if tree.folders(AGENTS) else agents_in(tree, ROOT):
        placed = _placed(tree.files(folder), ROOT)
        lessons = [file for file, it in placed.items() if it.is_lesson and _is_readable(file, it)]
        for data in tree.read(lessons):
            with suppress(FormatError):
                if parse_lesson(lesson_text(data)).block.text("agent_origin") == folder:
                    return ROOT
    return AGENTS


def agents_in(tree: Tree, base: str) -> list[str]:
    return [name for name in tree.folders(base) if locate(f"{base}{name}/_", base)]


def ref_at(place: AgentPath) -> Ref | None:
    with suppress(FormatError):
        return Ref.of(place.agent, place.path) if place.is_lesson else None
    return None


def _placed(files: Sequence[TreeFile], base: str) -> dict[TreeFile, AgentPath]:
    """A link or a submodule that stands for a whole directory is placed inside it."""
    places = {it: locate(it.path, base) or locate(f"{it.path}/.", base) for it in files}
    return {file: place for file, place in places.items() if place}


def _is_readable(file: TreeFile, place: AgentPath) -> bool:
    return file.regular and file.size <= size_limit(place)[0]


def _check_entry(file: TreeFile, place: AgentPath) -> Iterator[Finding]:
    name = place.path[-1].lower()
    try:
        Ref.of(place.agent, place.path) if place.is_lesson else check_agent(place.agent)
    except FormatError as error:
        yield from_error("name", file.path, error)
    if file.mode != PLAIN:
        what = "executable" if file.regular else "a symlink or a submodule, not a regular file"
        yield finding("file-mode", file.path, f"it is {what}")
    if file.regular and not _is_readable(file, place):
        yield from_error("size", file.path, FormatError(size_limit(place)[1]))
    if name.startswith(".git") and name not in _HARMLESS:
        yield finding("git-file", file.path, "it changes what git does with the files beside it")
    elif file.regular and not (place.is_signed or place.is_seal or name in _HARMLESS):
        yield finding("stray-file", file.path, "it is no lesson, so readers pass over it")
