"""Whether the user has installed the gptme plugin for a workspace.

gptme loads a plugin in every folder. A stranger's repository must not get to run its `check`
command that way, so the answer is kept with the user's data and not in the workspace.
"""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from lessonnet.files import write_atomically


def consent(root: Path) -> bool | None:
    """None if the user has not said."""
    return _file(root).read_bytes().strip() == b"on" if _file(root).exists() else None


def set_consent(root: Path, given: bool) -> list[str]:
    """Gives the file if that changed it."""
    changed = [str(_file(root))] * (consent(root) != given)
    write_atomically(_file(root), "on\n" if given else "off\n")
    return changed


def _file(root: Path) -> Path:
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return user_data_path("lessonnet") / "gptme" / f"{name}.v1"
