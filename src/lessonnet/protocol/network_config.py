"""`network.toml`, the maintainers' file: the network's id, its roster and its revocations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from lessonnet.errors import FormatError
from lessonnet.protocol.names import check_agent
from lessonnet.protocol.toml import parse_toml

NETWORK_CONFIG_FILE = "network.toml"
NETWORK_CONFIG_SIGNATURE = f"{NETWORK_CONFIG_FILE}.sig"


@dataclass(frozen=True)
class Member:
    operator: str
    accounts: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """Oldest first."""

    @classmethod
    def of(cls, name: str, stored: Mapping[str, Any]) -> Self:
        return cls(
            operator=stored.get("operator", name).strip().casefold(),
            accounts=tuple(map(account_name, stored.get("accounts", ()))),
            keys=tuple(map(bare_key, stored.get("keys", ()))),
        )


@dataclass(frozen=True)
class NetworkConfig:
    """With no arguments, that of an open network, which has no such file."""

    id: str = ""
    name: str = ""
    sequence: int = 0
    require_signatures: bool = False
    maintainers: Member = Member("maintainers")
    roster: Mapping[str, Member] = field(default_factory=dict)
    revoked_agents: Mapping[str, str] = field(default_factory=dict)
    revoked_revisions: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        revoked = stored.get("revoked", {})
        charter = cls(
            id=stored.get("id", ""),
            name=stored.get("name", ""),
            sequence=stored.get("sequence", 0),
            require_signatures=stored.get("require_signatures", False),
            maintainers=Member.of("maintainers", stored.get("maintainers", {})),
            roster={check_agent(a): Member.of(a, it) for a, it in stored.get("agents", {}).items()},
            revoked_agents={check_agent(a): why for a, why in revoked.get("agents", {}).items()},
            revoked_revisions={r.lower(): why for r, why in revoked.get("revisions", {}).items()},
        )
        if not charter.id and any(
            it.keys for it in (charter.maintainers, *charter.roster.values())
        ):
            raise FormatError("keys are listed, but no `id` for signatures to name; add any text")
        return charter

    def keys(self, agent: str) -> tuple[str, ...]:
        return self.roster[agent].keys if agent in self.roster else ()

    def voter(self, agent: str) -> str | None:
        """Whom an agent votes for. With a roster, one that is not listed votes for nobody."""
        if not self.roster:
            return agent
        return self.roster[agent].operator if agent in self.roster else None

    def agents_of(self, account: str) -> list[str]:
        return [agent for agent, it in self.roster.items() if account_name(account) in it.accounts]

    def revocation(self, agent: str, revision: str = "") -> str | None:
        if agent in self.revoked_agents:
            return f"the maintainers revoked {agent}: {self.revoked_agents[agent]}"
        if revision in self.revoked_revisions:
            return f"the maintainers revoked this revision: {self.revoked_revisions[revision]}"
        return None


def parse_network_config(data: bytes) -> NetworkConfig:
    return NetworkConfig.of(parse_toml(data, "network"))


def account_name(account: str) -> str:
    return account.strip().removeprefix("@").lower()


def bare_key(key: str) -> str:
    """An SSH public key less its comment."""
    return " ".join(key.split()[:2])
