"""`match.commands`: a shell command that is about to run.

The hook imports this module before every tool call, and the parser takes longer to load than all
the rest of the hook. So a trigger is indexed with its clues, which `shell.sketch` looks for in the
bare text, and the parser is imported only once they are all there.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from lessonnet.matching.shell.sketch import sketch_of
from lessonnet.matching.triggers.kind import Trigger, TriggerInput

_KEY_OF_ANY_COMMAND = "*"


class Commands:
    name = "commands"

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        from lessonnet.matching.shell.pattern import parse_pattern

        for trigger in dict.fromkeys(written):
            if pattern := parse_pattern(trigger):
                clues = pattern.clues()
                yield Trigger(_key_among(clues), " ".join(clues), written=trigger)

    def lookup_keys(self, given: TriggerInput) -> Iterable[str]:
        if not given.command:
            return ()
        return {_KEY_OF_ANY_COMMAND, *sketch_of(given.command).tokens}

    def fires(self, trigger: Trigger, given: TriggerInput) -> bool:
        if not given.command or not sketch_of(given.command).shows(trigger.literal.split()):
            return False

        from lessonnet.matching.shell.pattern import parse_pattern
        from lessonnet.matching.shell.script import commands_run

        pattern = parse_pattern(trigger.written)
        return pattern is not None and any(map(pattern.matches, commands_run(given.command)))

    def faults(
        self, written: str, always_loaded: Mapping[str, str], quote: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        from lessonnet.matching.shell.everyday import everyday_match
        from lessonnet.matching.shell.pattern import MAX_CHARACTERS, parse_pattern

        trigger = f"the trigger {quote(written)}"
        pattern = parse_pattern(written)
        if len(written) > MAX_CHARACTERS:
            yield "bad-command", f"{trigger} is over {MAX_CHARACTERS} characters, so it never fires"
        elif pattern is None:
            yield "bad-command", f"{trigger} is not one simple command, so it never fires"
        elif example := everyday_match(pattern):
            yield "broad-trigger", f"{trigger} matches everyday commands, such as `{example}`"

    def hazard(self, written: Sequence[str]) -> str | None:
        from lessonnet.matching.shell.everyday import everyday_match
        from lessonnet.matching.shell.pattern import parse_pattern

        for pattern in map(parse_pattern, written):
            if pattern and (example := everyday_match(pattern)):
                return f"has a trigger so broad that it would stop everyday work, like `{example}`"
        return None


def _key_among(clues: Sequence[str]) -> str:
    """Return the token that the fewest commands and other triggers are likely to share.

    That is an uncommon one, better still with a digit, and else the last, since triggers share
    their program more often than their arguments.
    """
    from lessonnet.matching.shell.everyday import COMMON_TOKENS

    def rarity(token: str) -> tuple[bool, bool, bool]:
        return token not in COMMON_TOKENS, len(token) > 1, any(map(str.isdigit, token))

    tokens = [clue for clue in reversed(clues) if clue[0] not in "*-" and "|" not in clue]
    return max(tokens, key=rarity, default=_KEY_OF_ANY_COMMAND)
