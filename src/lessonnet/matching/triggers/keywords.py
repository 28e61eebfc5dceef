r"""`match.keywords`, with gptme's meaning: substrings in any case, in which `*` is `\w*`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from lessonnet.matching.triggers.kind import Trigger, TriggerInput, text_key

MAX_WILDCARDS = 2


class Keywords:
    name = "keywords"

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        keywords = {keyword.strip().lower() for keyword in written}
        keywords.discard("*")
        for keyword in keywords:
            pieces = re.split(r"\*+", keyword)
            literal = max(pieces, key=len)
            if literal == keyword.strip("*"):
                yield Trigger(text_key(literal), literal, written=keyword)
            else:
                regex = r"\w*".join(re.escape(piece) for piece in pieces if piece)
                yield Trigger(text_key(literal), literal, regex, keyword)

    def lookup_keys(self, given: TriggerInput) -> Iterable[str]:
        return given.text_keys

    def fires(self, trigger: Trigger, given: TriggerInput) -> bool:
        return given.has_text(trigger)

    def faults(
        self, written: str, always_loaded: Mapping[str, str], quote: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        cause = _why_it_always_fires(written.lower().strip().strip("*"), always_loaded)
        if cause:
            yield "always-fires", f"the keyword {quote(written)} {cause}, so it will always fire"

    def hazard(self, written: Sequence[str]) -> str | None:
        if any(keyword.count("*") > MAX_WILDCARDS for keyword in written):
            return f"has a keyword with over {MAX_WILDCARDS} wildcards, which is slow to match"
        return None


def _why_it_always_fires(keyword: str, always_loaded: Mapping[str, str]) -> str | None:
    from lessonnet.matching.words import is_common

    if is_common(keyword):
        return "is one common word"
    for file_name, text in always_loaded.items():
        if keyword in text:
            return f"occurs in {file_name}"
    return None
