"""What every host does when a run starts or ends. The work is done by a process of its own."""

import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lessonnet.recall.store import Store
from lessonnet.workspace.root import local_folder

LOG_FILE = "hooks.log"
MAX_LOG_BYTES = 1024 * 1024


def run_started(root: Path, host: str) -> str:
    """Gives the brief, if an earlier agent has left one."""
    if _settings(root, host).get("sync"):
        _in_background(root, "sync")
    if not any((root / name).exists() for name in ("baton.json", "LOG.md", "Agent.lock")):
        return ""
    from lessonnet.fleet.brief import brief

    return brief(root).text


def run_ended(root: Path, host: str, session: str) -> None:
    """A host waits only a moment for its last hook, and a check may take minutes."""
    if session and "check" in _settings(root, host):
        _in_background(root, "outcome", f"--session={session}")


def log_failure(root: Path | None, error: Exception) -> None:
    """Never raises: the agent must go on."""
    time = datetime.now(UTC).isoformat(timespec="seconds")
    line = f"{time} {type(error).__name__}: {str(error)[:500]!r}"
    print(f"lessonnet: {line}", file=sys.stderr)
    with suppress(OSError):
        if root:
            with _log(root).open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")


def _settings(root: Path, host: str) -> dict[str, Any]:
    from lessonnet.hosts.consent import consent

    store = Store(root)
    with store.fresh() as catalogue:
        hooks = {} if store.under_test else dict(catalogue.state["hooks"])
    if hooks and not consent(root, host):
        log_failure(root, PermissionError(f"[hooks] waits for `lessonnet install {host}` here"))
        return {}
    return hooks


def _log(root: Path) -> Path:
    path = local_folder(root) / LOG_FILE
    if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
        path.replace(path.with_suffix(".old"))
    return path


def _in_background(root: Path, *arguments: str) -> None:
    import subprocess

    with _log(root).open("ab") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "lessonnet", *arguments],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )
