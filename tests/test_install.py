"""The package as users get it: from a wheel, from git, and through the scripts."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from support.fleet import git, write
from support.lessons import lesson
from support.schemas import CHECKOUT

INSTALLER_ENVIRONMENT = dict(os.environ)  # with the user's own pip settings
SCRIPTS = CHECKOUT / "scripts/lessons"


def run(*command, cwd=None, env=None, code=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def new_python(folder):
    venv.create(folder, symlinks=True)
    return folder / "bin/python"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_package_shares_a_lesson_and_has_its_schemas(tmp_path, hub, way):
    source = tmp_path / "source"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    if way == "wheel":
        run(sys.executable, "-m", "build", source, env=INSTALLER_ENVIRONMENT)
        [package] = source.glob("dist/*.whl")
    else:
        for step in (["init"], ["add", "."], ["commit", "-m", "m"]):
            git(*step, cwd=source)
        package = f"git+{source.as_uri()}"
    python = new_python(tmp_path / "env")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        package,
        env=INSTALLER_ENVIRONMENT,
    )
    shutil.rmtree(source)

    def lessonnet(agent, *arguments):
        flags = ("--agent", agent, "--network", hub.path, "--json")
        done = run(python.with_name("lessonnet"), *arguments, *flags, cwd=tmp_path / agent)
        return json.loads(done.stdout)

    gone = write(tmp_path / "alice/lessons/tools/gone.md", lesson("gone"))
    write(tmp_path / "alice/lessons/tools/x.md", lesson())
    lessonnet("alice", "sync")
    gone.unlink()
    result = lessonnet("alice", "sync")  # reading the tombstone back takes its schema
    assert (result["retired"], result["problems"]) == (["alice/tools/gone"], [])
    (tmp_path / "bob").mkdir()
    assert lessonnet("bob", "adopt", "--all")["adopted"] == ["alice/tools/x"]
    bundled = (tmp_path / "env").glob("lib/*/site-packages/lessonnet/schema/*")
    assert {file.name for file in bundled} == {file.name for file in CHECKOUT.glob("schema/*")}


def test_the_scripts_take_what_gptme_lessons_users_type(tmp_path):
    write(tmp_path / "lessons/tools/x.md", lesson())
    (tmp_path / "other").mkdir()

    def script(line):
        name, *arguments = line.split()
        assert os.access(SCRIPTS / name, os.X_OK)
        return run(sys.executable, SCRIPTS / name, *arguments).stdout

    assert "0 lessons" in script("sync.py --init")
    assert "alice/tools/x" in script("sync.py --agent alice --lessons lessons/")
    assert "1 lesson" in script("sync.py --init --force")
    assert "alice/tools/x" in script("sync.py --list")
    assert script("sync.py --list --agent alice") == ""
    assert "carol/tools/x" in script("export.py --agent carol -o out")
    assert "Adopted 1" in script("import.py -s out --adopt --lessons-dir other")
    assert (tmp_path / "other/adopted/carol/tools/x.md").is_file()


def test_a_python_without_the_package_uses_the_checkouts_or_says_how_to_get_it(tmp_path):
    script = shutil.copytree(SCRIPTS, tmp_path / "checkout/scripts/lessons") / "sync.py"
    bare = new_python(tmp_path / "bare")
    [line] = run(bare, script, "--init", code=1).stderr.splitlines()
    assert "setup" in line
    (tmp_path / "checkout/.venv").symlink_to(sys.prefix)
    assert "0 lessons" in run(bare, script, "--init").stdout
