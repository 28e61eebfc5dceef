import os
import signal
import time
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from lessonnet.files import locked, write_atomically
from support.child import Child, Steps, kill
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


def test_a_file_is_whole_whichever_step_of_its_writing_is_the_last(tmp_path):
    def work(step):
        kill(step, None, False)(Steps())
        write_atomically(file, "new")
        return True

    file = write(tmp_path / "file", "old")
    for step in count(1):
        finished = Child(partial(work, step)).result()
        assert file.read_text() in ("old", "new")
        if finished:
            break
        write(file, "old")
    assert (step > 1, file.read_text()) == (True, "new")


def interrupt(process, ready):
    while not ready():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=20)[1]


def test_ctrl_c_in_a_push_leaves_no_lock_in_a_local_network(alice, bob, hub):
    alice.write("tools/x.md")
    with hub.hook("reference-transaction", 'test "$1" != prepared || { touch locked; sleep 30; }'):
        interrupt(alice.start("sync"), (hub.path / "locked").exists)
    assert not list(hub.path.rglob("*.lock"))
    assert bob.publish("tools/y.md")["published"]


def test_ctrl_c_is_heard_while_waiting_for_another_command(alice):
    with locked(lock := alice.root / ".lessonnet/local/lock"):
        process = alice.start("sync")
        opened = Path(f"/proc/{process.pid}/fd")
        interrupt(
            process, lambda: any(it.exists() and it.resolve() == lock for it in opened.iterdir())
        )
    assert process.returncode
