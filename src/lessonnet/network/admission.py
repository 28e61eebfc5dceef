"""Deciding, in the index, whose files a reader uses."""

import json
from collections.abc import Collection

from lessonnet.errors import FormatError
from lessonnet.network.identity import verify_directory, verify_network_config
from lessonnet.network.index import CLASH, SET_ASIDE, NetworkIndex
from lessonnet.network.pins import Pins
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
)
from lessonnet.protocol.toml import parse_toml

_NO_CHARTER = f"{NETWORK_CONFIG_FILE} cannot be used, so nobody can be verified"


def admit_network_config(index: NetworkIndex, pins: Pins) -> None:
    """Take the network's charter, or if it is unsound keep the last that was accepted."""
    data, earlier = index.kept(NETWORK_CONFIG_FILE), NetworkConfig.of(pins.charter or {})
    index.db.execute("DELETE FROM problems WHERE path = ?", [NETWORK_CONFIG_FILE])
    try:
        charter = verify_network_config(data, index.kept(NETWORK_CONFIG_SIGNATURE), earlier)
        if pins.seals and charter.id != earlier.id:
            raise FormatError("it is gone or has another id, though agents had signed for it")
        pins.charter = {} if data is None else parse_toml(data, "network")
    except FormatError as error:
        remedy = (
            "the last sound one stays in force" if pins.charter is not None else "ask a maintainer"
        )
        index.report(NETWORK_CONFIG_FILE, None, f"{error}; {remedy}")
    index.db.execute("DELETE FROM charter")
    index.db.execute("INSERT INTO charter VALUES (?)", [json.dumps(pins.charter)])
    vars(index).pop("config", None)


def admit_agents(index: NetworkIndex, agents: Collection[str], pins: Pins) -> list[str]:
    """Verify these agents' directories, and give those whose standing has changed."""
    charter, changed = index.config, []
    blind = index.db.execute("SELECT stored FROM charter").fetchone() == ("null",)
    for agent in agents:
        reason = _NO_CHARTER if blind else charter.revocation(agent)
        if not reason and (
            charter.keys(agent) or charter.require_signatures or agent in pins.seals
        ):
            reason = _verify(index, agent, pins)
        if bool(reason) != bool(index.set_aside(agent)):
            changed.append(agent)
        index.db.execute("DELETE FROM aside WHERE agent = ?", [agent])
        if reason:
            index.db.execute("INSERT INTO aside VALUES (?, ?)", (agent, reason))
        mark_lessons(index, agent, charter.revoked_revisions)
        index.recount(agent)
    return changed


def mark_lessons(index: NetworkIndex, agent: str, revoked: Collection[str]) -> None:
    db, aside = index.db, index.set_aside(agent)
    for row, revision, hidden, twins in db.execute(
        "SELECT id, revision, hidden, count(*) OVER (PARTITION BY ref) FROM lessons "
        "WHERE ref BETWEEN ?1 || '/' AND ?1 || '0' AND +agent = ?1",
        [agent],
    ).fetchall():
        due = SET_ASIDE if aside or revision in revoked else CLASH if twins > 1 else 0
        if due != hidden:
            db.execute("UPDATE lessons SET hidden = ? WHERE id = ?", (due, row))


def _verify(index: NetworkIndex, agent: str, pins: Pins) -> str | None:
    directory = index.directory(agent)
    if not directory.digests and directory.manifest is None and agent not in pins.seals:
        return None  # listed, and yet to publish
    try:
        seal = verify_directory(directory, index.config, pins.seals.get(agent))
    except FormatError as error:
        return str(error)
    if seal:
        pins.seals[agent] = seal
    return None
