"""Detached SSH signatures, which outlive a squash or a rebase as a commit's do not."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from lessonnet.errors import LessonnetError, UsageError
from lessonnet.protocol.manifest import as_signed
from lessonnet.protocol.network_config import bare_key

Purpose = Literal["lessonnet-manifest", "lessonnet-network", "lessonnet-graduation"]
"""A signature's namespace. One that was made for something else is never valid here."""

_WAIT_SECONDS = 60


def sign(data: bytes, key: Path, purpose: Purpose) -> str:
    signed = _keygen("-Y", "sign", "-n", purpose, "-f", key, stdin=as_signed(data))
    if signed.returncode:
        raise _unusable(key, signed)
    return signed.stdout.decode()


def signer(data: bytes, signature: bytes, keys: Sequence[str], purpose: Purpose) -> str | None:
    """Which of `keys` made the signature."""
    with TemporaryDirectory() as scratch:
        allowed, file = Path(scratch, "allowed"), Path(scratch, "signature")
        file.write_bytes(as_signed(signature))
        for key in reversed(keys):
            allowed.write_text(f"signer {key}\n", encoding="utf-8")
            options = ("-n", purpose, "-I", "signer", "-f", allowed, "-s", file)
            if not _keygen("-Y", "verify", *options, stdin=as_signed(data)).returncode:
                return key
    return None


def public_key(key: Path) -> str:
    """`key` is a private key, or the public half of one that an SSH agent holds."""
    public = key if key.suffix == ".pub" else key.with_name(f"{key.name}.pub")
    if public.is_file():
        return bare_key(public.read_text(encoding="utf-8", errors="replace"))
    if (derived := _keygen("-y", "-f", key)).returncode:
        raise _unusable(key, derived)
    return bare_key(derived.stdout.decode(errors="replace"))


def _keygen(*arguments: str | Path, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            ["ssh-keygen", *arguments],
            input=stdin,
            capture_output=True,
            timeout=_WAIT_SECONDS,
            env=os.environ | {"SSH_ASKPASS_REQUIRE": "never"},
            start_new_session=True,  # with no terminal, it cannot wait for a passphrase
        )
    except FileNotFoundError:
        raise LessonnetError("this network uses signatures; install OpenSSH 8.2 or later") from None
    except subprocess.TimeoutExpired:
        raise LessonnetError(f"ssh-keygen did not answer in {_WAIT_SECONDS} seconds") from None


def _unusable(key: Path, result: "subprocess.CompletedProcess[bytes]") -> UsageError:
    complaint = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return UsageError(
        f"cannot sign with {key} ({complaint}); "
        "name a private key with no passphrase, or the .pub file of a key in ssh-agent"
    )
