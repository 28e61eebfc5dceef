"""Who is good at what, by the network's records and by this workspace's ledger."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import add

from lessonnet.errors import UnreachableError
from lessonnet.matching.words import terms
from lessonnet.network.index import NetworkIndex
from lessonnet.network.network import Network
from lessonnet.progress import no_progress
from lessonnet.protocol.labels import label
from lessonnet.protocol.records import RECORDS, Capabilities
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.settings import Settings

_Z_95_PERCENT = 1.96


@dataclass(frozen=True)
class RankedAgent:
    """One agent's results on the types of task that were asked about."""

    agent: str
    attempts: int
    successes: int
    success_rate: float
    lower_bound: float
    """The success rate that we can be confident of. Agents are ranked by this."""
    task_types: list[str]
    learned_from: dict[str, int]


@contextmanager
def open_network_index(settings: Settings) -> Iterator[NetworkIndex]:
    """Open the cached index of the network.

    It is fetched if it never was, so that a new workspace starts with the whole fleet's history.
    """
    network = Network(settings.remote, settings.timeout, no_progress)
    with suppress(UnreachableError), network.read():
        pass
    with network.cached() as index:
        yield index


def rank_agents(settings: Settings, task: str) -> list[RankedAgent]:
    """Return the agents who have attempted this type of task, the most reliable first."""
    with open_network_index(settings) as index:
        by_agent = _capabilities_by_agent(settings, index)
    known_types: set[str] = set()
    for capabilities in by_agent.values():
        known_types.update(capabilities.tasks)
    wanted_types = _matching_task_types(task, known_types)

    ranking = []
    for agent, capabilities in by_agent.items():
        if results := _results_on(wanted_types, agent, capabilities):
            ranking.append(results)
    return sorted(ranking, key=lambda ranked: (-ranked.lower_bound, -ranked.attempts, ranked.agent))


def _capabilities_by_agent(settings: Settings, index: NetworkIndex) -> dict[str, Capabilities]:
    """Add up each agent's records, with what this workspace has not yet published."""
    records = defaultdict(dict, index.capabilities())
    for replica, agent, local in Tally(settings, save=False).capabilities():
        path = f"{index.base}{agent}/{RECORDS}{replica}.json"
        # The ledger and its published record count the same events, so they must not be added.
        published = records[agent].get(path, local)
        records[agent][path] = published.joined(local, max)

    totals = {}
    for agent, by_path in records.items():
        if not agent:
            continue
        total = Capabilities()
        for record in by_path.values():
            total = total.joined(record, add)
        totals[agent] = total
    return totals


def _matching_task_types(task: str, known_types: set[str]) -> set[str]:
    """Return the task types that a description of a task means.

    That is the type of that very name, or else those whose words are all in the description, or
    else those that have every word of the description.
    """
    if label(task) in known_types:
        return {label(task)}
    asked = set(terms(task))
    if not asked:
        return set()
    words_by_type = {name: set(terms(name)) for name in known_types}
    broader = {name for name, words in words_by_type.items() if words and words <= asked}
    if broader:
        return broader
    return {name for name, words in words_by_type.items() if asked <= words}


def _results_on(task_types: set[str], agent: str, capabilities: Capabilities) -> RankedAgent | None:
    """Return an agent's results on some types of task, or None if it has attempted none."""
    attempted_types = sorted(task_types & capabilities.tasks.keys())
    attempts = 0
    successes = 0
    for name in attempted_types:
        tried, succeeded = capabilities.tasks[name]
        attempts += tried
        successes += min(succeeded, tried)  # a stranger's record may claim more than it tried
    if not attempts:
        return None
    return RankedAgent(
        agent=agent,
        attempts=attempts,
        successes=successes,
        success_rate=round(successes / attempts, 3),
        lower_bound=round(_wilson_lower_bound(successes, attempts), 3),
        task_types=attempted_types,
        learned_from=capabilities.learned_from,
    )


def _wilson_lower_bound(successes: int, attempts: int) -> float:
    """Return the low end of the 95% Wilson interval for a success rate.

    One success in one gives 0.21, and 40 in 50 give 0.67.
    """
    rate = successes / attempts
    correction = _Z_95_PERCENT**2 / attempts
    margin = _Z_95_PERCENT * math.sqrt(rate * (1 - rate) / attempts + correction / (4 * attempts))
    return max(0.0, (rate + correction / 2 - margin) / (1 + correction))
