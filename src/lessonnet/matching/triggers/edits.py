"""`match.edits`: text that an edit is about to add to a file, letter for letter."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from lessonnet.matching.triggers.kind import Trigger, TriggerInput, text_key, text_keys

_EVERYDAY_CODE = '''
import os
import sys
from pathlib import Path
class Error(Exception):
    def __init__(self, name, data, *args, **kwargs):
        """Create the object, and check that this is the type to use for a new file."""
        self.value = []
    def test_value(self):
        if not result and value is None:
            return True
        elif len(items) == 0 or key in values:
            raise ValueError("error")
        else:
            assert x != 1, False
        for item in items:
            while True:
                try:
                    with open(path) as f:
                        pass
                except Error as e:
                    continue
if __name__ == "__main__":
const result = await function (error) => { return null; };
export async let type string int this.
func main() { err := nil }
pub fn use public private static void default
'''
"""A trigger that occurs in this is in all kinds of edits, and names no mistake."""
_SHORTEST_USEFUL = 3


class Edits:
    name = "edits"

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        for text in set(written):
            yield Trigger(text_key(text), text, written=text)

    def lookup_keys(self, given: TriggerInput) -> Iterable[str]:
        return text_keys(_with_plain_line_ends(given.edit.added)) if given.edit else ()

    def fires(self, trigger: Trigger, given: TriggerInput) -> bool:
        """An edit that only keeps or moves the text does not add it."""
        edit = given.edit
        if edit is None:
            return False
        added, removed = _with_plain_line_ends(edit.added), _with_plain_line_ends(edit.removed)
        return added.count(trigger.literal) > removed.count(trigger.literal)

    def faults(
        self, written: str, always_loaded: Mapping[str, str], quote: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        if _is_broad(written):
            yield "broad-trigger", f"the edit {quote(written)} is in all kinds of code"

    def hazard(self, written: Sequence[str]) -> str | None:
        if any(map(_is_broad, written)):
            return "has an edit so broad that it would stop everyday work"
        return None


@lru_cache(maxsize=2)  # every trigger asks for the same added and removed text
def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n")


def _is_broad(text: str) -> bool:
    is_too_short = text.isascii() and len(text.strip()) < _SHORTEST_USEFUL
    return is_too_short or text in _EVERYDAY_CODE
