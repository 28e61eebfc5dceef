import subprocess
import sys

from support.schemas import CHECKOUT


def test_the_demo_tells_its_story_and_leaves_nothing_behind(tmp_path):
    done = subprocess.run(
        [sys.executable, CHECKOUT / "scripts/demo.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    team = done.stdout[: done.stdout.index("ada$")]
    for name in ("bob", "cy"):
        assert "Use pnpm here." in team.split(f"{name}'s agent$ npm install\n")[1].split("\n\n")[0]
    assert not list((tmp_path / "home").iterdir())
    seventh = done.stdout[done.stdout.index("bot-7$") :]
    events = ("5 is not above 5", "Adopted 1", "outdated", "Updated 1", "Disabled ada/", "is whole")
    assert sorted(events, key=seventh.index) == list(events)
    assert not list(tmp_path.rglob("*.sqlite"))
