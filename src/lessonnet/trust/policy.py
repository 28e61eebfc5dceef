"""The operator's rules for adopting lessons without asking a person."""

from collections.abc import Sequence
from dataclasses import dataclass

from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig

EVERYONE = "*"


@dataclass(frozen=True)
class Policy:
    """The `[policy]` table of lessonnet.toml. An `allow_` list that is None allows everything."""

    auto_adopt: bool = False
    confidence_above: float = 0.9
    adopters_above: int = 5
    max_per_run: int = 10
    explore: int = 0
    """How many unproven lessons may be on probation at once."""
    allow_agents: Sequence[str] | None = None
    block_agents: Sequence[str] = ()
    allow_categories: Sequence[str] | None = None
    block_categories: Sequence[str] = ()
    follow: Sequence[str] = ()
    """The authors whose new revisions are taken without waiting for evidence."""
    trust: Sequence[str] = ()
    """The authors whose lessons are adopted on arrival. It may hold `EVERYONE`."""

    @property
    def trusted(self) -> list[str]:
        """The authors whom the operator trusts by name, and whose `block` therefore counts."""
        return sorted(set(self.trust) - {EVERYONE})

    def trusts(self, agent: str, network: NetworkConfig) -> bool:
        """Return whether an author is trusted. With a roster, "everyone" is everyone on it."""
        if agent in self.trust:
            return True
        return EVERYONE in self.trust and network.voter(agent) is not None

    def bans(self, ref: Ref) -> list[str]:
        """Return a reason for each allow list or block list that rules a lesson out."""
        reasons = []
        if ref.agent in self.block_agents:
            reasons.append(f"{ref.agent} is in `block_agents`")
        if self.allow_agents is not None and ref.agent not in self.allow_agents:
            reasons.append(f"{ref.agent} is not in `allow_agents`")
        if _is_within(ref, self.block_categories):
            reasons.append(f"{ref.category} is in `block_categories`")
        if self.allow_categories is not None and not _is_within(ref, self.allow_categories):
            reasons.append(f"{ref.category} is not in `allow_categories`")
        return reasons

    def thresholds(self, confidence: float, adopters: int) -> tuple[list[str], list[str]]:
        """Describe the thresholds that a lesson meets, and then those that it does not."""
        met: list[str] = []
        unmet: list[str] = []

        def check(name: str, value: float, threshold: float) -> None:
            if value > threshold:
                met.append(f"its {name} of {value:.4g} is above {threshold:g}")
            else:
                unmet.append(f"its {name} of {value:.4g} is not above {threshold:g}")

        check("confidence", confidence, self.confidence_above)
        check("adoption count", adopters, self.adopters_above)
        return met, unmet

    def small_network_warning(self, other_voters: int) -> str | None:
        """Return a warning if the network has too few voters for any lesson to pass."""
        most_adopters = max(0, other_voters - 1)  # one of them is the author
        if most_adopters > self.adopters_above or self.adopters_above == 0:
            return None
        return (
            f"this network is too small for automatic adoption: a lesson needs more than "
            f"{self.adopters_above} adopters, and with the agents that take part it can have "
            f"{most_adopters}; lower `adopters_above` under [policy] in lessonnet.toml"
        )


def _is_within(ref: Ref, categories: Sequence[str]) -> bool:
    """Return whether a lesson is in one of the categories, or in a category below one."""
    return any(f"{ref.category}/".startswith(f"{name.strip('/')}/") for name in categories)
