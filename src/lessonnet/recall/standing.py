"""The evidence on a workspace's lessons, by its ledger and its networks as last fetched."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lessonnet.network.index import NetworkIndex, open_index
from lessonnet.network.network import Network
from lessonnet.progress import no_progress
from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.records import Vote
from lessonnet.trust.evidence import weigh
from lessonnet.trust.judgement import evidence_of_harm, own_confidence
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.settings import NO_NETWORK, Settings

_WAIT_SECONDS = 1.0


@dataclass(frozen=True)
class Standing:
    confidence: float
    harm: str | None
    confirmed: float
    """When it last helped or was part of a run that succeeded, as a timestamp, or 0."""


@dataclass(frozen=True)
class _Source:
    settings: Settings
    tally: Tally
    index: NetworkIndex | None


class Standings:
    def __init__(self, sources: Sequence[_Source]) -> None:
        self._sources = {source.settings.source: source for source in sources}
        self._sources[NO_NETWORK] = sources[0]

    def of(self, network: str, ref: Ref, revision: str, claim: float, adopted: bool) -> Standing:
        source = self._sources.get(network, self._sources[NO_NETWORK])
        index, mine = source.index, source.tally.vote_on(ref, revision)
        votes: dict[str, Vote] = index.votes_on(ref.agent, revision) if index else {}
        mine |= votes.pop(source.settings.member or "", mine)
        if not (votes or mine.since or mine.shown or mine.withheld or mine.helped or mine.harmed):
            return Standing(claim, None, 0)
        others = weigh(claim, ref.agent, votes, index.config if index else NetworkConfig())
        confirmed = source.tally.last_confirmed(revision)
        return Standing(
            own_confidence(claim, others, mine),
            evidence_of_harm(claim, others, mine, adopted=adopted),
            datetime.fromisoformat(confirmed).timestamp() if confirmed else 0,
        )


def index_file(settings: Settings) -> Path:
    return Network(settings.remote, settings.timeout, no_progress).index_file


@contextmanager
def standings(networks: Sequence[Settings]) -> Iterator[Standings]:
    """Raises rather than wait for a sync that is writing."""
    with ExitStack() as stack:
        sources = []
        for settings in networks:
            file = index_file(settings)
            index = stack.enter_context(open_index(file, _WAIT_SECONDS)) if file.exists() else None
            sources.append(_Source(settings, Tally(settings, save=False, hurried=True), index))
        yield Standings(sources)
