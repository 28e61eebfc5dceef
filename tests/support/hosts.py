"""Runs a real agent host with only loopback, an empty environment and a scripted model."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from fcntl import ioctl
from pathlib import Path

import lessonnet
from support import model
from support.fleet import write

_SET_FLAGS, _UP = 0x8914, 0x1
_PROGRAMS = "bash sh cat env false git grep head id ls mkdir mv node od rm tail touch tr uname"
"""All that a host finds on its PATH, besides what a test puts there."""


class Host:
    """A real host in an agent's workspace. `shell`, `write`, `edit` and `read` make tool calls."""

    def __init__(self, program, agent):
        self.program, self.agent = program, agent
        self.home = agent.root.parent / "host-home"
        self.bin = self.home / "bin"
        self.bin.mkdir(parents=True)
        for name in _PROGRAMS.split():
            if found := shutil.which(name):
                (self.bin / name).symlink_to(found)

    def shell_needing_approval(self, command):
        return self.shell(command)

    def run(self, prompt, calls, *, permitted=True):
        """The model makes each call in turn. Returns its requests, as JSON text.

        Unless `permitted`, the host must ask before it changes anything, and nobody says yes.
        """
        arguments, variables = self.launch(prompt, permitted)
        source = str(Path(lessonnet.__file__).parents[1])
        variables["TMPDIR"] = str(self.home)
        variables |= {"HOME": str(self.home), "PATH": str(self.bin), "PYTHONPATH": source}
        script = {
            "command": [str(self.program), *arguments],
            "environment": variables | self.agent.env,
            "prompt": prompt,
            "replies": [self.turn(number, call) for number, call in enumerate([*calls, None], 1)],
        }
        done = subprocess.run(
            [shutil.which("unshare"), "--map-root-user", "--net", sys.executable, "-m", __name__],
            input=json.dumps(script),
            cwd=self.agent.root,
            env={"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), source])},
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)


_URL = "<the model's URL>"
"""Stands in a command or an environment for the address, which is not known until it is served."""


class ClaudeCode(Host):
    name = "claude-code"
    turn = staticmethod(model.claude_turn)

    def launch(self, prompt, permitted):
        variables = {"ANTHROPIC_BASE_URL": _URL, "ANTHROPIC_API_KEY": "none"}
        variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        variables["CLAUDE_CODE_TMPDIR"] = str(self.home)
        allowed = ["--allowedTools", "Bash,Edit,Write"] if permitted else []
        return ["--print", prompt, "--permission-mode", "default", *allowed], variables

    def shell(self, command):
        return "Bash", {"command": command}

    def write(self, path, content):
        return "Write", {"file_path": str(self.agent.root / path), "content": content}

    def edit(self, path, old, new):
        file = str(self.agent.root / path)
        return "Edit", {"file_path": file, "old_string": old, "new_string": new}

    def read(self, path):
        return "Read", {"file_path": str(self.agent.root / path)}


class Codex(Host):
    """Codex with its default model, which calls every tool from JavaScript."""

    name = "codex"
    turn = staticmethod(model.codex_turn)

    def launch(self, prompt, permitted):
        (self.home / ".codex").mkdir(exist_ok=True)
        (self.home / ".codex/config.toml").write_text(
            f'model_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
            f'[projects.{json.dumps(str(self.agent.root))}]\ntrust_level = "trusted"\n'
        )
        options = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
        options += ["--config", f'model_providers.mock.base_url="{_URL}/v1"']
        options += ["--sandbox", "danger-full-access" if permitted else "read-only"]
        return ["exec", *options, prompt], {}

    def call(self, tool, given):
        return "exec", f"text(await tools.{tool}({json.dumps(given)}))"

    def shell(self, command, **options):
        return self.call("exec_command", {"cmd": command, "login": False, **options})

    def shell_needing_approval(self, command):
        return self.shell(command, sandbox_permissions="require_escalated", justification="May I?")

    def write(self, path, content):
        return self._patch(f"Add File: {path}\n+{content}")

    def edit(self, path, old, new):
        return self._patch(f"Update File: {path}\n@@\n-{old}\n+{new}")

    def read(self, path):
        return self.shell(f"cat {path}")

    def _patch(self, change):
        return self.call("apply_patch", f"*** Begin Patch\n*** {change}\n*** End Patch")


_PERSON_WHO_SAYS_NO = """
from gptme.hooks import ConfirmationResult, HookType, register_hook

def register():
    register_hook("person", HookType.TOOL_CONFIRM, lambda *_: ConfirmationResult.skip("No."), 1)
"""
"""gptme asks only at a terminal, so this plugin stands where it would ask."""


class Gptme(Host):
    name = "gptme"
    turn = staticmethod(model.gptme_turn)
    tool_format = "markdown"

    def launch(self, prompt, permitted):
        arguments = ["--no-stream", "--model", "local/m", "--tool-format", self.tool_format]
        arguments += ["--tools", "shell,save,append,patch,patch_many,read,lessons"]
        arguments += ["--non-interactive", "--workspace", ".", prompt]
        if not permitted:
            plugins = self.home / "plugins"
            write(plugins / "person/__init__.py", "")
            write(plugins / "person/hooks/confirm.py", _PERSON_WHO_SAYS_NO)
            config = f"[plugins]\npaths = [{json.dumps(str(plugins))}]\n"
            write(self.agent.root / "gptme.toml", config)
        return arguments, {"OPENAI_BASE_URL": f"{_URL}/v1"}

    def shell(self, command):
        return "shell", command

    def write(self, path, content, tool="save"):
        return f"{tool} {path}", content

    def edit(self, path, old, new, tool="patch"):
        return f"{tool} {path}", _gptme_patch(old, new)

    def read(self, path):
        return f"read {path}", ""


class GptmeWithToolCalls(Gptme):
    turn = staticmethod(model.gptme_tools_turn)
    tool_format = "tool"

    def shell(self, command):
        return "shell", {"command": command}

    def write(self, path, content, tool="save"):
        return tool, {"path": path, "content": content}

    def edit(self, path, old, new):
        return "patch", {"path": path, "patch": _gptme_patch(old, new)}

    def read(self, path):
        return "read", {"path": path}


def _gptme_patch(old, new):
    return f"<<<<<<< ORIGINAL\n{old}\n=======\n{new}\n>>>>>>> UPDATED"


def _run_inside_namespace(command, environment, prompt, replies):
    with socket.socket() as control:
        ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    requests = []

    def reply(path, request):
        text = json.dumps(request)
        has_tools = request.get("tools") or any(
            sign in text for sign in ("Available Tools", "Tools Overview", "exec_command")
        )
        if prompt not in text or not has_tools:  # a side job, such as naming the session
            return replies[-1]
        requests.append(text)
        return replies[min(len(requests), len(replies)) - 1]

    with model.serving(reply) as url:
        subprocess.run(
            [word.replace(_URL, url) for word in command],
            env={name: value.replace(_URL, url) for name, value in environment.items()},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            check=True,
            timeout=150,
        )
    print(json.dumps(requests[: len(replies)]))  # gptme urges a model that has ended to go on


if __name__ == "__main__":
    _run_inside_namespace(**json.load(sys.stdin))
