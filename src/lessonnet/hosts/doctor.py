"""`doctor`: what is wired up, and what to mend."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from lessonnet.errors import DamagedCacheError, LessonnetError
from lessonnet.hosts.convert.agents_md import has_block
from lessonnet.hosts.hook_log import log_path
from lessonnet.hosts.registry import HOSTS
from lessonnet.hosts.results import Diagnosis
from lessonnet.network.network import Network
from lessonnet.progress import no_progress
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.index.reader import RecallIndex
from lessonnet.recall.location import IndexLocation
from lessonnet.workspace.recall_settings import HookSettings
from lessonnet.workspace.root import SETTINGS_FILE, find_root
from lessonnet.workspace.settings import Settings, load_settings

MAX_FILES_NAMED = 10
MAX_LOG_CHARACTERS = 300


def examine(start: Path) -> list[Diagnosis]:
    """Examine the workspace at or above a folder, its networks and its hosts."""
    root = find_root(start.resolve())
    if root is None:
        remedy = "run `lessonnet init --agent NAME`"
        return [Diagnosis("workspace", "broken", f"there is no {SETTINGS_FILE} here", remedy)]
    try:
        found = list(_examine_workspace(root))
    except LessonnetError as error:
        found = [Diagnosis("workspace", "broken", str(error), "mend that, and run this again")]
    found += [host.load().diagnose(root) for host in HOSTS]
    found.append(_examine_mcp())
    found += _examine_log(root)
    return found


def _examine_workspace(root: Path) -> Iterator[Diagnosis]:
    with fresh_index(IndexLocation(root)) as index:
        yield from _examine_lessons(index, root)
        hooks = index.state.hooks
    if has_block(root / "AGENTS.md"):
        detail = "AGENTS.md shows lessons in every run, so none of those can be withheld"
        yield Diagnosis("trials", "off", detail, "remove its block, if a hook is installed")
    yield _examine_outcomes(hooks)
    for settings in load_settings(root):
        yield _examine_network(settings)


def _examine_lessons(index: RecallIndex, root: Path) -> Iterator[Diagnosis]:
    harmful = len(index.harmful())
    yield Diagnosis("lessons", "ok", f"{index.size - harmful} can be recalled")
    if harmful:
        yield Diagnosis("lessons", "off", f"{harmful} shown to harm", "run `lessonnet prune`")
    for file, problem in list(index.unreadable_files().items())[:MAX_FILES_NAMED]:
        detail = f"{os.path.relpath(file, root)}: {problem}"
        yield Diagnosis("lessons", "broken", detail, "run `lessonnet validate`")


def _examine_outcomes(hooks: HookSettings) -> Diagnosis:
    if hooks.check:
        return Diagnosis("outcomes", "ok", f"`{hooks.check}` judges each run")
    remedy = f"set `check` under [hooks] in {SETTINGS_FILE}, or call `lessonnet outcome`"
    return Diagnosis("outcomes", "off", "nothing judges a run when it ends", remedy)


def _examine_network(settings: Settings) -> Diagnosis:
    network = Network(settings.remote, settings.timeout, no_progress)
    try:
        with network.cached() as index:
            index.check()
            if index.head:
                return Diagnosis("network", "ok", f"{network.remote} has been fetched")
    except DamagedCacheError as error:
        return Diagnosis("network", "broken", str(error), "run `lessonnet sync --init --force`")
    return Diagnosis("network", "off", f"{network.remote} is not fetched", "run `lessonnet sync`")


def _examine_mcp() -> Diagnosis:
    if find_spec("mcp"):
        return Diagnosis("mcp", "ok", "`lessonnet mcp` serves over stdio")
    return Diagnosis("mcp", "off", "the SDK is missing", "install lessonnet[mcp]")


def _examine_log(root: Path) -> Iterator[Diagnosis]:
    log = log_path(root)
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    if lines:
        detail = f"a hook last logged: {lines[-1][:MAX_LOG_CHARACTERS]}"
        yield Diagnosis("log", "off", detail, f"see {log}, and delete it once that is mended")
