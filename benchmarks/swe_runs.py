"""The commands of real runs of mini-swe-agent, each with its exit code and output."""

import json
import re
import tarfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

_COMMAND = re.compile(r"```bash\n(.*?)\n```", re.DOTALL)
_EXIT_CODE = re.compile(r"<returncode>(-?\d+)</returncode>")
_OUTPUT = re.compile(r"<(output|output_head|output_tail)>\n(.*?)</\1>", re.DOTALL)


class Step(NamedTuple):
    run: str
    command: str
    exit_code: int
    output: str


def read_steps(archive: Path) -> Iterator[Step]:
    with tarfile.open(archive) as runs:
        for member in runs:
            if member.name.endswith(".traj.json") and (file := runs.extractfile(member)):
                texts = [_text_of(message) for message in json.load(file)["messages"]]
                yield from _steps_in(Path(member.name).name, texts)


def _steps_in(run: str, texts: list[str]) -> Iterator[Step]:
    for request, reply in pairwise(texts):
        command = _COMMAND.search(request)
        exit_code = _EXIT_CODE.match(reply)
        if command and exit_code:
            output = "".join(text for _tag, text in _OUTPUT.findall(reply))
            yield Step(run, command[1], int(exit_code[1]), output)


def _text_of(message: dict[str, Any]) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
