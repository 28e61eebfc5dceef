"""What `echo`, `printf`, `cat` and `tee` print, where the script itself spells that out."""

import re
from collections.abc import Sequence

from lessonnet.matching.shell.command import SimpleCommand
from lessonnet.matching.shell.quoting import with_escapes_applied

_MAX_PRINTED_CHARACTERS = 1_000_000


def printed_text(command: SimpleCommand) -> str | None:
    """Return what a command prints, or None if one would have to run it to know."""
    match command.program:
        case "echo":
            return _echo(command.arguments)
        case "printf":
            return _printf(command.arguments)
        case "cat" if command.arguments in ((), ("-",)):
            return command.stdin
        case "tee":
            return command.stdin
    return None


def _echo(arguments: Sequence[str]) -> str:
    words = list(arguments)
    flags = ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    text = " ".join(words)
    if "e" in flags:
        text = with_escapes_applied(text)
    return text if "n" in flags else f"{text}\n"


def _printf(arguments: Sequence[str]) -> str | None:
    if arguments and arguments[0] == "--":
        arguments = arguments[1:]
    if not arguments or arguments[0] == "-v":
        return None
    template, *values = arguments
    template = with_escapes_applied(template)
    conversions = [conversion for conversion in re.findall("%(.?)", template) if conversion != "%"]
    if set(conversions) - {"s"} or len(template) * len(values) > _MAX_PRINTED_CHARACTERS:
        return None
    if not conversions:
        return template % ()

    # The template is used again and again until the values run out.
    size = len(conversions)
    rounds = range(0, max(len(values), 1), size)
    values += [""] * size
    return "".join(template % tuple(values[start : start + size]) for start in rounds)
