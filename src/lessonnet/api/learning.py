"""Writing draft lessons from what agents did."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from lessonnet.api.joined_networks import JoinedNetworks
from lessonnet.api.lesson_names import StrPath, locate
from lessonnet.learn.dart import Score
from lessonnet.learn.folding import Draft, Drafter, fold
from lessonnet.learn.sources import SourceReader
from lessonnet.protocol.labels import label


@dataclass(frozen=True)
class Learned:
    """What came of reading some sources."""

    drafts: list[Draft]
    scores: list[Score]
    """One for each Agentic-DART run."""
    faults: list[str]
    """Sources in a folder that could not be read."""


def learn(
    networks: JoinedNetworks,
    sources: Iterable[StrPath],
    *,
    role: str | None,
    task_type: str | None,
    truth: StrPath | None,
    dry_run: bool,
) -> Learned:
    """Read the sources, fold alike observations together, and write a draft for each new one."""
    settings = networks.settings
    reading = SourceReader(None if truth is None else Path(truth), networks.warn)
    paths = [Path(locate(source, settings.root)) for source in sources]
    folded = fold(chain.from_iterable(reading.observations(path) for path in paths))

    scope = {}
    if role:
        scope["role"] = label(role)
    if task_type:
        scope["task_type"] = label(task_type)

    drafts = []
    with networks.default.lock_workspace(dry_run=dry_run):
        drafter = Drafter(settings, scope, networks.warn, dry_run=dry_run)
        for key, observed in folded.items():
            if draft := drafter.write(key, observed):
                drafts.append(draft)
    return Learned(drafts, reading.scores, reading.faults)
