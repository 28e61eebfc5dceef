"""The index of a network that is at hand as a git repository, and so needs no fetch."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from lessonnet.errors import DamagedCacheError, UsageError
from lessonnet.files import locked
from lessonnet.git.repository import Repository
from lessonnet.network.index import INDEX_FILE, NetworkIndex, open_index
from lessonnet.network.indexer import update_index
from lessonnet.network.mirror import Head
from lessonnet.network.pins import Pins
from lessonnet.network.remote import DEFAULT_BRANCH
from lessonnet.progress import Progress, no_progress


def commit_of(repository: Repository, revision: str) -> str:
    commit = repository.resolve(revision)
    if not commit and revision == "HEAD" and repository.is_bare:
        commit = repository.resolve(DEFAULT_BRANCH)  # pushed to one that was made with `master`
    if commit:
        return commit
    raise UsageError(
        f"git knows no commit {revision} in {repository.path}; "
        "name a clone of the network, with its history fetched"
    )


def staleness(folder: Path, branch: str) -> str | None:
    """A warning, if a branch of this clone lacks what was fetched for it."""
    repository = Repository(folder.resolve())
    upstream = repository.resolve(f"{branch}@{{upstream}}")
    if upstream and repository.merge_base(commit_of(repository, branch), upstream) != upstream:
        return f"{branch} is behind its upstream branch, so this may be out of date; pull it"
    return None


@contextmanager
def indexed(
    repository: Repository, commit: str, progress: Progress = no_progress
) -> Iterator[NetworkIndex]:
    """The network at `commit`, as a reader who has never seen it before would take it."""
    key = hashlib.sha256(os.fsencode(repository.path.resolve())).hexdigest()[:16]
    path = user_cache_path("lessonnet") / f"checkout-{key}" / INDEX_FILE
    with locked(path.parent.with_suffix(".lock")):
        try:
            _update(path, repository, commit, progress)
        except DamagedCacheError:
            path.unlink(missing_ok=True)
            _update(path, repository, commit, progress)
        with open_index(path) as index:
            yield index


def _update(path: Path, repository: Repository, commit: str, progress: Progress) -> None:
    with open_index(path) as index:
        if index.head != (head := Head("", commit)):
            update_index(index, repository, head, Pins(), progress)
