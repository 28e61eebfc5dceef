"""Writing the input for `git fast-import`, which makes a commit without a work tree."""

from collections.abc import Mapping
from datetime import datetime

from lessonnet.git.repository import FileChange


def commit_script(
    *,
    ref: str,
    parent: str | None,
    author: str,
    committer: str,
    time: datetime,
    message: str,
    files: Mapping[str, str | FileChange | None],
) -> bytes:
    """Return a script that makes one commit at `ref` and prints its id.

    The author and the committer are each written as `NAME <EMAIL>`.
    """
    when = f"{int(time.timestamp())} +0000"
    commands = [
        f"reset {ref}\n",
        f"commit {ref}\n",
        "mark :1\n",
        f"author {author} {when}\n",
        f"committer {committer} {when}\n",
        _data_command(message),
    ]
    if parent:
        commands.append(f"from {parent}\n")
    for path, content in files.items():
        commands.append(_file_command(path, content))
    commands.append("\nget-mark :1\ndone\n")
    return "".join(commands).encode()


def _file_command(path: str, content: str | FileChange | None) -> str:
    """Return the command that gives a path new text, or a blob that git has, or deletes it."""
    quoted = _quote(path)
    if isinstance(content, str):
        return f"M 100644 inline {quoted}\n{_data_command(content)}"
    if content is None or content.deleted:
        return f"D {quoted}\n"
    return f"M {content.mode} {content.blob} {quoted}\n"


def _quote(path: str) -> str:
    """Quote a path with every byte in octal, so that none can be read as a command."""
    escaped = "".join(f"\\{byte:03o}" for byte in path.encode())
    return f'"{escaped}"'


def _data_command(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
