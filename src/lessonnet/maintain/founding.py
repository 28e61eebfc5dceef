"""Starting a network, and signing the maintainers' file."""

import json
import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import tomlkit
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lessonnet.errors import FormatError, LessonnetError, UsageError
from lessonnet.files import read_bounded, write_atomically
from lessonnet.git.repository import Repository
from lessonnet.git.run import git, hide_credentials
from lessonnet.git.trees import CommitTree, FolderTree
from lessonnet.maintain.network_checks import base_of, charter_of
from lessonnet.network.identity import verify_network_config
from lessonnet.network.remote import DEFAULT_BRANCH
from lessonnet.network.signatures import public_key, sign
from lessonnet.protocol.document import decode
from lessonnet.protocol.layout import ROOT
from lessonnet.protocol.network_config import (
    NETWORK_CONFIG_FILE,
    NETWORK_CONFIG_SIGNATURE,
    NetworkConfig,
    account_name,
    parse_network_config,
)
from lessonnet.protocol.toml import MAX_TOML_BYTES

_STARTER = Path(__file__).with_name("starter")
_FILES = {
    NETWORK_CONFIG_FILE: "network.toml",
    "README.md": "README.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
    ".gitattributes": "gitattributes",
    ".github/CODEOWNERS": "CODEOWNERS",
    ".github/pull_request_template.md": "pull_request_template.md",
}
_WORKFLOWS = ("lessons.yml", "site.yml")
_IDENTITY = (("user.name", "lessonnet"), ("user.email", "maintainer@lessonnet.invalid"))


@dataclass(frozen=True)
class Founded:
    path: str
    written: list[str]
    kept: list[str]
    """Files that were there already, and are left as they are."""
    warnings: list[str]


def found_network(
    folder: Path, name: str | None, maintainers: Sequence[str], install_from: str | None
) -> Founded:
    folder = folder.resolve()
    if Repository(folder).is_bare:
        raise UsageError(f"{folder} is a bare repository; run this in a clone of it, and push")
    source = _own_source() if install_from is None else _as_requirement(install_from)
    accounts = [account_name(account) for account in maintainers]
    facts = {"name": " ".join((name or folder.name).split()), "accounts": accounts}
    texts = _render({**facts, "id": str(uuid.uuid4()), "source": source})
    try:
        parse_network_config(texts[NETWORK_CONFIG_FILE].encode(errors="replace"))
    except FormatError as error:
        raise UsageError(error.cause) from None
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        _git(folder, "init", "--quiet", f"--initial-branch={DEFAULT_BRANCH}")
        # So that agents on this machine can use the folder itself as their network.
        _git(folder, "config", "receive.denyCurrentBranch", "updateInstead")
    written = [path for path in texts if not (folder / path).exists()]
    for path in written:
        write_atomically(
            folder / path, _fitted(texts[path], folder) if path.endswith(".yml") else texts[path]
        )
    if written:
        _git(folder, "add", "--force", "--", *written)
        _git(folder, "commit", "--quiet", "--message", "Start a lessonnet network", "--", *written)
    gaps = {
        f"set `install_from` in {NETWORK_CONFIG_FILE} to lessonnet's git URL, for CI": not source,
        f"list the maintainers in {NETWORK_CONFIG_FILE} and .github/CODEOWNERS": not accounts,
    }
    warnings = [gap for gap, is_open in gaps.items() if is_open and NETWORK_CONFIG_FILE in written]
    return Founded(str(folder), written, [path for path in texts if path not in written], warnings)


def sign_charter(folder: Path, key: Path) -> int:
    """Raise the file's sequence number, sign it, and give that number."""
    path, repository = folder / NETWORK_CONFIG_FILE, Repository(folder.resolve())
    head = repository.resolve("HEAD")
    earlier = charter_of(CommitTree(repository, head)) if head else NetworkConfig()
    try:
        charter = parse_network_config(data := read_bounded(path, MAX_TOML_BYTES))
        usable = set(charter.maintainers.keys) & set(
            earlier.maintainers.keys or charter.maintainers.keys
        )
        if public_key(key) not in usable:
            raise FormatError(
                f"readers would not accept {key}; sign with a key that is in `maintainers.keys` "
                "both now and at the last commit, so add a new key before you remove the old"
            )
        document = tomlkit.parse(decode(data))
        document["sequence"] = sequence = max(charter.sequence, earlier.sequence) + 1
        text = document.as_string()
        signature = sign(text.encode(), key, "lessonnet-network")
        verify_network_config(text.encode(), signature.encode(), earlier)
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None
    write_atomically(path, text)
    write_atomically(folder / NETWORK_CONFIG_SIGNATURE, signature)
    return sequence


def _render(facts: dict[str, object]) -> dict[str, str]:
    templates = Environment(
        loader=FileSystemLoader(_STARTER),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    templates.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    return {path: templates.get_template(name).render(facts) for path, name in _FILES.items()} | {
        f".github/workflows/{name}": (_STARTER / name).read_text("utf-8") for name in _WORKFLOWS
    }


def _own_source() -> str:
    """The git URL and commit that pip installed this lessonnet from, if it did."""
    with suppress(KeyError, metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("lessonnet").read_text("direct_url.json") or "{}")
        return f"git+{hide_credentials(origin['url'])}@{origin['vcs_info']['commit_id']}"
    return ""


def _as_requirement(url: str) -> str:
    if hide_credentials(url) != url:
        raise UsageError("--install-from holds a credential, which would be committed; remove it")
    url = re.sub(r"^([\w.-]+@[\w.-]+):(?!//)", r"ssh://\1/", url)
    return f"git+{url}" if "://" in url and not url.startswith("git+") else url


def _fitted(workflow: str, folder: Path) -> str:
    """For a repository that has another branch, or keeps its agents at the root."""
    branch = git("symbolic-ref", "--short", "HEAD", cwd=folder).text
    if branch not in ("", "main", "master"):
        workflow = workflow.replace("[main, master]", json.dumps([branch]))
    return (
        workflow.replace('"agents/**"', '"*/**"')
        if base_of(FolderTree(folder)) == ROOT
        else workflow
    )


def _git(folder: Path, *arguments: str) -> None:
    known = git("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", cwd=folder).ok
    if not (result := git(*arguments, cwd=folder, config=() if known else _IDENTITY)).ok:
        raise LessonnetError(f"git {arguments[0]} failed in {folder}: {result.failure_message}")
