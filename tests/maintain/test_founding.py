"""A new network, its workflows, and the way of a pull request through them."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from support.fleet import Agent, git, write
from support.lessons import lesson, published, token
from support.networks import roster
from support.programs import program
from support.schemas import CHECKOUT

INSTALLER_ENVIRONMENT = dict(os.environ)
WORKFLOWS = (".github/workflows/lessons.yml", ".github/workflows/site.yml")


@pytest.fixture
def founded(maintainer):
    url = "https://forge.invalid/o/lessonnet"
    maintainer.json("network", "init", ".", "--maintainer", "@owner", "--install-from", url)
    maintainer.git("push", "origin", "HEAD:main")
    return maintainer


def steps(checkout, workflow, event):
    job = next(iter(yaml.safe_load((checkout / workflow).read_text())["jobs"].values()))
    return {
        step["name"]: step["run"]
        for step in job["steps"]
        if "run" in step and event in step.get("if", event)
    }


def run_steps(checkout, scripts, **variables):
    """The step that installs has a test of its own."""
    scripts = [script for name, script in scripts.items() if name != "Install lessonnet"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | {k: str(v) for k, v in variables.items()}
    command = ["bash", "-ec", "\n".join(scripts)]
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


def test_one_command_makes_a_network_that_agents_can_use(tmp_path, join):
    founder = Agent(tmp_path / "founder", "founder")
    result = founder.json("network", "init", "net", "--name", 'Our "team"')
    folder = founder.root / "net"
    assert len(result["warnings"]) == 2
    assert tomllib.loads((folder / "network.toml").read_text())["name"] == 'Our "team"'
    assert join("alice", network=folder).publish("tools/x.md")["published"] == ["alice/tools/x"]
    assert founder.json("validate", "net") == []
    assert founder.json("network", "init", "net")["written"] == []
    assert git("status", "--porcelain", cwd=folder) == ""


def test_the_workflows_are_this_repositorys_and_pass_actionlint(founded):
    for workflow in WORKFLOWS:
        text = (founded.root / workflow).read_text()
        assert text == (CHECKOUT / workflow).read_text()
        assert yaml.safe_load(text)["permissions"] == {"contents": "read"}
        assert not any("${{" in script for script in steps(founded.root, workflow, "").values())
    subprocess.run([program("actionlint")], cwd=founded.root, check=True)
    subprocess.run([program("actionlint"), *CHECKOUT.glob(".github/workflows/*")], check=True)


def test_the_workflow_installs_from_where_the_maintainer_says(founded, tmp_path):
    script = steps(founded.root, WORKFLOWS[0], "push")["Install lessonnet"]
    recorder = f'python() {{ [ "$3" = pip ] && echo "${{@: -1}}" || {sys.executable} "$@"; }}\n'
    done = run_steps(founded.root, {"": recorder + script})
    assert done.stdout == "git+https://forge.invalid/o/lessonnet\n"
    founded.put({"network.toml": ""})
    assert "set install_from" in run_steps(founded.root, {"": recorder + script}).stderr


def test_a_signed_lesson_goes_from_a_fork_to_an_adopter(founded, join, hub, key, tmp_path):
    alice_key = key("alice")
    charter = roster(
        "require_signatures = true", alice={"accounts": ["a-ops"], "keys": [alice_key]}
    )
    founded.commit({"network.toml": charter})
    founded.git("push", "origin", "HEAD:main")
    git("clone", "--bare", hub.path, fork := tmp_path / "fork.git", cwd=tmp_path)
    alice = join("alice").set(publish="branch", fork=fork, signing_key=alice_key.path)
    alice.write("git/push.md", lesson(rule="Check the result of a push."))
    [request] = alice.sync()["pull_requests"]

    def check(account):
        founded.git("fetch", fork, request["branch"])
        founded.git("switch", "--detach", "FETCH_HEAD")
        return run_steps(
            founded.root,
            steps(founded.root, WORKFLOWS[0], "pull_request"),
            BASE="origin/main",
            HEAD=founded.git("rev-parse", "HEAD").strip(),
            ACCOUNT=account,
            GITHUB_STEP_SUMMARY=tmp_path / account,
        )

    assert "title=account" in check("stranger").stdout
    assert check("a-ops").returncode == 0
    assert "`alice/git/push`: Check the result of a push." in (tmp_path / "a-ops").read_text()
    founded.git("merge", "--squash", "FETCH_HEAD")
    founded.commit()
    founded.git("push", "origin", "HEAD:main")
    for workflow in WORKFLOWS:
        scripts = steps(founded.root, workflow, "push")
        assert run_steps(founded.root, scripts, RUNNER_TEMP=tmp_path).returncode == 0
    assert (tmp_path / "site/index.html").is_file()

    bob = join("bob")
    assert bob.sync("--pull-only")["problems"] == []
    assert bob.json("adopt", "alice/git/push")["adopted"] == ["alice/git/push"]
    assert alice.sync()["pull_requests"] == []


def test_the_pre_commit_hook_stops_a_secret(maintainer, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    shutil.copy(CHECKOUT / ".pre-commit-hooks.yaml", source)
    for step in (["init"], ["add", "."], ["commit", "-m", "m"]):
        git(*step, cwd=source)
    ref = "alice/tools/x"
    write(maintainer.root / f"agents/{ref}.md", published(ref, lesson(rule=token())))
    maintainer.git("add", ".")
    done = subprocess.run(
        [sys.executable, "-m", "pre_commit", "try-repo", source],
        cwd=maintainer.root,
        env=INSTALLER_ENVIRONMENT | {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "[secret]" in done.stdout) == (1, True), done.stdout


def test_init_fits_an_existing_network_and_commits_no_credential(maintainer):
    maintainer.git("switch", "--create", "trunk")
    maintainer.commit({"bob/tools/x.md": published("bob/tools/x")})
    init = ("network", "init", ".", "--install-from")
    maintainer.json(*init, "https://me:password@forge.invalid/l.git", code=2)
    maintainer.json(*init, "git@forge.invalid:o/l.git")
    assert "git+ssh://git@forge.invalid/o/l.git" in (maintainer.root / "network.toml").read_text()
    triggers = yaml.safe_load((maintainer.root / WORKFLOWS[0]).read_text())[True]
    assert triggers["push"] == {"branches": ["trunk"], "paths": ["*/**", "network.toml*"]}
