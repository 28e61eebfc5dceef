"""Wiring lessonnet into a host's settings, and taking it out again."""

import json
import re
import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.hosts.consent import set_consent
from lessonnet.protocol.document import decode
from lessonnet.protocol.schemas import JSON_TOO_LARGE, MAX_JSON_BYTES, is_valid
from lessonnet.recall.store import Store
from lessonnet.workspace.root import NO_WORKSPACE, SETTINGS_FILE

GPTME = "gptme"
TIMEOUT_SECONDS = 30

_OURS = re.compile(r"""lessonnet(?:\.exe)?['"]? hook (?:claude|codex)\b""")


@dataclass(frozen=True)
class HookedHost:
    file: str
    failure: dict[str, str | None]
    """The event that follows a failed command, with the tools that it is for."""
    note: str

    @property
    def events(self) -> dict[str, str | None]:
        return dict.fromkeys(("SessionStart", "UserPromptSubmit", "SessionEnd")) | self.failure


HOOKED = {
    "claude-code": HookedHost(
        ".claude/settings.json",
        {"PostToolUseFailure": None},
        "Restart Claude Code to load the hooks.",
    ),
    "codex": HookedHost(
        ".codex/hooks.json",
        {"PostToolUse": "Bash"},
        "Codex skips hooks in silence until you trust them: run /hooks in it.",
    ),
}


@dataclass(frozen=True)
class Installation:
    host: str
    changed: list[str]
    notes: list[str]


def install(root: Path, host: str) -> Installation:
    if not (root / SETTINGS_FILE).exists():
        raise UsageError(NO_WORKSPACE)
    with Store(root).fresh():  # so that the first prompt does not wait for the index
        pass
    changed = set_consent(root, host, True)
    if host != GPTME:
        return Installation(host, _rewrite(root, host, wanted=True), [HOOKED[host].note])
    on = "The plugin is on in this workspace."
    missing = "gptme cannot see the plugin until both are in one Python environment."
    return Installation(host, changed, [on] if find_spec(GPTME) else [missing])


def uninstall(root: Path, host: str) -> Installation:
    changed = set_consent(root, host, False)
    if host == GPTME:
        return Installation(host, changed, ["The plugin is off in this workspace."])
    return Installation(host, _rewrite(root, host, wanted=False), [])


def hook_command(host: str) -> str:
    """A host's PATH may not be the user's."""
    script = Path(sys.executable).with_name("lessonnet")
    program = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "lessonnet"]
    return shlex.join([*program, "hook", host])


def installed_hooks(root: Path, host: str) -> dict[str, str]:
    """The command for each event."""
    return {
        event: hook["command"]
        for event, groups in _read(root / HOOKED[host].file).get("hooks", {}).items()
        for group in groups
        for hook in group.get("hooks", ())
        if _is_ours(hook)
    }


def _rewrite(root: Path, host: str, wanted: bool) -> list[str]:
    path, events = root / HOOKED[host].file, HOOKED[host].events
    present = installed_hooks(root, host)
    sound = {event for event, command in present.items() if hook_command(host) in command}
    if (sound >= events.keys()) if wanted else not present:
        return []
    settings = _read(path)
    hooks = settings.setdefault("hooks", {})
    for event, groups in list(hooks.items()):
        for group in [it for it in groups if any(map(_is_ours, it.get("hooks", ())))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del hooks[event]
    for event, matcher in events.items() if wanted else ():
        hook = {"type": "command", "command": hook_command(host), "timeout": TIMEOUT_SECONDS}
        hooks.setdefault(event, []).append(
            ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        )
    if not hooks:
        del settings["hooks"]
    if settings or path.is_symlink():
        write_atomically(path.resolve(), json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
    else:
        path.unlink()
    return [HOOKED[host].file]


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(_OURS.search(str(hook.get("command", ""))))


def _read(path: Path) -> dict[str, Any]:
    try:
        data = read_bounded(path, MAX_JSON_BYTES) if path.exists() else b""
        if len(data) > MAX_JSON_BYTES:
            raise FormatError(JSON_TOO_LARGE)
        settings: dict[str, Any] = json.loads(decode(data).strip() or "{}")
        json.dumps(settings, ensure_ascii=False).encode()
    except (FormatError, ValueError, RecursionError) as error:
        raise FormatError(f"{path} is left as it is, as it is no JSON ({error}); mend it") from None
    if not is_valid("host", settings):
        raise FormatError(f"{path} is left as it is, as its `hooks` have another shape; mend it")
    return settings
