"""Deciding which network.toml is in force and whose files a reader uses.

An agent is *admitted*, or else it is *set aside*: revoked, or not signed as the network requires.
The decisions are written to the index, and what was verified is added to the pins.
"""

from collections.abc import Collection

from lessonnet.errors import FormatError
from lessonnet.git.trees import CommitTree
from lessonnet.network.config_history import last_readable_config
from lessonnet.network.identity import verify_directory, verify_network_config
from lessonnet.network.index import NetworkIndex
from lessonnet.network.index_lessons import CLASH, SET_ASIDE, VISIBLE
from lessonnet.network.index_writer import NetworkIndexWriter
from lessonnet.network.pins import Pins
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
)
from lessonnet.protocol.toml import parse_toml

_NO_USABLE_CONFIG = f"{NETWORK_CONFIG_FILE} cannot be used, so nobody can be verified"


def admit_network_config(writer: NetworkIndexWriter, pins: Pins, tip: CommitTree | None) -> None:
    """Put the network's network.toml in force, or if it is unsound the last that was accepted.

    A machine that has accepted none looks for one in the history of `tip`.
    """
    data = writer.index.file_contents(NETWORK_CONFIG_FILE)
    signature = writer.index.file_contents(NETWORK_CONFIG_SIGNATURE)
    earlier = NetworkConfig.of(pins.network_config or {})
    writer.clear_problem(NETWORK_CONFIG_FILE)
    try:
        config = verify_network_config(data, signature, earlier)
        if pins.manifests and config.id != earlier.id:
            raise FormatError("it is gone or has another id, though agents had signed for it")
        pins.network_config = {} if data is None else parse_toml(data, "network")
    except FormatError as error:
        if pins.network_config is None and tip:
            pins.network_config = last_readable_config(tip)
        remedy = "nothing can be published until a maintainer mends it"
        if pins.network_config is not None:
            remedy += ", and for reading the last sound one stays in force"
        writer.add_problem(NETWORK_CONFIG_FILE, ref=None, reason=f"{error}; {remedy}")
    writer.set_config(pins.network_config)


def admit_agents(writer: NetworkIndexWriter, agents: Collection[str], pins: Pins) -> list[str]:
    """Admit each of these agents or set it aside, and return those for which that is a change."""
    index = writer.index
    config = index.config
    config_is_unusable = writer.config_is_unusable()
    changed = []
    for agent in agents:
        if config_is_unusable:
            reason: str | None = _NO_USABLE_CONFIG
        else:
            reason = _reason_to_set_aside(index, agent, pins)

        was_aside = bool(index.set_aside_reason(agent))
        if bool(reason) != was_aside:
            changed.append(agent)
        if reason:
            writer.set_agent_aside(agent, reason)
        else:
            writer.admit_agent(agent)
        update_visibility(writer, agent, revoked=config.revoked_revisions)
        writer.recount_listed(agent)
    return changed


def update_visibility(writer: NetworkIndexWriter, agent: str, revoked: Collection[str]) -> None:
    """Hide each of an agent's lessons that must not be used, and show the others."""
    agent_is_aside = bool(writer.index.set_aside_reason(agent))
    for lesson in writer.visibility_of_lessons(agent):
        if agent_is_aside or lesson.revision in revoked:
            hidden = SET_ASIDE
        elif lesson.files_with_ref > 1:
            hidden = CLASH
        else:
            hidden = VISIBLE
        if hidden != lesson.hidden:
            writer.set_hidden(lesson.row_id, hidden)


def _reason_to_set_aside(index: NetworkIndex, agent: str, pins: Pins) -> str | None:
    """Return why an agent's files must not be used, if so. Pin its manifest if that is sound."""
    config = index.config
    if revocation := config.revocation(agent):
        return revocation
    has_signed_before = agent in pins.manifests
    if not (config.keys(agent) or config.require_signatures or has_signed_before):
        return None

    directory = index.directory(agent)
    if not directory.digests and directory.manifest is None and not has_signed_before:
        return None  # it is in the roster, and has yet to publish
    try:
        verified = verify_directory(directory, config, seen=pins.manifests.get(agent))
    except FormatError as error:
        return str(error)
    if verified:
        pins.manifests[agent] = verified
    return None
