"""The TOML files that people write, checked by their schemas in words that people can act on."""

import re
import tomllib
from difflib import get_close_matches
from typing import Any

from lessonnet.errors import FormatError
from lessonnet.protocol.document import decode
from lessonnet.protocol.schemas import FORMAT_VERSION, is_valid, load_schema

MAX_TOML_BYTES = 4 * 1024 * 1024

_TYPES = {
    "string": "text in quotes",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list in [brackets]",
    "object": "a table",
}


def parse_toml(data: bytes, schema: str) -> dict[str, Any]:
    if len(data) > MAX_TOML_BYTES:
        raise FormatError(f"over the limit of {MAX_TOML_BYTES // 1024**2} MiB for a TOML file")
    try:
        stored = tomllib.loads(text := decode(data))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r" \(at line (\d+), column \d+\)$", str(error))
        cause = f"not valid TOML ({str(error).removesuffix(line[0] if line else '')})"
        raise FormatError(cause, int(line[1]) if line else None) from None
    except (RecursionError, ValueError):
        raise FormatError("holds nesting or a number that cannot be read") from None
    version = stored.get("version", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise FormatError(f"has format version {version}; upgrade lessonnet to read it")
    if not is_valid(schema, stored):
        keys, complaint = _complaint(stored, load_schema(schema))
        raise FormatError(complaint, _line_of(keys, text))
    return stored


def _line_of(keys: list[str], text: str) -> int | None:
    """Where a nested key is written. tomllib keeps no positions."""
    at = None
    for key in keys:
        written = re.compile(rf"(?m)^[^#=\n]*?(?<![\w-]){re.escape(key)}(?![\w-])")
        if found := written.search(text, at or 0):
            at = found.start()
    return None if at is None else text.count("\n", 0, at) + 1


def _complaint(stored: dict[str, Any], schema: dict[str, Any]) -> tuple[list[str], str]:
    """The keys that lead to the first fault, and what it is."""
    from jsonschema import Draft202012Validator

    error: Any = next(Draft202012Validator(schema).iter_errors(stored), None)
    if error is None:
        return [], "holds `nan` or `inf`, where a number is needed"
    path = [str(part) for part in error.absolute_path]
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        near = get_close_matches(key.lower(), known, n=1)
        hint = f"did you mean `{near[0]}`?" if near else f"use {', '.join(known)}"
        for table, inner in known.items():
            inner = schema["$defs"][inner["$ref"].split("/")[-1]] if "$ref" in inner else inner
            if key in inner.get("properties", ()):
                hint = f"put it under [{'.'.join([*path, table])}]"
        return [*path, key], f"`{'.'.join([*path, key])}` is not a setting; {hint}"
    if error.validator == "type":
        return path, f"`{'.'.join(path)}` must be {_TYPES[error.validator_value]}"
    if error.validator == "pattern":  # the value is not repeated: it may be a private key
        return path, f"`{'.'.join(path)}` must be {error.schema['title']}"
    return path, f"`{'.'.join(path)}`: {error.message[:200]}"
