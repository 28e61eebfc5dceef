"""SHA-256 for short texts. Loading OpenSSL, as `hashlib` does, would slow the hook."""

import sys

_BUILT_IN_MODULE = "_sha2" if sys.version_info >= (3, 12) else "_sha256"

try:
    _sha256 = __import__(_BUILT_IN_MODULE).sha256
except ImportError:
    _sha256 = __import__("hashlib").sha256


def sha256_of(data: bytes) -> str:
    """Return the SHA-256 of some bytes, in hexadecimal."""
    return str(_sha256(data).hexdigest())
