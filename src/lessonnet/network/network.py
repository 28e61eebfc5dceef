"""A network as one machine sees it: fetch it, read it, publish to it."""

import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from platformdirs import user_cache_path, user_data_path

from lessonnet.files import locked
from lessonnet.network.clone import Clone
from lessonnet.network.index import INDEX_FILE, NetworkIndex, open_index
from lessonnet.network.indexer import update_index
from lessonnet.network.mirror import Head, Mirror, NewCommit, OvertakenError
from lessonnet.network.pins import Pins, load_pins
from lessonnet.network.remote import Remote, create_embedded
from lessonnet.progress import Progress

MAX_ATTEMPTS = 60
MAX_ATTEMPTS_IN_PLACE = 6
MAX_PAUSE_SECONDS = 3.0

_T = TypeVar("_T")


class Network:
    """The workspaces on a machine share one cache for each network. Only its writers lock it."""

    def __init__(self, remote: Remote, timeout: float, progress: Progress) -> None:
        self.remote = remote
        self._progress = progress
        self._cache = user_cache_path("lessonnet") / remote.key
        self.index_file = self._cache / INDEX_FILE
        self._lock = self._cache.with_suffix(".lock")
        self._pins = user_data_path("lessonnet") / "pins" / f"{remote.key}.json"
        self.mirror = Mirror(self._cache / "mirror.git", remote, timeout)

    @contextmanager
    def cached(self) -> Iterator[NetworkIndex]:
        """The index as it stands, which is empty before the first fetch."""
        with open_index(self.index_file) as index:
            yield index

    @contextmanager
    def read(self) -> Iterator[NetworkIndex]:
        """The index as of the last fetch, fetching first if there has been none."""
        with self.cached() as index:
            fetched = index.head is not None
        if not fetched:
            self.fetch()
        with self.cached() as index:
            yield index

    @contextmanager
    def writing(self) -> Iterator[NetworkIndex]:
        with locked(self._lock), self.cached() as index:
            yield index

    def fetch(self) -> None:
        with self.writing() as index:
            self.catch_up(index)

    def catch_up(self, index: NetworkIndex) -> Head:
        self._progress("Fetching", 0, None)
        if self.remote.embedded:
            create_embedded(self.remote)
        head = self.mirror.ask_head()
        if head != index.head or not self.mirror.path.exists():
            head = self.mirror.fetch(head) if head.commit else head
            update_index(index, self.mirror, head, self.pins(), self._progress)
        return head

    def land(self, index: NetworkIndex, head: Head, commit: NewCommit) -> str:
        """Put a commit on the shared branch, which must still be at `head`."""
        self._progress("Publishing", 0, None)
        made = self.mirror.commit(head, commit)
        self.mirror.push(made, head.branch)
        update_index(index, self.mirror, Head(head.branch, made), self.pins(), self._progress)
        return made

    def contend(self, index: NetworkIndex, attempt: Callable[[], _T]) -> _T:
        """Try again, after a random pause, for as long as other writers get there first."""
        tips: list[Head | None] = []
        while True:
            try:
                return attempt()
            except OvertakenError:
                # A tip that does not move is no race: the remote has a stuck lock.
                tips.append(index.head)
                if len(tips) == MAX_ATTEMPTS or tips.count(tips[-1]) == MAX_ATTEMPTS_IN_PLACE:
                    raise
                time.sleep(random.uniform(0, min(MAX_PAUSE_SECONDS, 0.1 * 2 ** len(tips))))

    def pins(self) -> Pins:
        return load_pins(self._pins)

    def repin(self) -> None:
        """Forget what was verified, so that the next fetch is trusted as a first one is."""
        with locked(self._lock):
            self.index_file.unlink(missing_ok=True)
            self._pins.unlink(missing_ok=True)

    def fast_forward(self, clone: Clone) -> str | None:
        """Bring a user's clone to the fetched tip, or say why it was left as it is."""
        with self.writing() as index:
            head = index.head
            return clone.fast_forward(self.mirror, head.branch) if head and head.commit else None

    def discard_cache(self) -> None:
        with locked(self._lock):
            shutil.rmtree(self._cache, ignore_errors=True)
