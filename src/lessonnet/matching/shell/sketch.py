"""The cheap test: what can be told of a script without parsing it.

A *clue* is something that the text of every script must show if a trigger is to match it:

- `push` is a token, which is a whole run of letters, digits and underscores;
- `*pus` is a part of a token;
- `-f` is a letter in a word that starts with one dash;
- `-f|force` is either of two clues.

The hook imports this module before every tool call, so it must stay light.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

_QUOTING = str.maketrans("", "", "'\"\\$")


def without_quoting(text: str) -> str:
    """Drop every character that the shell might drop, so that `"n"p\\m` reads as `npm`."""
    return text.translate(_QUOTING)


class Sketch:
    def __init__(self, script: str) -> None:
        text = without_quoting(script)
        if "\\" in script:
            # A backslash may also join two lines, or stand for white space as in `$'a\nb'`.
            joined = re.sub(r"\\\r?\n", "", script)
            spaced = re.sub(r"\\[nt]", " ", joined)
            text = without_quoting(f"{script}\n{joined}\n{spaced}")
        self._text = text
        self.tokens: set[str] = set(re.findall(r"\w+", text))
        self._short_flags = re.findall(r"(?<![\w-])-\w+", text) if "-" in text else []
        # A program's name may touch the flag that runs it, as in `python -mpytest`.
        for flags in self._short_flags:
            self.tokens.update(flags.partition(letter)[2] for letter in "mcS" if letter in flags)

    def shows(self, clues: Iterable[str]) -> bool:
        return all(any(map(self._shows_one, clue.split("|"))) for clue in clues)

    def _shows_one(self, clue: str) -> bool:
        if clue.startswith("*"):
            return clue[1:] in self._text
        if clue.startswith("-"):
            return any(clue[1:] in flags for flags in self._short_flags)
        return clue in self.tokens


@lru_cache(maxsize=1)
def sketch_of(script: str) -> Sketch:
    return Sketch(script)
