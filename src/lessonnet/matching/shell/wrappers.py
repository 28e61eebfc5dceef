"""Programs that run another command, such as `sudo`, or a script, such as `bash -c`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lessonnet.matching.shell.command import SimpleCommand


class _Wrapper(NamedTuple):
    """How to find the command among a wrapper's arguments. Flags are separated by spaces."""

    value_flags: str = ""
    """Its flags that take a value."""
    operands: int = 0
    """How many plain words of its own come first, as the duration does for `timeout`."""
    script_flags: str = ""
    """Its flags whose value is a script."""
    idle_flags: str = ""
    """Its flags with which it runs nothing."""
    needs_double_dash: bool = False
    """Whether the command is all that follows `--`."""


class _Arguments(NamedTuple):
    flags: dict[str, str]
    rest: tuple[str, ...]


_UV_VALUE_FLAGS = (
    "-p -w --python --with --with-editable --with-requirements --from --project --directory "
    "--package --extra --group --only-group --no-group --env-file --index --index-url"
)
_NPX = _Wrapper("-p -w --package --workspace --prefix", script_flags="-c --call")
_CONDA = _Wrapper("-n -p --name --prefix --cwd")
_AFTER_DOUBLE_DASH = _Wrapper(needs_double_dash=True)
_WRAPPERS = {
    "aws-vault exec": _AFTER_DOUBLE_DASH,
    "builtin": _Wrapper(),
    "bundle exec": _Wrapper(),
    "bunx": _NPX,
    "busybox": _Wrapper(),
    "caffeinate": _Wrapper("-t -w"),
    "chronic": _Wrapper(),
    "command": _Wrapper(idle_flags="-v -V"),
    "conda run": _CONDA,
    "corepack": _Wrapper(),
    "coverage run": _Wrapper("--source --rcfile --include --omit --data-file"),
    "cross-env": _Wrapper(),
    "direnv exec": _Wrapper(operands=1),
    "doas": _Wrapper("-u"),
    "doppler run": _AFTER_DOUBLE_DASH,
    "dotenv": _AFTER_DOUBLE_DASH,
    "env": _Wrapper("-u -C --unset --chdir", script_flags="-S --split-string"),
    "exec": _Wrapper("-a"),
    "flock": _Wrapper("-w -E --timeout", operands=1, script_flags="-c --command"),
    "gtimeout": _Wrapper("-k -s --kill-after --signal", operands=1),
    "hatch run": _Wrapper(),
    "ionice": _Wrapper("-c -n"),
    "mamba run": _CONDA,
    "micromamba run": _CONDA,
    "mise exec": _AFTER_DOUBLE_DASH,
    "nice": _Wrapper("-n --adjustment"),
    "nohup": _Wrapper(),
    "npm exec": _NPX,
    "npx": _NPX,
    "op run": _AFTER_DOUBLE_DASH,
    "pdm run": _Wrapper(),
    "pipenv run": _Wrapper(),
    "pipx run": _Wrapper("--spec --python"),
    "pixi run": _Wrapper("-e --environment"),
    "pnpm dlx": _Wrapper("--package"),
    "pnpm exec": _Wrapper("-C -F --dir --filter"),
    "poetry run": _Wrapper("-C --directory"),
    "setsid": _Wrapper(),
    "stdbuf": _Wrapper("-i -o -e"),
    "strace": _Wrapper("-e -o -p -s"),
    "su": _Wrapper("-s --shell", operands=1, script_flags="-c --command"),
    "sudo": _Wrapper("-u -g -h -p -C -D -R -T -U --user --group --chdir", idle_flags="-l -e"),
    "taskset": _Wrapper(operands=1),
    "time": _Wrapper("-f -o --format --output"),
    "timeout": _Wrapper("-k -s --kill-after --signal", operands=1),
    "uv run": _Wrapper(_UV_VALUE_FLAGS),
    "uvx": _Wrapper(_UV_VALUE_FLAGS),
    "watch": _Wrapper("-n --interval"),
    "xargs": _Wrapper("-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file"),
    "xvfb-run": _Wrapper("-n -s --server-args"),
    "yarn dlx": _Wrapper("-p --package"),
    "yarn exec": _Wrapper(),
    # The grammar takes these for programs after `time`.
    "{": _Wrapper(),
    "do": _Wrapper(),
}
_FIRST_OF_TWO_WORDS = {
    name.split()[0]: wrapper for name, wrapper in _WRAPPERS.items() if " " in name
}
_PACKAGE_RUNNERS = {"npx", "bunx", "uvx", "pnpm", "yarn", "npm"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash"}
_SHELL = _Wrapper("-o -O --rcfile --init-file")
_PYTHON = _Wrapper("-W -X", script_flags="-m -c")
_GIT_RUNNERS = {("submodule", "foreach"), ("bisect", "run")}
_FIND_ACTIONS = {"-exec", "-execdir", "-ok", "-okdir"}


def wrapped(command: SimpleCommand) -> Iterator[tuple[str, ...] | str]:
    """Yield what a command runs in its turn: the words of a command, or the text of a script."""
    program, arguments = command.program, command.arguments
    if program in _SHELLS:
        yield from _run_by_shell(command)
    elif re.fullmatch(r"(python|pypy)[\d.]*|py", program):
        yield from _run_by_python(arguments)
    elif program == "find":
        yield from _run_by_find(arguments)
    elif program == "git":
        yield from _run_by_git(arguments)
    elif program == "eval":
        yield " ".join(arguments)
    elif program == "trap" and len(arguments) > 1:
        yield arguments[0]
    elif program in _WRAPPERS:
        yield from _run_by_wrapper(program, _WRAPPERS[program], arguments)
    elif program in _FIRST_OF_TWO_WORDS:
        rest = _split(_FIRST_OF_TWO_WORDS[program], arguments).rest
        if rest and (wrapper := _WRAPPERS.get(f"{program} {rest[0]}")):
            yield from _run_by_wrapper(program, wrapper, rest[1:])


def _run_by_wrapper(
    program: str, wrapper: _Wrapper, arguments: Sequence[str]
) -> Iterator[tuple[str, ...] | str]:
    if wrapper.needs_double_dash:
        arguments = arguments[arguments.index("--") :] if "--" in arguments else ()
    flags, rest = _split(wrapper, arguments)
    if wrapper.operands:
        later_flags, rest = _split(wrapper, rest[wrapper.operands :])
        flags |= later_flags
    if flags.keys() & {"--help", "--version", *wrapper.idle_flags.split()}:
        return
    if scripts := [flags[flag] for flag in wrapper.script_flags.split() if flag in flags]:
        yield scripts[0]
        return
    while rest and re.match(r"\w+=", rest[0]):
        rest = rest[1:]
    if not rest:
        return
    if program == "watch" and len(rest) == 1:
        yield rest[0]
    elif program in _PACKAGE_RUNNERS:
        yield (re.sub(r"(?<=.)@[^/]*$", "", rest[0]), *rest[1:])  # `vercel@latest` runs `vercel`
    else:
        yield rest


def _run_by_shell(command: SimpleCommand) -> Iterator[tuple[str, ...] | str]:
    flags, rest = _split(_SHELL, command.arguments)
    if "-n" in flags:
        return
    if "-c" in flags:
        yield from rest[:1]
    elif rest and "-s" not in flags:
        yield rest
    elif command.stdin:
        yield command.stdin


def _run_by_python(arguments: Sequence[str]) -> Iterator[tuple[str, ...]]:
    flags, rest = _split(_PYTHON, arguments)
    if "-m" in flags:
        yield (flags["-m"], *rest)
    elif rest and not flags.keys() & {"-c", "-"}:
        yield rest


def _run_by_git(arguments: Sequence[str]) -> Iterator[tuple[str, ...] | str]:
    rest = _split(_Wrapper("-C -c"), arguments).rest
    if rest[:2] in _GIT_RUNNERS and (words := _split(_Wrapper(), rest[2:]).rest):
        yield words[0] if len(words) == 1 else words


def _run_by_find(arguments: Sequence[str]) -> Iterator[tuple[str, ...]]:
    remaining = iter(arguments)
    for argument in remaining:
        if argument in _FIND_ACTIONS:
            words: list[str] = []
            for word in remaining:
                if word == ";" or (word == "+" and words[-1:] == ["{}"]):
                    break
                words.append(word)
            if words:
                yield tuple(words)


def _split(wrapper: _Wrapper, arguments: Sequence[str]) -> _Arguments:
    """Separate a wrapper's leading flags, each with its value, from the words that follow."""
    script_flags = wrapper.script_flags.split()
    takes_value = {*wrapper.value_flags.split(), *script_flags}
    flags: dict[str, str] = {}
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            break
        if not argument.startswith("-"):
            return _Arguments(flags, (argument, *remaining))
        for flag, attached in _flags_in(argument):
            flags[flag] = ""
            if flag in takes_value:
                flags[flag] = attached or next(remaining, "")
                break
        if flags.keys() & script_flags:
            break
    return _Arguments(flags, tuple(remaining))


def _flags_in(argument: str) -> Iterator[tuple[str, str]]:
    """Yield each flag in a word, with the text after it, which is its value if it takes one."""
    if argument.startswith("--") or argument == "-":
        flag, _, value = argument.partition("=")
        yield flag, value
    else:
        for position in range(1, len(argument)):
            yield f"-{argument[position]}", argument[position + 1 :]
