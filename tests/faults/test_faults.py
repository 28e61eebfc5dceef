import json
import shutil

import pytest

from support.child import Child, command, full_disk, moved_clock, run
from support.world import COMMANDS, TRIED

CACHES = {
    "network index": "cache/lessonnet/*/index-*",
    "mirror": "cache/lessonnet/*/mirror.git/**/*",
    "recall index": "workspace/.lessonnet/local/.recall-*",
    "tally": "workspace/.lessonnet/local/tally.json",
}
DAMAGE = {
    "deleted": lambda data, random: None,
    "emptied": lambda data, random: b"",
    "cut short": lambda data, random: data[: len(data) // 2],
    "overwritten": lambda data, random: random.randbytes(len(data)),
    "half zeroed": lambda data, random: data[: len(data) // 2].ljust(len(data), b"\0"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk(http_world, random, name):
    world, codes = http_world, []
    steps = run(world.bob, *getattr(world, name)()).steps
    ledger = next(world.bob.root.glob(".lessonnet/ledger/*.jsonl"))
    for tears_the_ledger in (False, True, False):
        arguments = getattr(world, name)()
        size = ledger.stat().st_size * tears_the_ledger + random.randrange(100)
        step = random.randint(1, steps) if codes else 1
        codes.append(run(world.bob, *arguments, fault=full_disk(step, size)).code)
        world.recover(arguments)
    assert codes[0] in (1, 3)


@pytest.mark.parametrize("hangs", [False, True], ids=["dropped", "stalled"])
@pytest.mark.parametrize("cut", ["request", "reply"])
def test_a_push_that_breaks_off(http_world, server, hub, cut, hangs):
    world = http_world
    world.bob.run(*world.outcome())
    world.sync()
    before, server.cut, server.hangs = hub.tip, cut, hangs
    assert run(world.bob, "sync", "--timeout", 1 if hangs else 20).code == 3
    assert server.cuts
    assert (hub.tip != before) == (cut == "reply")
    server.cut = None
    world.bob.run(*world.outcome())
    world.recover(world.sync())


def test_a_push_that_a_hook_rejects(world, hub):
    world.bob.run(*world.outcome())
    world.sync()
    with hub.hook("pre-receive", "exit 1"):
        assert run(world.bob, "sync").code == 1
    world.recover(world.sync())


def test_a_history_that_is_rewound_and_then_purged(world, hub):
    old = hub.tip
    for name in ("outcome", "sync", "sync", "adopt", "update", "sync"):
        world.recover(getattr(world, name)())
    hub.git("update-ref", "refs/heads/main", old)
    world.alice.sync()
    world.recover(["sync"])
    world.purge()
    world.recover(world.sync())


@pytest.mark.parametrize("cache", CACHES)
def test_a_damaged_cache(world, random, cache):
    world.purge()
    world.recover(world.outcome())
    for kind, damage in DAMAGE.items():
        arguments = getattr(world, random.choice(["sync", "adopt", "update"]))()
        files = [it for it in sorted(world.bob.root.parent.glob(CACHES[cache])) if it.is_file()]
        assert files
        for file in random.sample(files, random.randint(1, len(files))):
            print(kind, file)
            data = damage(file.read_bytes(), random)
            file.unlink()
            if data is not None:
                file.write_bytes(data)
        world.bob.run(*world.outcome())
        world.recover(arguments)


def test_every_cache_deleted_at_once(world):
    world.recover(world.outcome())
    world.purge()
    shutil.rmtree(world.bob.cache)
    for cache in ("recall index", "tally"):
        next(world.bob.root.parent.glob(CACHES[cache])).unlink()
    world.bob.run(*world.outcome())
    world.recover(world.sync())


@pytest.mark.parametrize("days", [-3650, 3650])
def test_a_clock_that_jumps_and_comes_back(world, days):
    for name in COMMANDS:
        ended = run(world.bob, *getattr(world, name)(), fault=moved_clock(days))
        assert ended.code == 0, ended.output
    world.recover(world.sync())
    assert len({entry["time"][:3] for entry in world.bob.ledger()}) > 1


def test_hooks_and_outcomes_beside_two_syncs(world):
    bob, sessions = world.bob, [f"hooked-{n}" for n in range(4)]
    world.sync()
    endings = list(map(world.ending, sessions))

    def host(session, ending):
        event = {"hook_event_name": "UserPromptSubmit", "prompt": "a flaky widget"}
        stdin = json.dumps(event | {"session_id": session})
        hook = command(bob, "hook", "claude-code", stdin=stdin)
        return lambda: [hook(), command(bob, *ending)()][1]

    hosts = list(map(host, sessions, endings))
    children = [Child(work) for work in (command(bob, "sync"), *hosts, command(bob, "sync"))]
    children.append(Child(command(world.alice, "sync")))
    for code, output, _ in [child.result() for child in children]:
        assert code == 0, output
    assert not (bob.root / ".lessonnet/local/hooks.log").exists()
    world.recover(endings[0])
    assert bob.adoption(TRIED)
