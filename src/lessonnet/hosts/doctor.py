"""What is wired up, and what to mend."""

import os
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from lessonnet.errors import DamagedCacheError, LessonnetError
from lessonnet.hosts.consent import consent
from lessonnet.hosts.convert import BEGIN
from lessonnet.hosts.events import LOG_FILE
from lessonnet.hosts.install import GPTME, HOOKED, installed_hooks
from lessonnet.network.network import Network
from lessonnet.progress import no_progress
from lessonnet.recall.store import Store
from lessonnet.workspace.root import SETTINGS_FILE, find_root, local_folder
from lessonnet.workspace.settings import Settings, load_settings

MAX_NAMED = 10


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    state: Literal["ok", "off", "broken"]
    detail: str
    remedy: str = ""


def examine(start: Path) -> list[Diagnosis]:
    if not (root := find_root(start.resolve())):
        remedy = "run `lessonnet init --agent NAME`"
        return [Diagnosis("workspace", "broken", f"there is no {SETTINGS_FILE} here", remedy)]
    try:
        found = [*_workspace(root), *map(_network, load_settings(root))]
    except LessonnetError as error:
        found = [Diagnosis("workspace", "broken", str(error), "mend that, and run this again")]
    found += [*(_hooks(root, host) for host in HOOKED), _gptme(root)]
    if find_spec("mcp"):
        found.append(Diagnosis("mcp", "ok", "`lessonnet mcp` serves over stdio"))
    else:
        found.append(Diagnosis("mcp", "off", "the SDK is missing", "install lessonnet[mcp]"))
    log = local_folder(root) / LOG_FILE
    if lines := log.read_text("utf-8", "replace").splitlines() if log.exists() else ():
        remedy = f"see {log}, and delete it once that is mended"
        found.append(Diagnosis("log", "off", f"a hook last logged: {lines[-1][:300]}", remedy))
    return found


def _workspace(root: Path) -> Iterator[Diagnosis]:
    with Store(root).fresh() as catalogue:
        state, db = catalogue.state, catalogue.db
        (harmful,) = db.execute("SELECT count(harm) FROM lessons").fetchone()
        broken = db.execute("SELECT file, problem FROM files WHERE problem NOT NULL").fetchall()
    yield Diagnosis("lessons", "ok", f"{state['size'] - harmful} can be recalled")
    if harmful:
        yield Diagnosis("lessons", "off", f"{harmful} shown to harm", "run `lessonnet prune`")
    for file, problem in broken[:MAX_NAMED]:
        path = os.path.relpath(os.fsdecode(file), root)
        yield Diagnosis("lessons", "broken", f"{path}: {problem}", "run `lessonnet validate`")
    agents_file = root / "AGENTS.md"
    if agents_file.is_file() and BEGIN.encode() in agents_file.read_bytes():
        detail = "AGENTS.md shows lessons in every run, so none of those can be withheld"
        yield Diagnosis("trials", "off", detail, "remove its block, if a hook is installed")
    if check := state["hooks"].get("check"):
        yield Diagnosis("outcomes", "ok", f"`{check}` judges each run")
    else:
        remedy = f"set `check` under [hooks] in {SETTINGS_FILE}, or call `lessonnet outcome`"
        yield Diagnosis("outcomes", "off", "nothing judges a run when it ends", remedy)


def _network(settings: Settings) -> Diagnosis:
    network = Network(settings.remote, settings.timeout, no_progress)
    try:
        with network.cached() as index:
            index.check()
            if index.head:
                return Diagnosis("network", "ok", f"{network.remote} has been fetched")
    except DamagedCacheError as error:
        return Diagnosis("network", "broken", str(error), "run `lessonnet sync --init --force`")
    return Diagnosis("network", "off", f"{network.remote} is not fetched", "run `lessonnet sync`")


def _hooks(root: Path, host: str) -> Diagnosis:
    remedy = f"run `lessonnet install {host}`"
    try:
        hooks = installed_hooks(root, host)
        programs = {
            next(it for it in shlex.split(command) if "=" not in it) for command in hooks.values()
        }
    except (LessonnetError, ValueError) as error:
        return Diagnosis(host, "broken", str(error), remedy)
    if not hooks:
        return Diagnosis(host, "off", "no hooks are installed", remedy)
    if missing := sorted(HOOKED[host].events.keys() - hooks.keys()):
        return Diagnosis(host, "broken", f"there is no hook for {', '.join(missing)}", remedy)
    if gone := sorted(program for program in programs if not shutil.which(program)):
        return Diagnosis(host, "broken", f"its hooks run {gone[0]}, which is not there", remedy)
    if not consent(root, host):
        return Diagnosis(host, "off", "its hooks recall, and may not run [hooks] yet", remedy)
    return Diagnosis(host, "ok", f"hooks are in {HOOKED[host].file}. {HOOKED[host].note}")


def _gptme(root: Path) -> Diagnosis:
    given, remedy = consent(root, GPTME), f"run `lessonnet install {GPTME}`"
    if not find_spec(GPTME):
        detail, remedy = "it is not in this Python environment", "install lessonnet into gptme's"
        return Diagnosis(GPTME, "broken" if given else "off", detail, remedy)
    if given:
        return Diagnosis(GPTME, "ok", "the plugin is on, unless `plugins.enabled` leaves it out")
    detail = (
        "the plugin is off" if given is False else "the plugin recalls, and may not run [hooks] yet"
    )
    return Diagnosis(GPTME, "off", detail, remedy)
