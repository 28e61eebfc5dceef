"""Whether the user has run `install` for a host in a workspace.

A host finds any workspace that it is started in. A stranger's repository must not get to run its
`check` command that way, so the answer is kept with the user's data and not in the workspace.
"""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from lessonnet.files import write_atomically


def consent(root: Path, host: str) -> bool | None:
    """None if the user has not said."""
    return _file(root, host).read_bytes().strip() == b"on" if _file(root, host).exists() else None


def set_consent(root: Path, host: str, given: bool) -> list[str]:
    """Gives the file if that changed it."""
    changed = [str(_file(root, host))] * (consent(root, host) != given)
    write_atomically(_file(root, host), "on\n" if given else "off\n")
    return changed


def _file(root: Path, host: str) -> Path:
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return user_data_path("lessonnet") / "hosts" / f"{name}.{host}.v1"
