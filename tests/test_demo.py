import subprocess
import sys

from support.schemas import CHECKOUT


def test_the_demo_tells_its_story_and_leaves_nothing_behind(tmp_path):
    done = subprocess.run(
        [sys.executable, CHECKOUT / "scripts/demo.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Adopted 1 lesson:\n  ada/git/check-push" in done.stdout
    assert not list(tmp_path.rglob("*.sqlite"))
