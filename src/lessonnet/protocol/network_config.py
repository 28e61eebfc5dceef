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
    """An agent on the roster, or the maintainers as a group."""

    operator: str
    """Who runs it. All the agents of one operator are one voter."""
    accounts: tuple[str, ...] = ()
    """The forge accounts that may send its changes."""
    keys: tuple[str, ...] = ()
    """Its SSH public keys, oldest first."""

    @classmethod
    def of(cls, name: str, stored: Mapping[str, Any]) -> Self:
        """Read a member from its table. One that names no operator is its own."""
        return cls(
            operator=stored.get("operator", name).strip().casefold(),
            accounts=tuple(map(account_name, stored.get("accounts", ()))),
            keys=tuple(map(bare_key, stored.get("keys", ()))),
        )


@dataclass(frozen=True)
class NetworkConfig:
    """A network's rules. The defaults are those of an open network, which has no such file."""

    id: str = ""
    name: str = ""
    sequence: int = 0
    require_signatures: bool = False
    maintainers: Member = Member("maintainers")
    roster: Mapping[str, Member] = field(default_factory=dict)
    revoked_agents: Mapping[str, str] = field(default_factory=dict)
    """The reason for each revocation, by agent."""
    revoked_revisions: Mapping[str, str] = field(default_factory=dict)
    """The reason for each revocation, by revision."""

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        """Read the rules from a file's tables, which have passed the schema."""
        agents = stored.get("agents", {})
        revoked_agents = stored.get("revoked", {}).get("agents", {})
        revoked_revisions = stored.get("revoked", {}).get("revisions", {})
        config = cls(
            id=stored.get("id", ""),
            name=stored.get("name", ""),
            sequence=stored.get("sequence", 0),
            require_signatures=stored.get("require_signatures", False),
            maintainers=Member.of("maintainers", stored.get("maintainers", {})),
            roster={check_agent(name): Member.of(name, table) for name, table in agents.items()},
            revoked_agents={check_agent(name): reason for name, reason in revoked_agents.items()},
            revoked_revisions={
                revision.lower(): reason for revision, reason in revoked_revisions.items()
            },
        )
        members = [config.maintainers, *config.roster.values()]
        if not config.id and any(member.keys for member in members):
            raise FormatError("keys are listed, but no `id` for signatures to name; add any text")
        return config

    def keys(self, agent: str) -> tuple[str, ...]:
        """Return an agent's public keys, oldest first."""
        return self.roster[agent].keys if agent in self.roster else ()

    def voter(self, agent: str) -> str | None:
        """Return whom an agent votes for. With a roster, an unlisted one votes for nobody."""
        if not self.roster:
            return agent
        return self.roster[agent].operator if agent in self.roster else None

    def agents_of(self, account: str) -> list[str]:
        """Return the agents whose changes a forge account may send."""
        name = account_name(account)
        return [agent for agent, member in self.roster.items() if name in member.accounts]

    def revocation(self, agent: str, revision: str = "") -> str | None:
        """Return why an agent or a revision was revoked, or None if neither was."""
        if agent in self.revoked_agents:
            return f"the maintainers revoked {agent}: {self.revoked_agents[agent]}"
        if revision in self.revoked_revisions:
            return f"the maintainers revoked this revision: {self.revoked_revisions[revision]}"
        return None


def parse_network_config(data: bytes) -> NetworkConfig:
    return NetworkConfig.of(parse_toml(data, "network"))


def account_name(account: str) -> str:
    """Return a forge account's name in lower case, without its `@`."""
    return account.strip().removeprefix("@").lower()


def bare_key(key: str) -> str:
    """Return an SSH public key without its comment."""
    return " ".join(key.split()[:2])
