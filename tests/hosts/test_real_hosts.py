"""`LESSONNET_HOSTS` names a node_modules/.bin with `claude` and `codex`. gptme always runs."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.hosts import run_host
from support.lessons import triggered
from support.programs import program as required

PROMPT = "Please deploy the zebra service"


@pytest.fixture(params=["gptme", "claude-code", "codex"])
def host(request):
    if subprocess.run([required("unshare"), "--map-root-user", "--net", "true"]).returncode:
        pytest.skip("this machine allows no network namespace")
    if request.param == "gptme":
        return request.param, Path(sys.executable).with_name("gptme")
    if not (folder := os.environ.get("LESSONNET_HOSTS")):
        pytest.skip("LESSONNET_HOSTS is not set")
    return request.param, Path(folder, request.param.removesuffix("-code"))


def test_lessons_reach_the_model_once_and_the_run_is_judged(host, alice, bob):
    bob.write("ops/trial.md", triggered("please deploy", "Feed the giraffe."))
    bob.sync()
    alice.json("adopt", "bob/ops/trial")
    alice.write("ops/prompt.md", triggered("zebra service", "Drain queues beforehand."))
    alice.write("ops/error.md", triggered("quota 42", "Request additional capacity."))
    alice.write("ops/fine.md", triggered("calm 44", "Celebrate quietly."))
    alice.configure("[recall]\nwithhold = 1\n[hooks]\ncheck = 'test -d lessons'")
    alice.json("install", host[0])

    commands = ["echo calm $((40+4))", "echo quota $((40+2)); false"]
    first, second, last, *_ = run_host(*host, alice, PROMPT, commands)
    assert first.count("Drain queues") == last.count("Drain queues") == 1
    assert "additional capacity" not in second
    assert last.count("additional capacity") == 1
    assert "giraffe" not in last
    assert "Celebrate" not in last

    for _ in range(300):
        if outcomes := [entry for entry in alice.ledger() if entry["kind"] == "outcome"]:
            break
        time.sleep(0.1)
    [outcome] = outcomes
    assert (outcome["success"], len(outcome["shown"])) == (True, 2)
    assert [it["ref"] for it in outcome["withheld"]] == ["bob/ops/trial"]
