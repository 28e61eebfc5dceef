"""Agents that run an earlier release, taken from this repository's history."""

import io
import json
import os
import subprocess
import sys
import tarfile

import pytest

from support.fleet import Agent
from support.schemas import CHECKOUT

RELEASE_0_1 = "94712a3"


def unpack_release(commit, folder):
    """Write a commit's source into a folder, or skip the test if this clone lacks the commit."""
    command = ["git", "-c", "safe.directory=*", "archive", commit, "src", "schema"]
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone does not have commit {commit}; run `git fetch --unshallow`")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    source = folder / "src"
    subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
    return source


class ReleasedAgent(Agent):
    """Runs each command in a process of its own, with `source` in place of today's package."""

    def __init__(self, machine, name, source):
        super().__init__(machine, name)
        self.source = source

    def python(self, *arguments):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | self.env | {"PYTHONPATH": str(self.source)},
            capture_output=True,
            text=True,
        )

    def run(self, *arguments, code=0):
        result = self.python("-m", "lessonnet", *arguments)
        assert code is None or result.returncode == code, result.stdout + result.stderr
        return result

    def json(self, command, *arguments, code=0):
        """Today's schema is not checked, since it may require keys that came later."""
        return json.loads(self.run(command, *arguments, "--json", code=code).stdout)
