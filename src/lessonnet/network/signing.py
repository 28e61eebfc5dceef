"""An author's side of signatures: what it may vouch for, and its next manifest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.git.repository import ABSENT, FileChange, Repository
from lessonnet.network.identity import (
    AgentDirectory,
    OpenedManifest,
    VerifiedManifest,
    abbreviated_list,
    open_manifest,
)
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
    """An agent that publishes, and how it does so."""

    agent: str
    key: Path | None = None
    """The SSH key that it signs with."""
    by_branch: bool = False
    """Whether it pushes to a branch of its own, and not to the shared one."""
    fork: str | None = None
    """The repository that holds that branch, if the network's own does not."""
    resign: bool = False
    """Whether a person has vouched for the directory as it stands, to sign it again."""


class DirectorySigner:
    """Signs an author's directory, and undoes what others have changed in it.

    A signature must never vouch for what somebody else put in the directory.
    """

    def __init__(self, index: NetworkIndex, author: Author, seen: VerifiedManifest | None) -> None:
        """`seen` is the last manifest of the author's that this machine accepted as a reader."""
        self._index = index
        self._author = author
        self._seen = seen
        self._roster_keys = index.config.keys(author.agent)
        self._home = f"{index.base}{author.agent}/"
        # The manifest that is in the network now, if it is validly signed.
        self._published: OpenedManifest | None = None
        # The names of the files that are not as that manifest says.
        self._tampered: list[str] = []
        if self._roster_keys:
            directory = index.directory(author.agent)
            self._published = self._open_published_manifest(directory)
            if self._published:
                self._tampered = self._published.manifest.differences(directory.digests)

    def repairs(self, repository: Repository) -> list[FileChange]:
        """Return the changes that undo what the agent did not sign.

        A file is put back as it was signed if history still has that, and is deleted otherwise.
        """
        head = self._index.head
        if self._author.resign or not (self._published and self._tampered):
            return []
        if not (head and head.commit):
            return []
        signed_files = self._published.manifest.files
        signed_digests = {self._home + name: signed_files.get(name) for name in self._tampered}
        history = repository.history(head.commit, self._home)
        originals = _find_signed_versions(repository, history, signed_digests)
        return [originals.get(path, FileChange(path, ABSENT, blob="")) for path in signed_digests]

    def signature_files(self, commit: NewCommit, known: Collection[str]) -> dict[str, str]:
        """Return the manifest and signature to publish with `commit`, by path, if any are due.

        `known` are the published files that the workspace can account for by itself.
        """
        if not self._roster_keys:
            return {}
        agent = self._author.agent
        digests = self._index.directory(agent).digests
        if not commit.files and not self._must_sign_anyway(digests):
            return {}
        key = self._signing_key()
        self._check_accounted_for(digests, known)
        manifest = Manifest(
            network=self._index.config.id,
            agent=agent,
            sequence=self._next_sequence(commit),
            files=self._digests_after(commit, digests),
        )
        text = dump_manifest(manifest)
        signature = sign(text.encode(), key, "lessonnet-manifest")
        return {self._home + MANIFEST_FILE: text, self._home + SIGNATURE_FILE: signature}

    def _open_published_manifest(self, directory: AgentDirectory) -> OpenedManifest | None:
        keys = self._roster_keys
        # A key that has left the roster still speaks for what was seen before it left.
        if self._seen and self._seen.digest == directory.manifest_digest:
            keys += (self._seen.key,)
        try:
            return open_manifest(directory, self._index.config.id, keys, self._seen)
        except FormatError:
            return None

    def _must_sign_anyway(self, digests: Mapping[str, str]) -> bool:
        """Return whether a new manifest is due though the author has nothing to publish."""
        has_published = bool(digests or self._seen)
        return self._manifest_is_stale() and has_published

    def _manifest_is_stale(self) -> bool:
        """Return whether readers would refuse the published manifest, or our key is newer."""
        if not self._published or self._tampered:
            return True
        verified = self._published.verified
        if verified.key not in self._roster_keys or not verified.replaces(self._seen):
            return True
        # Only a newer key signs again, or two machines would take turns for ever.
        newer_keys = self._roster_keys[self._roster_keys.index(verified.key) + 1 :]
        return self._public_key in newer_keys

    @cached_property
    def _public_key(self) -> str | None:
        return public_key(self._author.key) if self._author.key else None

    def _signing_key(self) -> Path:
        """Return the author's key, or raise if it has none that the roster lists."""
        if not self._author.key or self._public_key not in self._roster_keys:
            raise LessonnetError(
                "nothing was published, as readers would set it aside: set `signing_key` in "
                f"lessonnet.toml to a key that network.toml lists for {self._author.agent}"
            )
        return self._author.key

    def _check_accounted_for(self, names: Collection[str], known: Collection[str]) -> None:
        """Raise if a file is vouched for by no signature, no person and not the workspace."""
        if self._published or self._author.resign:
            return
        unknown = sorted(name for name in names if self._home + name not in known)
        if unknown:
            raise LessonnetError(
                f"nothing was published: {self._home} has no valid signature, and holds what this "
                f"workspace does not ({abbreviated_list(unknown)}); "
                "read that, then sync with --resign"
            )

    def _next_sequence(self, commit: NewCommit) -> int:
        """Return a sequence number that is higher than any that the author has used."""
        used = []
        if self._published:
            used.append(self._published.verified.sequence)
        if self._seen:
            used.append(self._seen.sequence)
        # By the clock too, so that a new machine gets past what a rewritten history has lost.
        return max(int(commit.time.timestamp()), max(used, default=0) + 1)

    def _digests_after(self, commit: NewCommit, before: Mapping[str, str]) -> dict[str, str]:
        """Return the digests of the directory's files as they will be after `commit`."""
        digests = dict(before)
        for path, content in commit.files.items():
            name = path.removeprefix(self._home)
            if isinstance(content, str):
                digests[name] = digest(content.encode())
            else:
                digests.pop(name, None)
        # A file that the index could not read has an empty digest, and is never signed.
        return {name: file_digest for name, file_digest in digests.items() if file_digest}


def _find_signed_versions(
    repository: Repository, history: list[FileChange], signed_digests: Mapping[str, str | None]
) -> dict[str, FileChange]:
    """Return, by path, a version in `history` that has the digest which was signed for it."""
    versions = [change for change in history if change.regular and signed_digests.get(change.path)]
    sizes = repository.sizes([version.blob for version in versions])
    versions = [version for version in versions if sizes[version.blob] <= MAX_JSON_BYTES]
    contents = repository.read([version.blob for version in versions])
    return {
        version.path: version
        for version, data in zip(versions, contents, strict=True)
        if digest(data) == signed_digests[version.path]
    }
