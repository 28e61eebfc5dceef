"""An author's side of signatures: what it may vouch for, and its next manifest."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.git.repository import ABSENT, FileChange, Repository
from lessonnet.network.identity import VerifiedManifest, abbreviated_list, open_manifest
from lessonnet.network.index import NetworkIndex
from lessonnet.network.mirror import NewCommit
from lessonnet.network.signatures import public_key, sign
from lessonnet.protocol.manifest import (
    MANIFEST_FILE,
    SIGNATURE_FILE,
    Manifest,
    digest,
    dump_manifest,
)
from lessonnet.protocol.schemas import MAX_JSON_BYTES


@dataclass(frozen=True)
class Author:
    agent: str
    key: Path | None = None
    by_branch: bool = False
    fork: str | None = None
    resign: bool = False
    """Whether a person has vouched for the directory as it stands."""


class Signing:
    """A signature must never launder what somebody else put in the author's directory."""

    def __init__(self, index: NetworkIndex, author: Author, seen: VerifiedManifest | None) -> None:
        self._index, self._author, self._seen = index, author, seen
        self._keys = index.config.keys(author.agent)
        self._home = f"{index.base}{author.agent}/"
        self._last: tuple[Manifest, VerifiedManifest] | None = None
        self._damaged: list[str] = []
        if self._keys:
            directory = index.directory(author.agent)
            # A key that has left the roster still speaks for what was seen before it left.
            former = (seen.key,) if seen and seen.digest == directory.seal_digest else ()
            with suppress(FormatError):
                self._last = open_manifest(directory, index.config.id, self._keys + former, seen)
                self._damaged = self._last[0].differences(directory.digests)

    def repairs(self, repository: Repository) -> list[FileChange]:
        """The changes that undo what the agent did not sign, as far as history still allows."""
        head = self._index.head
        if not (self._last and self._damaged and head and head.commit) or self._author.resign:
            return []
        signed = {self._home + name: self._last[0].files.get(name) for name in self._damaged}
        past = repository.history(head.commit, self._home)
        past = [change for change in past if change.regular and signed.get(change.path)]
        sizes = repository.sizes([change.blob for change in past])
        past = [change for change in past if sizes[change.blob] <= MAX_JSON_BYTES]
        contents = repository.read([change.blob for change in past])
        found = {
            change.path: change
            for change, data in zip(past, contents, strict=True)
            if digest(data) == signed[change.path]
        }
        return [found.get(path, FileChange(path, ABSENT, "")) for path in signed]

    def seal(self, commit: NewCommit, known: Collection[str]) -> dict[str, str]:
        """The manifest and signature to publish with `commit`, if any are due.

        `known` are the published files that the workspace can account for by itself.
        """
        if not self._keys:
            return {}
        author, home = self._author, self._home
        digests = dict(self._index.directory(author.agent).digests)
        if not (commit.files or (self._is_stale() and (digests or self._seen))):
            return {}
        if not author.key or self._own_key not in self._keys:
            raise LessonnetError(
                "nothing was published, as readers would set it aside: set `signing_key` in "
                f"lessonnet.toml to a key that network.toml lists for {author.agent}"
            )
        strange = sorted(name for name in digests if home + name not in known)
        if strange and not self._last and not author.resign:
            raise LessonnetError(
                f"nothing was published: {home} has no valid signature, and holds what this "
                f"workspace does not ({abbreviated_list(strange)}); "
                "read that, then sync with --resign"
            )
        for path, text in commit.files.items():
            digests[path.removeprefix(home)] = (
                digest(text.encode()) if isinstance(text, str) else ""
            )
        earlier = [seal.sequence for seal in (self._last and self._last[1], self._seen) if seal]
        # By the clock too, so that a new machine gets past what a rewritten history has lost.
        sequence = max(int(commit.time.timestamp()), max(earlier, default=0) + 1)
        files = {name: summed for name, summed in digests.items() if summed}
        text = dump_manifest(Manifest(self._index.config.id, author.agent, sequence, files))
        signature = sign(text.encode(), author.key, "lessonnet-manifest")
        return {home + MANIFEST_FILE: text, home + SIGNATURE_FILE: signature}

    @cached_property
    def _own_key(self) -> str | None:
        return public_key(self._author.key) if self._author.key else None

    def _is_stale(self) -> bool:
        if not self._last or self._damaged:
            return True
        _, seal = self._last
        if seal.key not in self._keys or not seal.replaces(self._seen):
            return True
        # Only a newer key signs again, or two machines would take turns for ever.
        return self._own_key in self._keys[self._keys.index(seal.key) + 1 :]
