"""Real processes, started together."""

import json

import pytest

from support.fleet import Agent


def together(runs):
    processes = [agent.start(*arguments, "--json") for agent, *arguments in runs]
    outputs = [process.communicate(timeout=240) for process in processes]
    assert [process.returncode for process in processes] == [0] * len(runs), outputs
    return [json.loads(output) for output, _ in outputs]


@pytest.mark.parametrize("count", [8, 16])
def test_agents_syncing_at_once_all_land(join, hub, count):
    agents = [join(f"agent-{n}") for n in range(count)]
    for agent in agents:
        agent.write("tools/x.md")
    together([(agent, "sync") for agent in agents])
    assert len(hub.files()) == count
    assert hub.git("rev-list", "--count", "--no-merges", "main") == f"{count}\n"


def test_agents_on_one_machine_make_and_share_one_embedded_network(tmp_path):
    agents = [Agent(tmp_path / str(n), f"agent-{n}") for n in range(6)]
    for agent in agents:
        agent.env = agents[0].env
        agent.write("tools/x.md")
    together([(agent, "sync", "--agent", agent.name) for agent in agents])
    assert len(agents[0].refs()) == 6


def test_commands_in_one_workspace_take_turns(alice, bob, hub):
    alice.publish(*(f"tools/{n}.md" for n in range(10)))
    bob.write("tools/x.md")
    results = together([(bob, "sync"), (bob, "adopt", "--all")] * 3)
    assert sum(len(result.get("published", [])) for result in results) == 1
    assert sum(len(result.get("adopted", [])) for result in results[1::2]) == 10
    assert len(bob.json("status")["adopted"]) == 10
