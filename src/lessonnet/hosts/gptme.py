"""The gptme plugin. It takes over the workspace's lessons, and leaves all others to gptme."""

import re
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

from gptme.config import get_config
from gptme.hooks import HookType, register_hook
from gptme.message import Message
from gptme.plugins.plugin import GptmePlugin

from lessonnet.hosts import events
from lessonnet.hosts.consent import consent
from lessonnet.recall.choice import Query
from lessonnet.recall.recall import recall
from lessonnet.recall.store import Store, stamps_under
from lessonnet.workspace.root import find_root

_BEFORE_GPTMES_OWN = 10
_HOLDOUT = "LESSONS_HOLDOUT"
_OURS = "lessonnet:"
"""In the list of held-out lessons, this follows the user's entries and precedes ours."""
_FAILED = re.compile(r"(?m)^(?:Return code: -?[1-9]|Error\b)")


def _hook(work: Callable[[Path, Any], str | None]) -> Callable[..., Generator[Message, None, None]]:
    def hook(
        manager: Any = None, workspace: Path | None = None, **_: Any
    ) -> Generator[Message, None, None]:
        root = None
        try:
            root = find_root(Path(manager.workspace if manager else workspace or ".").resolve())
            if root and consent(root, "gptme") is not False and (text := work(root, manager)):
                yield Message("system", text, hide=True)
        except Exception as error:  # noqa: BLE001
            events.log_failure(root, error)

    return hook


def _start(root: Path, manager: Any) -> str:
    return events.run_started(root, "gptme")


def _end(root: Path, manager: Any) -> None:
    events.run_ended(root, "gptme", manager.logdir.name)


def _recall(root: Path, manager: Any) -> str:
    store, log = Store(root), manager.log.messages
    with store.fresh() as catalogue:
        folders = {catalogue.state["lessons"], str(root / "lessons") * store.under_test}
    files = [Path(file) for folder in filter(None, folders) for file in stamps_under(folder)]
    theirs = _hold_out(files) | {
        Path(path)
        for message in log
        if message.role == "system" and message.content.startswith("# Relevant Lessons")
        for path in re.findall(r"(?m)^\*Path: (.+)\*$", message.content)
    }
    skip = {path.relative_to(root).as_posix() for path in theirs if path.is_relative_to(root)}
    query = _query(log)._replace(skip=skip, cwd=Path(manager.workspace).resolve())
    return recall(store, query, manager.logdir.name).text


def _hold_out(files: Sequence[Path]) -> set[Path]:
    """Stop gptme from showing these, or it would double them and spoil every trial.

    Gives those that lessonnet must leave alone: the user's own holdouts, and any that this list
    cannot name.
    """
    config = get_config()
    users = (config.get_env(_HOLDOUT) or "").partition(_OURS)[0].strip(",")
    named = [str(file) for file in files if "," not in str(file)]
    config.env_overrides[_HOLDOUT] = ",".join([users, _OURS, *named])
    names = {name.strip().lower().removeprefix("./") for name in users.split(",")} - {""}
    return {
        file
        for file in files
        if "," in str(file)
        or any(
            name == file.stem.lower() or f"/{file}".lower().endswith(f"/{name}") for name in names
        )
    }


def _query(log: Sequence[Message]) -> Query:
    """What has happened since the model last spoke. Output counts only if its command failed."""
    last = max((at for at, it in enumerate(log) if it.role == "assistant"), default=None)
    news = log if last is None else log[last + 1 :]
    asked = [
        it.content for it in news if it.role == "user" and not it.content.startswith("<system>")
    ]
    if last is None:
        return Query("\n".join(asked))
    errors = [it.content for it in news if it.role == "system" and _FAILED.search(it.content)]
    said = log[last]
    tools = [block.lang.split()[0] for block in said.get_codeblocks() if block.lang.strip()]
    tools += re.findall(r"(?m)^@(\w+)\(", said.content)
    query = Query.of_failure("\n".join(asked), "\n".join(errors), tools)
    return query._replace(aside=f"{query.aside}\n{said.content}")


def _register() -> None:
    register_hook("lessonnet.recall", HookType.STEP_PRE, _hook(_recall), _BEFORE_GPTMES_OWN)
    register_hook("lessonnet.start", HookType.SESSION_START, _hook(_start))
    register_hook("lessonnet.end", HookType.SESSION_END, _hook(_end))


plugin = GptmePlugin(name="lessonnet", register_hooks=_register)
