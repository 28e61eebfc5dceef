import os

import pytest

from support.child import kill, run
from support.world import COMMANDS

KILLS = int(os.environ.get("LESSONNET_KILLS", 20))
KILLS_IN_A_WORLD = 20


@pytest.mark.parametrize("earlier", range(0, KILLS, KILLS_IN_A_WORLD))
def test_a_killed_command_is_made_good_by_the_next(world, random, earlier):
    world.purge()
    names = [COMMANDS[n % len(COMMANDS)] for n in range(min(KILLS_IN_A_WORLD, KILLS - earlier))]
    random.shuffle(names)
    steps = {"sync": 45, "adopt": 25, "update": 25, "outcome": 10, "loop": 55}
    for name in names:
        code = 0
        while code is not None:  # a command that outruns its kill is no kill
            arguments = getattr(world, name)()
            point = random.randint(1, steps[name]), random.choice([0, random.uniform(0, 0.004)])
            with_programs = random.random() < 0.5
            code, output, taken = run(world.bob, *arguments, fault=kill(*point, with_programs))
            print(name, point, with_programs, "killed" if code is None else f"ended at {taken}")
            assert not code, output
            steps[name] = taken or steps[name]
            world.recover(arguments)
