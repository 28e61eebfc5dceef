"""`lessonnet config`: read or change a setting."""

import json
from pathlib import Path

import click

from lessonnet.api.configuring import Setting, mend_setting
from lessonnet.cli import options
from lessonnet.cli.output import print_json, say, say_error, warn
from lessonnet.errors import UsageError


# A value may start with a hyphen, and is then refused for what it is and not as an option.
@click.command("config", cls=options.Command, context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Take it out, so that its default applies.")
@options.as_json
def command(key: str, value: str | None, unset: bool, as_json: bool) -> None:
    """Read or change a setting.

    KEY is dotted, and a table's name shows all that is in it. The file keeps its comments.

    \b
        lessonnet config recall.withhold 0
        lessonnet config policy.block_agents mallory,eve
    """
    if value is not None and (unset or value.startswith("--")):
        raise UsageError("pass KEY, KEY VALUE or KEY --unset (see `lessonnet config --help`)")
    setting = _read_or_change(key, value, unset=unset)
    if as_json:
        print_json(setting)
    elif value is not None or unset:
        say(f"{key} is now {_as_text(setting.value) or 'not set'}, in {setting.path}")
    elif isinstance(setting.value, dict):
        _print_table(key, setting.value)
    elif setting.value is None:
        say_error(f"{key} is not set in {setting.path}")
    else:
        say(_as_text(setting.value))


def _read_or_change(key: str, value: str | None, *, unset: bool) -> Setting:
    try:
        workspace = options.workspace()
    except UsageError:
        if value is None and not unset:
            raise
        return mend_setting(Path.cwd(), key, value, warn)
    return workspace.config(key, value, unset=unset)


def _print_table(key: str, table: dict[str, object]) -> None:
    for name, value in table.items():
        if isinstance(value, dict):
            _print_table(f"{key}.{name}", value)
        else:
            say(f"{key}.{name} = {json.dumps(value, ensure_ascii=False)}")


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
