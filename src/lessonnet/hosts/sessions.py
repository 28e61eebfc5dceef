"""What lessonnet does when a session starts or ends. Slow work gets a process of its own."""

from pathlib import Path

from lessonnet.hosts.consent import consent
from lessonnet.hosts.hook_log import log_failure, rotated_log
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.location import IndexLocation
from lessonnet.workspace.recall_settings import HookSettings

_HANDOVER_FILES = ("baton.json", "LOG.md", "Agent.lock")


def start_session(location: IndexLocation, host: str) -> str:
    """Start a sync if the settings ask for one. Return the brief that an earlier agent left."""
    root = location.root
    if _allowed_hooks(location, host).sync:
        _run_in_background(root, "sync")
    if not any((root / name).exists() for name in _HANDOVER_FILES):
        return ""

    from lessonnet.fleet.brief import build_brief

    return build_brief(root).text


def end_session(location: IndexLocation, host: str, session: str) -> None:
    """Have the settings' `check` judge a session. It may take minutes, and no host waits."""
    if session and _allowed_hooks(location, host).check is not None:
        _run_in_background(location.root, "outcome", f"--session={session}")


def _allowed_hooks(location: IndexLocation, host: str) -> HookSettings:
    """Return the settings under [hooks], or ones that run nothing if they may not be used."""
    nothing = HookSettings()
    root = location.root
    with fresh_index(location) as index:
        hooks = index.state.hooks
    if location.in_benchmark or hooks == nothing:
        return nothing
    if not consent(root, host):
        log_failure(root, PermissionError(f"[hooks] waits for `lessonnet install {host}` here"))
        return nothing
    return hooks


def _run_in_background(root: Path, *arguments: str) -> None:
    from lessonnet.processes import start_in_background

    with rotated_log(root).open("ab") as log:
        start_in_background("lessonnet", *arguments, cwd=root, errors=log)
