"""`graduation.lock`: that an agent passed every challenge, and added one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonnet.fleet.challenges import Bootcamp
from lessonnet.fleet.stored import read_file, write_file
from lessonnet.network.signatures import public_key, sign, signer
from lessonnet.protocol.manifest import digest
from lessonnet.workspace.clock import now
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.settings import Settings

GRADUATION = "graduation.lock"


@dataclass(frozen=True)
class Graduation:
    agent: str
    graduated: bool
    reasons: list[str]
    """Why not."""
    signed: bool = False
    """For a check: by one of the keys that it was told to trust."""


def graduate(settings: Settings) -> Graduation:
    agent, bootcamp = settings.require_agent(), Bootcamp(settings.root)
    grades = entries_of(Ledger(settings.state), "grade")
    passed = {it["challenge"] for it in grades if it["agent"] == agent and it["passed"]}
    solutions, contributed, reasons = {}, [], []
    for it in bootcamp.require():
        if it.contributor == agent:
            contributed.append(it.commit)
        elif it.commit in passed and (file := bootcamp.solution(it, agent)).is_file():
            solutions[it.commit] = digest(file.read_bytes())
        else:
            reasons.append(f"{it.name} has not been passed")
    if not contributed:
        reasons.append(
            "no challenge has been contributed; run `lessonnet bootcamp contribute COMMIT`"
        )
    if not solutions and not reasons:
        reasons.append("there is no challenge but this agent's own")
    if reasons:
        return Graduation(agent, False, reasons)
    claim = {
        "agent": agent,
        "time": now().isoformat(),
        "solutions": solutions,
        "contributed": contributed,
    }
    key = settings.signing_key
    seal = (
        {"key": public_key(key), "signature": sign(_signed(claim), key, "lessonnet-graduation")}
        if key
        else {}
    )
    path = settings.root / GRADUATION
    with settings.lock():
        earlier = read_file(path, "graduation")["graduates"] if path.exists() else {}
        write_file(path, "graduation", {"graduates": earlier | {agent: claim | seal}})
    return Graduation(agent, True, [], signed=bool(key))


def check_graduation(root: Path, agent: str, keys: Sequence[str]) -> Graduation:
    """With `keys`, one of them must have signed. Challenges added since then do not undo it."""
    if not (root / GRADUATION).exists():
        return Graduation(agent, False, [f"there is no {GRADUATION}"])
    if not (claim := read_file(root / GRADUATION, "graduation")["graduates"].get(agent)):
        return Graduation(agent, False, [f"{GRADUATION} does not name {agent}"])
    reasons = [] if claim["agent"] == agent else [f"the entry is {claim['agent']}'s"]
    if trusted := keys or [*filter(None, [claim.get("key")])]:
        signature = claim.get("signature", "").encode()
        if not signer(_signed(claim), signature, trusted, "lessonnet-graduation"):
            reasons.append("it is not signed by the agent's key, or was changed since")
    bootcamp = Bootcamp(root)
    challenges = bootcamp.challenges()
    if challenges and claim["solutions"].keys() - {it.commit for it in challenges}:
        reasons.append("a challenge that it names is gone; graduate again")
    for it in challenges:
        file, stated = bootcamp.solution(it, agent), claim["solutions"].get(it.commit)
        if stated and (not file.is_file() or digest(file.read_bytes()) != stated):
            reasons.append(f"its solution to {it.name} is missing or changed; graduate again")
    return Graduation(agent, not reasons, reasons, signed=bool(keys) and not reasons)


def _signed(claim: Mapping[str, Any]) -> bytes:
    facts = {key: value for key, value in claim.items() if key not in ("key", "signature")}
    return json.dumps(facts, sort_keys=True).encode()
