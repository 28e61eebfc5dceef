"""From a network to its site."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lessonnet.maintain.site.folder import write_site, written_before
from lessonnet.maintain.site.model import read_site
from lessonnet.maintain.site.pages import site_files
from lessonnet.maintain.site.patterns import find_patterns
from lessonnet.maintain.site.source import read_network
from lessonnet.network.index import Problem
from lessonnet.progress import Progress, no_progress


@dataclass(frozen=True)
class Built:
    output: str
    commit: str | None
    lessons: int
    agents: int
    patterns: int
    files: int
    removed: int
    skipped: list[Problem]
    """What the network holds and no reader uses."""


def build_site(network: Path, output: Path, progress: Progress = no_progress) -> Built:
    written_before(output)  # to refuse before the slow part
    site = read_network(network, partial(read_site, progress=progress), progress)
    patterns = find_patterns(site, progress)
    files = site_files(site, patterns)
    removed = write_site(output, files, progress)
    return Built(
        output=str(output),
        commit=site.commit,
        lessons=len(site.lessons),
        agents=len(site.agents),
        patterns=len(patterns),
        files=len(files),
        removed=removed,
        skipped=site.skipped,
    )
