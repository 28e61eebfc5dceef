"""The gptme plugin. It takes over the workspace's lessons, and leaves all others to gptme."""

import re
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

from gptme.config import get_config
from gptme.hooks import HookType, register_hook
from gptme.message import Message

from lessonnet.hosts.consent import consent
from lessonnet.hosts.hook_log import log_failure
from lessonnet.hosts.sessions import end_session, start_session
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query, failure_query
from lessonnet.recall.recall import recall
from lessonnet.recall.showing import text_for_agent
from lessonnet.recall.stamps import stamp_lessons
from lessonnet.workspace.root import find_root

_HOST = "gptme"
_PRIORITY_BEFORE_GPTMES_OWN = 10
_HOLDOUT_VARIABLE = "LESSONS_HOLDOUT"
_OUR_HOLDOUTS = "lessonnet:"
"""In the list of held-out lessons, this follows the user's entries and precedes ours."""
_FAILED = re.compile(r"(?m)^(?:Return code: -?[1-9]|Error\b)")

_Handler = Callable[[Path, Any], str | None]
"""Takes the workspace's root and gptme's log manager, and may return text for the model."""


def register_hooks() -> None:
    recall_hook = _as_hook(_on_step)
    register_hook("lessonnet.recall", HookType.STEP_PRE, recall_hook, _PRIORITY_BEFORE_GPTMES_OWN)
    register_hook("lessonnet.start", HookType.SESSION_START, _as_hook(_on_start))
    register_hook("lessonnet.end", HookType.SESSION_END, _as_hook(_on_end))


def _as_hook(handler: _Handler) -> Callable[..., Generator[Message, None, None]]:
    """Wrap a handler as a gptme hook that acts only in a workspace, and never raises."""

    def hook(
        manager: Any = None, workspace: Path | None = None, **_: Any
    ) -> Generator[Message, None, None]:
        root = None
        try:
            folder = manager.workspace if manager else workspace
            root = find_root(Path(folder or ".").resolve())
            if root is None or consent(root, _HOST) is False:
                return
            if text := handler(root, manager):
                yield Message("system", text, hide=True)
        except Exception as error:  # noqa: BLE001
            log_failure(root, error)

    return hook


def _on_start(root: Path, manager: Any) -> str:
    return start_session(IndexLocation(root), _HOST)


def _on_end(root: Path, manager: Any) -> None:
    end_session(IndexLocation(root), _HOST, manager.logdir.name, root)


def _on_step(root: Path, manager: Any) -> str:
    location = IndexLocation(root)
    messages = manager.log.messages
    left_to_gptme = _hold_out(_lesson_files(location)) | _shown_by_gptme(messages)
    query = _query(messages)._replace(
        cwd=Path(manager.workspace).resolve(),
        skip={
            path.relative_to(root).as_posix() for path in left_to_gptme if path.is_relative_to(root)
        },
    )
    return text_for_agent(recall(location, query, manager.logdir.name))


def _lesson_files(location: IndexLocation) -> list[Path]:
    with fresh_index(location) as index:
        folders = {index.state.lessons_folder}
    if location.in_benchmark:  # gptme would still load the workspace's own
        folders.add(str(location.root / "lessons"))
    return [Path(file) for folder in folders for file in stamp_lessons(folder)]


def _shown_by_gptme(messages: Sequence[Message]) -> set[Path]:
    paths = set()
    for message in messages:
        if message.role == "system" and message.content.startswith("# Relevant Lessons"):
            paths.update(re.findall(r"(?m)^\*Path: (.+)\*$", message.content))
    return {Path(path) for path in paths}


def _hold_out(files: Sequence[Path]) -> set[Path]:
    """Stop gptme from showing these files, or it would double them and spoil every trial.

    Return those that lessonnet must leave alone: the user's own holdouts, and any with a comma in
    its path, which gptme's list cannot name.
    """
    unnameable = {file for file in files if "," in str(file)}
    config = get_config()
    users_list, _, _ = (config.get_env(_HOLDOUT_VARIABLE) or "").partition(_OUR_HOLDOUTS)
    users_list = users_list.strip(",")
    ours = [str(file) for file in files if file not in unnameable]
    config.env_overrides[_HOLDOUT_VARIABLE] = ",".join([users_list, _OUR_HOLDOUTS, *ours])

    users_names = {name.strip().lower().removeprefix("./") for name in users_list.split(",")}
    users_names.discard("")
    return unnameable | {
        file for file in files if any(_is_named(file, name) for name in users_names)
    }


def _is_named(file: Path, name: str) -> bool:
    return name == file.stem.lower() or f"/{file}".lower().endswith(f"/{name}")


def _query(messages: Sequence[Message]) -> Query:
    """Ask about what has happened since the model last spoke. Only failed output counts."""
    replies = [number for number, message in enumerate(messages) if message.role == "assistant"]
    if not replies:
        return Query(_prompts_in(messages))
    last_reply = messages[replies[-1]]
    since = messages[replies[-1] + 1 :]
    errors = [
        message.content
        for message in since
        if message.role == "system" and _FAILED.search(message.content)
    ]
    query = failure_query(_prompts_in(since), "\n".join(errors), _tools_in(last_reply))
    return query._replace(trigger_text=f"{query.trigger_text}\n{last_reply.content}")


def _prompts_in(messages: Sequence[Message]) -> str:
    return "\n".join(
        message.content
        for message in messages
        if message.role == "user" and not message.content.startswith("<system>")
    )


def _tools_in(reply: Message) -> list[str]:
    """Return the tools that a reply calls, by a code block or as `@tool(...)`."""
    in_blocks = [block.lang.split()[0] for block in reply.get_codeblocks() if block.lang.strip()]
    return in_blocks + re.findall(r"(?m)^@(\w+)\(", reply.content)
