import os

import pytest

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
