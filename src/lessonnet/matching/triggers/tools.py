"""`match.tools`, with gptme's meaning: the name of a tool that the agent has just used."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from lessonnet.matching.triggers.kind import Trigger, TriggerInput


class Tools:
    name = "tools"

    def compile(self, written: Sequence[str]) -> Iterator[Trigger]:
        for tool in {tool.strip().lower() for tool in written}:
            yield Trigger(key=tool, written=tool)

    def lookup_keys(self, given: TriggerInput) -> Iterable[str]:
        return given.tools

    def fires(self, trigger: Trigger, given: TriggerInput) -> bool:
        return trigger.key in given.tools

    def faults(
        self, written: str, always_loaded: Mapping[str, str], quote: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        return iter(())

    def hazard(self, written: Sequence[str]) -> str | None:
        return None
