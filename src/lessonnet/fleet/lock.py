"""`Agent.lock`: a working environment, how this one has drifted from it, and rebuilding it."""

import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, LessonnetError, UsageError
from lessonnet.fleet import environment
from lessonnet.fleet.stored import read_stored, write_stored
from lessonnet.network.index import NetworkIndex
from lessonnet.network.network import Network
from lessonnet.processes import run_shell
from lessonnet.progress import no_progress
from lessonnet.protocol.document import MAX_FILE_BYTES
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import read_published
from lessonnet.recall.outcome import qualified
from lessonnet.trust.secrets import redact
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons, open_adopted_lessons
from lessonnet.workspace.adopt.by_hand import install
from lessonnet.workspace.adopt.candidates import Candidate
from lessonnet.workspace.adopt.copies import adopted_refs, read_copy
from lessonnet.workspace.adopt.review import Reviewer
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.settings import Settings

LOCK_FILE = "Agent.lock"
INSTALL_SECONDS = 1800
SECTIONS = ("lessons", "python", "tools", "binaries", "system", "lock_files", "dependencies")


@dataclass(frozen=True)
class Drift:
    section: str
    name: str
    locked: str | None
    found: str | None

    def __str__(self) -> str:
        locked, found = (
            it and (it[:12] if len(it) == 64 else it) for it in (self.locked, self.found)
        )
        return (
            f"{self.section}: {self.name} is {found or 'missing'}, and the lock has "
            f"{locked or 'none'}"
        )


class Lock:
    def __init__(self, networks: Sequence[Settings], python: Path | None = None) -> None:
        self._networks, self._settings, self._python = networks, networks[0], python
        self.path = self._settings.root / LOCK_FILE

    def write(self, binaries: Sequence[str], image: str | None) -> dict[str, Any]:
        earlier = self._read() if self.path.exists() else {}
        seen = self._observe(environment.TOOLS, [*earlier.get("binaries", ()), *binaries])
        if self._python and not self._python.is_dir():
            raise UsageError(f"there is no environment at {self._python}")
        for name in set(binaries) - seen["binaries"].keys():
            raise UsageError(f"there is no program or file named {name}")
        seen["system"] |= {"image": image} if image else {}
        stored = {"agent": self._settings.agent, **seen}
        write_stored(self.path, "lock", stored)
        return stored

    def drift(self, image: str | None = None) -> list[Drift]:
        locked = self._read()
        seen = self._observe(locked["tools"], locked["binaries"])
        # Most containers cannot tell their own image, and what is not known has not drifted.
        if image := image or seen["system"].get("image") or locked["system"].get("image"):
            seen["system"]["image"] = image
        return [
            Drift(section, name, locked[section].get(name), seen[section].get(name))
            for section in SECTIONS
            for name in sorted({*locked[section], *seen[section]})
            if locked[section].get(name) != seen[section].get(name)
        ]

    def apply(self) -> tuple[list[str], list[Drift]]:
        """What could not be restored and why, and the drift that is left for a person."""
        locked, root = self._read(), self._settings.root
        self._python = self._python or root / ".venv"
        faults = [*self._rebuild_python(self._python.resolve(), locked["python"])]
        for settings in self._networks:
            wanted = {
                Ref.parse(name.rpartition(":")[2]): revision
                for name, revision in locked["lessons"].items()
                if name == qualified(settings.source, name.rpartition(":")[2])
            }
            faults += _restore_lessons(settings, wanted) if wanted else []
        Ledger(self._settings.state).append(
            [{"kind": "use", "agent": self._settings.agent, "of": locked["agent"]}]
        )
        return faults, self.drift()

    def _read(self) -> dict[str, Any]:
        if not self.path.exists():
            raise UsageError(f"there is no {LOCK_FILE}; run `lessonnet fleet lock write`")
        return read_stored(self.path, "lock")

    def _observe(self, tools: Sequence[str], binaries: Sequence[str]) -> dict[str, dict[str, str]]:
        root = self._settings.root
        python = environment.python_environment(root, self._python)
        lock_files, dependencies = environment.locked_versions(root)
        return {
            "lessons": dict(sorted(self._lessons())),
            "python": environment.installed(python),
            "tools": environment.python_version(python) | environment.tool_versions(tools),
            "binaries": environment.checksums(binaries, root),
            "system": environment.system(),
            "lock_files": lock_files,
            "dependencies": dependencies,
        }

    def _lessons(self) -> Iterator[tuple[str, str]]:
        for settings in self._networks:
            for ref in adopted_refs(settings):
                with suppress(FormatError):
                    if (copy := read_copy(settings, ref)).lesson.active:
                        yield qualified(settings.source, ref), copy.revision

    def _rebuild_python(self, folder: Path, packages: Mapping[str, str]) -> Iterator[str]:
        steps = (
            []
            if (folder / "pyvenv.cfg").exists()
            else [[sys.executable, "-m", "venv", str(folder)]]
        )
        have = environment.installed(folder)
        if pins := [
            f"{name}=={it}"
            for name, it in packages.items()
            if it not in (have.get(name), environment.LOCAL)
        ]:
            steps.append(
                [str(folder / "bin/python"), "-I", "-m", "pip", "install", "--no-deps", *pins]
            )
        for step in steps:
            if (
                done := run_shell(shlex.join(step), self._settings.root, INSTALL_SECONDS)
            ).code != 0:
                yield f"the Python environment was not rebuilt, as {redact(done.failure_message)}"
                return


def _restore_lessons(settings: Settings, wanted: Mapping[Ref, str]) -> list[str]:
    network, faults = Network(settings.remote, settings.timeout, no_progress), []
    network.fetch()
    with (
        settings.lock(),
        network.cached() as index,
        open_adopted_lessons(settings, index, dry_run=False) as held,
    ):
        for ref, revision in wanted.items():
            try:
                if not ((copy := held.copies.get(ref)) and copy.revision == revision):
                    _restore(held, _from_history(network, index, ref, revision, settings.source))
            except LessonnetError as error:
                faults.append(f"{ref} was not restored: {error}")
    return faults


def _restore(adopted_lessons: AdoptedLessons, candidate: Candidate) -> None:
    """A lock may pin a lesson, and may not get one past the screen."""
    [review] = Reviewer(adopted_lessons).review([candidate])
    if against := review.flags if review.valid else review.reasons:
        raise LessonnetError("; ".join(against))
    if candidate.ref.agent != adopted_lessons.settings.member:
        adopted_lessons.back_up(candidate.ref)
        install(adopted_lessons, candidate, [f"{LOCK_FILE} pins it"], by="hand")


def _from_history(
    network: Network, index: NetworkIndex, ref: Ref, revision: str, source: str
) -> Candidate:
    entry, head, mirror = index.entry(ref), index.head, network.mirror
    if not (entry and head and head.commit):
        raise LessonnetError(
            index.refusal(ref) or "the network does not have it, or it was retired"
        )
    blobs = list(
        dict.fromkeys(it.blob for it in mirror.history(head.commit, entry.path) if it.regular)
    )
    sizes = mirror.sizes(blobs)
    for data in mirror.read([it for it in blobs if sizes[it] <= MAX_FILE_BYTES]):
        with suppress(FormatError):
            if (lesson := parse_lesson(lesson_text(data))).revision == revision:
                return Candidate(ref, read_published(lesson), source)
    raise LessonnetError("the network's history does not have that revision")
