"""Asking a model for its opinion of two lessons that overlap."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lessonnet.errors import UsageError
from lessonnet.models.backend import ModelError
from lessonnet.models.model import Model
from lessonnet.trust.comparison import Conflict
from lessonnet.trust.scrubber import scrub
from lessonnet.workspace.adopt.review import Review
from lessonnet.workspace.models import configured_model
from lessonnet.workspace.settings import Settings

_TASK = (
    "Two rules for a coding agent follow. Say how they relate, as "
    '{"relation": "duplicate" or "contradiction" or "compatible", "why": one sentence}.'
)


def with_model_opinions(
    reviews: Sequence[Review], settings: Settings, warn: Callable[[str], None]
) -> list[Review]:
    """Return the reviews with a model's opinion added to each overlap.

    The opinion is for a person, and frees no lesson: a lesson's text could have swayed it.
    """
    model = configured_model(settings, "final") or configured_model(settings, "loop")
    if model is None:
        raise UsageError("there is no model to ask; set one under [models.final] in lessonnet.toml")
    judged_reviews = []
    for review in reviews:
        conflicts = [_with_opinion(conflict, model, warn) for conflict in review.conflicts]
        judged_reviews.append(replace(review, conflicts=conflicts))
    return judged_reviews


def _with_opinion(conflict: Conflict, model: Model, warn: Callable[[str], None]) -> Conflict:
    if conflict.kind != "overlap":
        return conflict
    try:
        reply = model.ask(_TASK, [conflict.rule, conflict.local_rule], reply_kind="overlap")
    except ModelError as error:
        warn(str(error))
        return conflict
    return replace(conflict, judged=f"{reply['relation']}: {scrub(reply['why'])}")
