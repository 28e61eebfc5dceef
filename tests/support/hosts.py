"""Runs a real agent host with only loopback, an empty environment and a scripted model."""

import json
import os
import socket
import struct
import subprocess
import sys
from fcntl import ioctl
from pathlib import Path

from support import model

_SET_FLAGS, _UP = 0x8914, 0x1


def run_host(host, program, agent, prompt, commands):
    """The model runs each of `commands` in turn. Gives its requests, as JSON text."""
    home = agent.root.parent / "host-home"
    (home / ".codex").mkdir(parents=True, exist_ok=True)
    environment = {
        "HOME": str(home),
        "PATH": os.defpath,
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    script = json.dumps([host, str(program), prompt, commands])
    done = subprocess.run(
        ["unshare", "--map-root-user", "--net", sys.executable, "-m", __name__, script],
        cwd=agent.root,
        env=environment | agent.env,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def _launch(host, url, prompt):
    if host == "gptme":
        arguments = [
            "--non-interactive",
            "--no-stream",
            "--model",
            "local/m",
            "--tools",
            "shell,lessons",
        ]
        return [*arguments, "--workspace", ".", prompt], {"OPENAI_BASE_URL": f"{url}/v1"}
    if host == "claude-code":
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
        variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        return ["--print", prompt, "--allowedTools", "Bash"], variables
    Path(os.environ["HOME"], ".codex/config.toml").write_text(
        f'model = "m"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
        f'base_url = "{url}/v1"\n'
        f'[projects.{json.dumps(str(Path.cwd()))}]\ntrust_level = "trusted"\n'
    )
    options = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
    return ["exec", *options, "--sandbox", "danger-full-access", prompt], {}


def _inside(host, program, prompt, commands):
    with socket.socket() as control:
        ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    turn = {"gptme": model.gptme_turn, "claude-code": model.claude_turn, "codex": model.codex_turn}[
        host
    ]
    requests = []

    def reply(path, request):
        text = json.dumps(request)
        is_side_job = prompt not in text or not (
            request.get("tools") or "Available Tools" in text or "Tools Overview" in text
        )
        if is_side_job:
            return turn(0, None)
        requests.append(text)
        return turn(len(requests), [*commands, None][min(len(requests) - 1, len(commands))])

    with model.serving(reply) as url:
        arguments, variables = _launch(host, url, prompt)
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
        subprocess.run(
            [program, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            check=True,
            timeout=150,
        )
    print(json.dumps(requests))


if __name__ == "__main__":
    _inside(*json.loads(sys.argv[1]))
