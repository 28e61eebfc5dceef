"""Asking a model a question. A model is always optional, and its reply is only input."""

import json
from typing import Any, Protocol

from lessonnet.errors import FormatError
from lessonnet.models.backend import Backend, ModelError
from lessonnet.models.prompt import build_prompt
from lessonnet.protocol.schemas import check_schema
from lessonnet.trust.secrets import redact

DEFAULT_CALLS_PER_DAY = 100
MAX_REPLY_CHARACTERS = 20_000


class CallLog(Protocol):
    """A lasting count of the calls to one model, so that its daily cap outlives a process."""

    def calls_today(self) -> int: ...

    def record_call(self) -> None: ...


class Model:
    """A model with a daily cap on its calls, whose replies are checked before anyone sees them."""

    def __init__(
        self, name: str, backend: Backend, call_log: CallLog, *, calls_per_day: int | None = None
    ) -> None:
        self._name = name
        self._backend = backend
        self._call_log = call_log
        if calls_per_day is None:
            calls_per_day = DEFAULT_CALLS_PER_DAY
        self._calls_left = calls_per_day - call_log.calls_today()

    def ask(self, task: str, material: object, *, reply_kind: str) -> Any:
        """Return the model's reply to a task, as parsed JSON, or raise `ModelError`.

        `material` is the JSON value that the task is about. `reply_kind` is the key under which
        reply.schema.json describes what is wanted.
        """
        if self._calls_left <= 0:
            raise ModelError(f"the {self._name} model has had its `calls_per_day`")
        # A call that fails may still cost money, so it is counted first.
        self._calls_left -= 1
        self._call_log.record_call()
        reply = self._backend.complete(build_prompt(task, material))
        try:
            return _parse_reply(reply, reply_kind)
        except (FormatError, ValueError, RecursionError) as error:
            raise ModelError(f"the model's reply cannot be used: {redact(str(error))}") from None


def _parse_reply(reply: str, kind: str) -> Any:
    """Return the first JSON object in a reply. Models like to put prose or fences around it."""
    if len(reply) > MAX_REPLY_CHARACTERS:
        raise FormatError(f"it is over {MAX_REPLY_CHARACTERS} characters")
    value, _ = json.JSONDecoder().raw_decode(reply, reply.index("{"))
    check_schema("reply", {kind: value})
    return value
