"""A network as one machine sees it: fetch it, read it, publish to it."""

import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from platformdirs import user_cache_path

from lessonnet.files import locked
from lessonnet.network.clone import Clone
from lessonnet.network.index import INDEX_FILE, Index, open_index
from lessonnet.network.indexer import update_index
from lessonnet.network.mirror import Commit, Head, Mirror, OvertakenError
from lessonnet.network.remote import Remote, create_embedded
from lessonnet.progress import Progress

MAX_ATTEMPTS = 60
MAX_ATTEMPTS_IN_PLACE = 6
MAX_PAUSE_SECONDS = 3.0


class Network:
    """The workspaces on a machine share one cache for each network. Only its writers lock it."""

    def __init__(self, remote: Remote, timeout: float, progress: Progress) -> None:
        self.remote = remote
        self._progress = progress
        self._cache = user_cache_path("lessonnet") / remote.key
        self._lock = self._cache.with_suffix(".lock")
        self._mirror = Mirror(self._cache / "mirror.git", remote, timeout)

    @contextmanager
    def cached(self) -> Iterator[Index]:
        """The index as it stands, which is empty before the first fetch."""
        with open_index(self._cache / INDEX_FILE) as index:
            yield index

    @contextmanager
    def read(self) -> Iterator[Index]:
        """The index as of the last fetch, fetching first if there has been none."""
        with self.cached() as index:
            fetched = index.head is not None
        if not fetched:
            self.fetch()
        with self.cached() as index:
            yield index

    def fetch(self) -> None:
        with locked(self._lock), self.cached() as index:
            self._fetch(index)

    def publish(self, propose: Callable[[Index], Commit | None]) -> str | None:
        """Push what `propose` makes of the fetched network, asking it again whenever the tip
        has moved. Returns the new commit, or None if there was nothing to push.
        """
        with locked(self._lock), self.cached() as index:
            tips: list[str | None] = []
            while (proposal := propose(index)) is not None:
                proposed_on = index.head
                if (head := self._fetch(index)) != proposed_on and not (proposal := propose(index)):
                    break
                self._progress("Publishing", 0, None)
                commit = self._mirror.commit(head, proposal)
                try:
                    self._mirror.push(commit, head.branch)
                except OvertakenError:
                    # A tip that does not move is no race: the remote has a stuck lock.
                    tips.append(head.commit)
                    if len(tips) == MAX_ATTEMPTS or tips.count(tips[-1]) == MAX_ATTEMPTS_IN_PLACE:
                        raise
                    time.sleep(random.uniform(0, min(MAX_PAUSE_SECONDS, 0.1 * 2 ** len(tips))))
                else:
                    update_index(index, self._mirror, Head(head.branch, commit), self._progress)
                    return commit
            return None

    def fast_forward(self, clone: Clone) -> str | None:
        """Bring a user's clone to the fetched tip, or say why it was left as it is."""
        with locked(self._lock), self.cached() as index:
            head = index.head
            return clone.fast_forward(self._mirror, head.branch) if head and head.commit else None

    def discard_cache(self) -> None:
        with locked(self._lock):
            shutil.rmtree(self._cache, ignore_errors=True)

    def _fetch(self, index: Index) -> Head:
        self._progress("Fetching", 0, None)
        if self.remote.embedded:
            create_embedded(self.remote)
        head = self._mirror.ask_head()
        if head != index.head or not self._mirror.path.exists():
            head = self._mirror.fetch(head) if head.commit else head
            update_index(index, self._mirror, head, self._progress)
        return head
