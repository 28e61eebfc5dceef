"""A model's opinion of two lessons that overlap."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lessonnet.errors import UsageError
from lessonnet.learn.model import Model, ModelError
from lessonnet.trust.comparison import Conflict
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.adopt.review import Review
from lessonnet.workspace.settings import Settings

_TASK = (
    "Two rules for a coding agent follow. Say how they relate, as "
    '{"relation": "duplicate" or "contradiction" or "compatible", "why": one sentence}.'
)


def judged(
    reviews: Sequence[Review], settings: Settings, warn: Callable[[str], None]
) -> list[Review]:
    """The opinion is for a person, and frees no lesson: a lesson's text could have swayed it."""
    if not (model := Model.of(settings, "final") or Model.of(settings, "loop")):
        raise UsageError("there is no model to ask; set one under [models.final] in lessonnet.toml")

    def judge(conflict: Conflict) -> Conflict:
        if conflict.kind != "overlap":
            return conflict
        try:
            reply = model.ask(_TASK, [conflict.rule, conflict.local_rule], "overlap")
        except ModelError as error:
            warn(str(error))
            return conflict
        return replace(conflict, judged=f"{reply['relation']}: {scrub(reply['why'])}")

    return [replace(it, conflicts=[*map(judge, it.conflicts)]) for it in reviews]
