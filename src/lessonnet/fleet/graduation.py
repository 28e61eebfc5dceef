"""`graduation.lock`: each agent's claim that it passed every challenge, and added one."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from lessonnet.fleet.challenges import Bootcamp
from lessonnet.fleet.stored import read_stored, write_stored
from lessonnet.network.signatures import find_signer, public_key, sign
from lessonnet.protocol.manifest import digest
from lessonnet.workspace.clock import now
from lessonnet.workspace.ledger.audit import entries_of
from lessonnet.workspace.ledger.store import Ledger
from lessonnet.workspace.settings import Settings

GRADUATION_FILE = "graduation.lock"

_SIGNATURE_NAMESPACE: Final = "lessonnet-graduation"


@dataclass(frozen=True)
class Graduation:
    """Whether an agent has graduated."""

    agent: str
    graduated: bool
    reasons: list[str]
    """Why it has not."""
    signed: bool = False
    """Whether the claim is signed. For a check, by one of the keys that it was told to trust."""


def write_graduation(settings: Settings) -> Graduation:
    """Add this agent's claim to `graduation.lock`, or return why it cannot graduate yet."""
    agent = settings.require_agent()
    bootcamp = Bootcamp(settings.workdir)
    grades = entries_of(Ledger(settings.state), "grade")
    passed = {grade["challenge"] for grade in grades if grade["agent"] == agent and grade["passed"]}

    solutions = {}
    contributed = []
    reasons = []
    for challenge in bootcamp.require_challenges():
        solution = bootcamp.solution_path(challenge, agent)
        if challenge.contributor == agent:
            contributed.append(challenge.commit)
        elif challenge.commit in passed and solution.is_file():
            solutions[challenge.commit] = digest(solution.read_bytes())
        else:
            reasons.append(f"{challenge.name} has not been passed")
    if not contributed:
        reasons.append(
            "no challenge has been contributed; run `lessonnet bootcamp contribute COMMIT`"
        )
    if not solutions and not reasons:
        reasons.append("there is no challenge but this agent's own")
    if reasons:
        return Graduation(agent, graduated=False, reasons=reasons)

    claim: dict[str, Any] = {
        "agent": agent,
        "time": now().isoformat(),
        "solutions": solutions,
        "contributed": contributed,
    }
    key = settings.signing_key
    if key:
        claim["key"] = public_key(key)
        claim["signature"] = sign(_bytes_to_sign(claim), key, _SIGNATURE_NAMESPACE)
    _store_claim(settings, agent, claim)
    return Graduation(agent, graduated=True, reasons=[], signed=bool(key))


def check_graduation(root: Path, agent: str, keys: Sequence[str]) -> Graduation:
    """Check an agent's claim in `graduation.lock` against its signature and its solutions.

    With `keys`, one of them must have signed. Challenges that were added since do not undo it.
    """
    path = root / GRADUATION_FILE
    if not path.exists():
        return Graduation(agent, graduated=False, reasons=[f"there is no {GRADUATION_FILE}"])
    claim = read_stored(path, "graduation")["graduates"].get(agent)
    if not claim:
        reason = f"{GRADUATION_FILE} does not name {agent}"
        return Graduation(agent, graduated=False, reasons=[reason])

    reasons = []
    if claim["agent"] != agent:
        reasons.append(f"the entry is {claim['agent']}'s")
    if not _signature_is_acceptable(claim, keys):
        reasons.append("it is not signed by the agent's key, or was changed since")
    reasons += _solution_faults(Bootcamp(root), agent, claim["solutions"])
    if reasons:
        return Graduation(agent, graduated=False, reasons=reasons)
    return Graduation(agent, graduated=True, reasons=[], signed=bool(keys))


def _store_claim(settings: Settings, agent: str, claim: Mapping[str, Any]) -> None:
    """Write one agent's claim, and keep those of the others."""
    path = settings.workdir / GRADUATION_FILE
    with settings.lock():
        graduates = read_stored(path, "graduation")["graduates"] if path.exists() else {}
        graduates[agent] = claim
        write_stored(path, "graduation", {"graduates": graduates})


def _signature_is_acceptable(claim: Mapping[str, Any], keys: Sequence[str]) -> bool:
    """Say whether one of `keys` signed a claim.

    With no keys, a claim is held to the key that it names itself, and may name none.
    """
    if not keys:
        if not claim.get("key"):
            return True
        keys = [claim["key"]]
    signature = claim.get("signature", "").encode()
    return bool(find_signer(_bytes_to_sign(claim), signature, keys, _SIGNATURE_NAMESPACE))


def _solution_faults(bootcamp: Bootcamp, agent: str, digests: Mapping[str, str]) -> Iterator[str]:
    """Yield each way in which the bootcamp differs from the claimed digests, given by commit."""
    challenges = bootcamp.challenges()
    commits = {challenge.commit for challenge in challenges}
    if challenges and not commits.issuperset(digests):
        yield "a challenge that it names is gone; graduate again"
    for challenge in challenges:
        claimed = digests.get(challenge.commit)
        if not claimed:
            continue
        solution = bootcamp.solution_path(challenge, agent)
        if not solution.is_file() or digest(solution.read_bytes()) != claimed:
            yield f"its solution to {challenge.name} is missing or changed; graduate again"


def _bytes_to_sign(claim: Mapping[str, Any]) -> bytes:
    """Return a claim in a canonical form, without its key and its signature."""
    fields = {name: value for name, value in claim.items() if name not in ("key", "signature")}
    return json.dumps(fields, sort_keys=True).encode()
