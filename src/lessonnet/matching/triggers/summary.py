"""When a lesson fires and what it then does, as `show`, `review` and the site tell a person."""

from dataclasses import dataclass, field

from lessonnet.matching.triggers.registry import STOPPING_KINDS, written_triggers
from lessonnet.protocol.lesson import Lesson

_EFFECTS = {
    "remind": "reminds, and lets a matching call run",
    "stop": "stops a matching call once; if the agent repeats the call, it runs",
    "block": "blocks a matching call every time, if adopted by hand or from a trusted author",
}


@dataclass(frozen=True)
class TriggerSummary:
    """A lesson's triggers, with the keys that limit them or say what they do."""

    match: dict[str, list[str]] = field(default_factory=dict)
    """The triggers as written, by their kind, and any `examples`."""
    repos: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    action: str | None = None
    """What a match of `commands` or `edits` does. None if the lesson has neither."""
    always: bool = False

    @property
    def lists(self) -> dict[str, list[str]]:
        """Each list that is not empty, by its key."""
        lists = {**self.match, "repos": self.repos, "paths": self.paths}
        return {key: items for key, items in lists.items() if items}

    @property
    def effects(self) -> dict[str, str]:
        """What `action` and `always` do, in words, by their keys."""
        effects = {}
        if self.action:
            effects["action"] = _EFFECTS[self.action]
        if self.always:
            effects["always"] = "shown when a session starts"
        return effects

    @property
    def refuses_calls(self) -> bool:
        return self.action in ("stop", "block")


def summarise_triggers(lesson: Lesson) -> TriggerSummary:
    match = {kind.name: list(written) for kind, written in written_triggers(lesson).items()}
    if lesson.examples:
        match["examples"] = list(lesson.examples)
    return TriggerSummary(
        match=match,
        repos=list(lesson.repos),
        paths=list(lesson.paths),
        action=lesson.action if STOPPING_KINDS & match.keys() else None,
        always=lesson.always,
    )
