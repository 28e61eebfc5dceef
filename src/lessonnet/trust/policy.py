"""The operator's terms for adopting without a person."""

from collections.abc import Sequence
from dataclasses import dataclass

from lessonnet.protocol.names import Ref


@dataclass(frozen=True)
class Policy:
    auto_adopt: bool = False
    confidence_above: float = 0.9
    adopters_above: int = 5
    max_per_run: int = 10
    explore: int = 0
    allow_agents: Sequence[str] | None = None
    block_agents: Sequence[str] = ()
    allow_categories: Sequence[str] | None = None
    block_categories: Sequence[str] = ()
    follow: Sequence[str] = ()

    def bans(self, ref: Ref) -> list[str]:
        checks = {
            f"{ref.agent} is in `block_agents`": ref.agent in self.block_agents,
            f"{ref.agent} is not in `allow_agents`": self.allow_agents is not None
            and ref.agent not in self.allow_agents,
            f"{ref.category} is in `block_categories`": _within(ref, self.block_categories),
            f"{ref.category} is not in `allow_categories`": self.allow_categories is not None
            and not _within(ref, self.allow_categories),
        }
        return [reason for reason, applies in checks.items() if applies]

    def thresholds(self, confidence: float, adopters: int) -> tuple[list[str], list[str]]:
        """The thresholds that are met, and those that are not, in words."""
        met: list[str] = []
        unmet: list[str] = []
        for name, value, bar in (
            ("confidence", confidence, self.confidence_above),
            ("adoption count", adopters, self.adopters_above),
        ):
            if value > bar:
                met.append(f"its {name} of {value:.4g} is above {bar:g}")
            else:
                unmet.append(f"its {name} of {value:.4g} is not above {bar:g}")
        return met, unmet

    def out_of_reach(self, others: int) -> str | None:
        """Why nothing can pass in a network where `others` agents take part beside this one."""
        most = max(0, others - 1)
        if most > self.adopters_above or self.adopters_above == 0:
            return None
        return (
            f"this network is too small for automatic adoption: a lesson needs more than "
            f"{self.adopters_above} adopters, and with the agents that take part it can have "
            f"{most}; lower `adopters_above` under [policy] in lessonnet.toml"
        )


def _within(ref: Ref, categories: Sequence[str]) -> bool:
    return any(f"{ref.category}/".startswith(f"{name.strip('/')}/") for name in categories)
