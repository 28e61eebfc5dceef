import os

import pytest

from support.fleet import git, write
from support.world import COMMANDS, World

KILLS = int(os.environ.get("LESSONNET_KILLS", 15))
KILLS_IN_A_WORLD = 25


@pytest.mark.parametrize("earlier", range(0, KILLS, KILLS_IN_A_WORLD))
def test_a_killed_command_is_made_good_by_the_next(tmp_path, hub, random, earlier):
    world = World(tmp_path, hub, random)
    world.purge()
    names = [COMMANDS[n % len(COMMANDS)] for n in range(min(KILLS_IN_A_WORLD, KILLS - earlier))]
    for name in random.sample(names, len(names)):
        world.kill(name)


def test_a_killed_syncs_fetch_may_end_in_the_middle_of_the_next(alice, bob, tmp_path):
    """Git outlives the kill. The remote's hook stands in for it, and moves the mirror's tip."""
    alice.publish("tools/x.md")
    alice.publish("tools/y.md")
    bob.sync()
    alice.publish("tools/z.md")
    [mirror] = bob.cache.glob("lessonnet/*/mirror.git")
    move = f"git --git-dir={mirror} update-ref refs/lessonnet/tip refs/lessonnet/tip~"
    hook = write(tmp_path / "hook", f'test -e "$0.ran" || {move}; touch "$0.ran"; exec "$@"')
    git("config", "--global", "uploadpack.packObjectsHook", f"sh {hook}", cwd=tmp_path)
    assert bob.sync()["network_lessons"] == 3
    assert hook.with_suffix(".ran").exists()
