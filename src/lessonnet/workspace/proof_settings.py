"""The `[prove]` and `[loop]` tables of `lessonnet.toml`, with their defaults."""

from collections.abc import Sequence
from typing import NamedTuple


class ProveSettings(NamedTuple):
    """The `[prove]` table: the benchmark, and how to run and read it."""

    bench: str | None = None
    """The benchmark's command."""
    timeout: float = 1800
    """For each run of the benchmark, in seconds."""
    repeats: int | None = None
    """How often to run a noisy benchmark, if not as often as a proof needs by default."""
    jobs: int = 1
    """How many runs may take place at once on this machine."""
    scheduler: str | None = None
    """The address of a Dask cluster to run on."""
    lower_is_better: Sequence[str] = ()
    """The metrics that are costs, though their names do not say so."""
    higher_is_better: Sequence[str] = ()
    """The metrics that are not costs, though their names suggest it."""


class LoopSettings(NamedTuple):
    """The `[loop]` table: what the loop may edit, where, and how often."""

    editable: Sequence[str] = ()
    """The files that the loop may edit besides its own lessons."""
    branch: str = "lessonnet-loop"
    interval: float = 3600
    """The seconds between cycles."""
    hold_out: float = 0.3
    """The share of cases that reflection never sees."""
