"""Turning the keyword options of `prove`, `loop` and `watch` into typed settings.

An option stands in for the setting of the same name, and must pass the same schema.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from lessonnet.errors import UsageError
from lessonnet.protocol.toml import find_violation
from lessonnet.workspace.proof_settings import LoopSettings, ProveSettings
from lessonnet.workspace.settings import Settings


def settings_for_prove(settings: Settings, options: Mapping[str, object]) -> ProveSettings:
    """Return the settings under [prove], with the options of `prove` applied."""
    # `force` is a parameter of its own and never arrives here, but a misspelling of it does.
    _check_names(options, known=(*ProveSettings._fields, "force"))
    return _prove_table(settings, options)


def settings_for_loop(
    settings: Settings, options: Mapping[str, object]
) -> tuple[ProveSettings, LoopSettings]:
    """Return the settings under [prove] and [loop], with the options of `loop` applied."""
    _check_names(options, known=(*ProveSettings._fields, *LoopSettings._fields))
    loop = settings.loop._replace(**_overrides(options, "loop", LoopSettings._fields))
    return _prove_table(settings, options), loop


def _prove_table(settings: Settings, options: Mapping[str, object]) -> ProveSettings:
    prove = settings.prove._replace(**_overrides(options, "prove", ProveSettings._fields))
    in_both = set(prove.lower_is_better) & set(prove.higher_is_better)
    if in_both:
        raise UsageError(
            f"the metric `{min(in_both)}` is in both `lower_is_better` and `higher_is_better` "
            "under [prove]; keep it in one"
        )
    return prove


def _check_names(options: Iterable[str], known: Sequence[str]) -> None:
    for name in options:
        if name in known:
            continue
        nearest = get_close_matches(name.lower(), known, n=1)
        hint = f"did you mean `{nearest[0]}`?" if nearest else f"use {', '.join(known)}"
        raise UsageError(f"`{name}` is not an option; {hint}")


def _overrides(options: Mapping[str, object], table: str, keys: Sequence[str]) -> dict[str, Any]:
    """Return the checked options that belong to one table. None means that one is not given."""
    given = {key: _as_toml_value(options[key]) for key in keys if options.get(key) is not None}
    if given:
        violation = find_violation({table: given}, "settings")
        if violation is not None:
            raise UsageError(f"an option cannot be used: {violation.message}")
    return given


def _as_toml_value(value: object) -> object:
    """Return a value as the settings file would hold it: a path as text, a tuple as a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [_as_toml_value(item) for item in value]
    return value
