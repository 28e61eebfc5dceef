"""The names in a lesson's `repos`, and the remotes that they are compared with."""

import re
from fnmatch import fnmatchcase


def repo_name(url: str) -> str:
    """Return `host/owner/name` in lower case for a URL of any form. A bare name stays as it is."""
    name = url.strip().lower().replace("\\", "/")
    name, has_scheme = re.subn(r"^[a-z][a-z0-9+.-]*://", "", name)
    name = re.sub(r"^[^/]*@", "", name)
    name = re.sub(r"^([^/:]*):\d*/" if has_scheme else r"^([^/:]*):/?", r"\1/", name)
    return name.strip("/").removesuffix(".git")


def names_repo(pattern: str, remote: str) -> bool:
    """Tell whether a pattern, such as `acme/*`, fits the end of a remote's `repo_name`."""
    wanted = pattern.split("/")
    parts = remote.split("/")[-len(wanted) :]
    return len(parts) == len(wanted) and all(map(fnmatchcase, parts, wanted))
