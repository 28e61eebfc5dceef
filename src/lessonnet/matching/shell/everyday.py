"""Commands that agents run all day in any project. A trigger that matches one is too broad."""

from lessonnet.matching.shell.command import SimpleCommand
from lessonnet.matching.shell.pattern import CommandPattern

# Their operands are made up, so that only a wildcard matches them.
_COMMANDS = (
    "ls -la some/folder",
    "cd some/folder",
    "pwd",
    "cat some/file",
    "head -n 17 some/file",
    "tail -n 17 some/file",
    "nl -ba some/file",
    "wc -l some/file",
    "sed -n 3,17p some/file",
    "grep -rn some_text some/folder",
    "rg -n some_text some/folder",
    "find . -type f -name some_file",
    "echo some_text",
    "mkdir -p some/folder",
    "cp some/file some/folder",
    "mv some/file some/folder",
    "rm some/file",
    "git status --short",
    "git diff some/file",
    "git log --oneline",
    "git show some_commit",
    "bash some/file",
    "sh some/file",
    "python some/file",
    "python3 some/file",
    "node some/file",
)
_PARSED = [SimpleCommand(tuple(command.split())) for command in _COMMANDS]

COMMON_TOKENS = {word for command in _COMMANDS for word in command.split()} | {
    *("npm", "pnpm", "yarn", "pip", "uv", "cargo", "go", "make", "docker", "kubectl", "gh"),
    *("pytest", "run", "test", "build", "install", "add", "commit", "push", "src", "py"),
}
"""Tokens that are in so many commands that they make poor keys for an index."""


def everyday_match(pattern: CommandPattern) -> str | None:
    """Return an everyday command that a pattern matches, if there is one."""
    for command in _PARSED:
        if pattern.matches(command):
            return " ".join(command.words)
    return None
