"""A settings file with hooks in Claude Code's format, and lessonnet's entries in it.

The file maps each event to a list of groups, and each group has a list of hooks.
"""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lessonnet.errors import FormatError, LessonnetError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.hosts.consent import consent
from lessonnet.hosts.results import Diagnosis, Installation
from lessonnet.protocol.document import decode
from lessonnet.protocol.schemas import JSON_TOO_LARGE, MAX_JSON_BYTES, is_valid

TIMEOUT_SECONDS = 30

_OUR_COMMAND = re.compile(r"""lessonnet(?:\.exe)?['"]? hook [a-z]""")
_DISABLE_ALL = "disableAllHooks"
_Json = dict[str, Any]


@dataclass(frozen=True)
class HookSettingsFile:
    root: Path
    file: str
    host: str
    wanted_hooks: Mapping[str, str | None]
    """Each event, with the tools that it is limited to."""
    install_note: str
    for_user: bool = False
    """Whether `root` is the host's folder for the user, and not a workspace."""

    def pending(self, *, on: bool) -> list[str]:
        if on and not self._is_current():
            return [f"Add hooks to {self._shown}."]
        if not on and self._installed_commands():
            return [f"Take lessonnet's hooks out of {self._shown}."]
        return []

    def switch(self, *, on: bool) -> Installation:
        return self.install() if on else self.uninstall()

    def install(self) -> Installation:
        if self._is_current():
            return Installation(self.host, [], self._notes(is_new=False))

        settings = self._read()
        hooks = settings.setdefault("hooks", {})
        _remove_our_hooks(hooks)
        for event, tools in self.wanted_hooks.items():
            group: _Json = {"matcher": tools} if tools else {}
            group["hooks"] = [
                {"type": "command", "command": self._command, "timeout": TIMEOUT_SECONDS}
            ]
            hooks.setdefault(event, []).append(group)
        self._write(settings)
        return Installation(self.host, [self._shown], self._notes(is_new=True))

    def uninstall(self) -> Installation:
        if not self._installed_commands():
            return Installation(self.host, [], [])
        settings = self._read()
        _remove_our_hooks(settings["hooks"])
        if not settings["hooks"]:
            del settings["hooks"]
        self._write(settings)
        return Installation(self.host, [self._shown], [])

    def diagnose(self) -> Diagnosis:
        try:
            commands = self._installed_commands()
            programs = {_program_of(command) for command in commands.values()}
        except (LessonnetError, ValueError) as error:
            return self._needs_install("broken", str(error))
        if not commands:
            state: Literal["off", "broken"] = "broken" if self.for_user else "off"
            return self._needs_install(state, "no hooks are installed")
        if missing := sorted(self.wanted_hooks.keys() - commands.keys()):
            return self._needs_install("broken", f"there is no hook for {', '.join(missing)}")
        if gone := sorted(program for program in programs if not shutil.which(program)):
            return self._needs_install("broken", f"its hooks run {gone[0]}, which is not there")
        if self._hooks_are_disabled():
            detail = f"`{_DISABLE_ALL}` is set in {self._shown}"
            return Diagnosis(self.host, "broken", detail, "take that setting out")
        if not self.for_user and not consent(self.root, self.host):
            return self._needs_install("off", "its hooks recall, and may not run [hooks] yet")
        return Diagnosis(self.host, "ok", f"hooks are in {self._shown}. {self.install_note}")

    @property
    def _path(self) -> Path:
        return self.root / self.file

    @property
    def _shown(self) -> str:
        return str(self._path) if self.for_user else self.file

    @property
    def _command(self) -> str:
        command = hook_command(self.host)
        return f"{command} --user" if self.for_user else command

    def _needs_install(self, state: Literal["off", "broken"], detail: str) -> Diagnosis:
        command = "setup --host" if self.for_user else "install"
        return Diagnosis(self.host, state, detail, f"run `lessonnet {command} {self.host}`")

    def _notes(self, *, is_new: bool) -> list[str]:
        if self._hooks_are_disabled():
            return [f"No hook runs while `{_DISABLE_ALL}` is set in {self._shown}."]
        if self.for_user and not is_new:  # `setup` is run again for every change of a setting
            return []
        return [self.install_note]

    def _hooks_are_disabled(self) -> bool:
        return self._read().get(_DISABLE_ALL) is True

    def _is_current(self) -> bool:
        installed = self._installed_commands()
        return all(self._command in installed.get(event, "") for event in self.wanted_hooks)

    def _installed_commands(self) -> dict[str, str]:
        """Return the command of our hook for each event that has one."""
        commands = {}
        for event, groups in self._read().get("hooks", {}).items():
            for group in groups:
                for hook in filter(_is_ours, group.get("hooks", ())):
                    commands[event] = hook["command"]
        return commands

    def _read(self) -> _Json:
        path = self._path
        try:
            data = read_bounded(path, MAX_JSON_BYTES) if path.exists() else b""
            if len(data) > MAX_JSON_BYTES:
                raise FormatError(JSON_TOO_LARGE)
            settings: _Json = json.loads(decode(data).strip() or "{}")
            json.dumps(settings, ensure_ascii=False).encode()  # a lone surrogate fails here
        except (FormatError, ValueError, RecursionError) as error:
            raise FormatError(
                f"{path} is left as it is, as it is no JSON ({error}); mend it"
            ) from None
        if not is_valid("host", settings):
            raise FormatError(
                f"{path} is left as it is, as its `hooks` have another shape; mend it"
            )
        return settings

    def _write(self, settings: _Json) -> None:
        """Write through a symlink, and delete a plain file that would be empty."""
        if settings or self._path.is_symlink():
            text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
            write_atomically(self._path.resolve(), text)
        else:
            self._path.unlink()


def hook_command(host: str) -> str:
    """Return the hook's command, with a full path since a host's PATH may not be the user's."""
    script = Path(sys.executable).with_name("lessonnet")
    program = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "lessonnet"]
    return shlex.join([*program, "hook", host])


def _program_of(command: str) -> str:
    """Return a command's first word that is no assignment."""
    return next(word for word in shlex.split(command) if "=" not in word)


def _is_ours(hook: _Json) -> bool:
    return bool(_OUR_COMMAND.search(str(hook.get("command", ""))))


def _remove_our_hooks(hooks: _Json) -> None:
    """Remove our hooks, and each group and event that this leaves empty."""
    for event, groups in list(hooks.items()):
        for group in list(groups):
            if not any(_is_ours(hook) for hook in group.get("hooks", ())):
                continue
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del hooks[event]
