"""Each option is also an environment variable and a key of a TOML file."""

import json
import os
import tomllib
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import click

from lineage_backend.core.decoding import read_text
from lineage_backend.core.errors import BadInput

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 5002
KEY_RULES = "key_rules"
NAMES = "names"
_FILE_SETTINGS = "lineage_backend.settings"
KAFKA = "kafka"
ALERTS = "alerts"
SOURCES = "sources"
# A secret has no flag, since other users of a machine can read its command lines.
_SECRETS = (
    "neo4j_password",
    "api_key",
    "read_keys",
    "write_keys",
    "admin_keys",
    "source_password",
    KAFKA,
    ALERTS,
    SOURCES,
)
_SECTIONS = (KEY_RULES, "forward", ALERTS, SOURCES)
_LISTS = ("read_keys", "write_keys", "admin_keys", "allowed_hosts", "topic", "brokers")
_Command = TypeVar("_Command", bound=Callable[..., Any])


def setting(flag: str, *names: str, **details: Any) -> Callable[[_Command], _Command]:
    key = _key(flag.partition("/")[0])
    details.setdefault("show_default", True)
    return click.option(flag, *names, envvar=_variable(key), **details)


def several(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def add(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def config_option(command: _Command) -> _Command:
    return click.option(
        "--config",
        type=click.Path(dir_okay=False, exists=True, path_type=Path),
        envvar="LINEAGE_CONFIG",
        is_eager=True,
        expose_value=False,
        callback=_use_file,
        help="A TOML file of settings.",
    )(command)


def flagless_setting(key: str) -> str | None:
    """Read a setting that the current command has no flag for."""
    in_file = click.get_current_context().meta.get(_FILE_SETTINGS, {})
    return os.environ.get(_variable(key)) or in_file.get(key) or None


def _use_file(context: click.Context, parameter: click.Parameter, file: Path | None) -> None:
    from_environment = (
        context.get_parameter_source("config") == click.core.ParameterSource.ENVIRONMENT
    )
    # `--config` before the command's name outranks the variable, which is met again after it.
    if file and not (from_environment and _FILE_SETTINGS in context.meta):
        try:
            context.meta[_FILE_SETTINGS] = _read(file, _options(context.find_root().command))
        except (BadInput, OSError, tomllib.TOMLDecodeError) as error:
            raise click.BadParameter(f"{file}: {error}", context, parameter) from None
    if context.parent:
        in_file = context.meta.get(_FILE_SETTINGS, {})
        options = _options(context.command).items()
        context.default_map = {str(o.name): in_file[key] for key, o in options if key in in_file}


def _read(file: Path, options: dict[str, click.Option]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for spelling, value in tomllib.loads(read_text(file)).items():
        key = _key(spelling)
        if key in _SECTIONS and not isinstance(value, str):
            value = json.dumps([value] if isinstance(value, dict) else value, default=str)
        elif key in (KAFKA, NAMES) and isinstance(value, dict):
            value = json.dumps(value, default=str)
        elif key in _LISTS and isinstance(value, list):
            value = ",".join(map(str, value))
        if isinstance(value, dict | list):
            sections = f"{', '.join(f'[[{each}]]' for each in _SECTIONS)}, [{NAMES}] and [{KAFKA}]"
            raise BadInput(f"{spelling}: must be one value; the only sections are {sections}")
        if key not in options and key not in _SECRETS:
            near = get_close_matches(key, [*options, *_SECRETS], n=1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise BadInput(f"{spelling}: no such setting{hint}")
        if key in settings:
            raise BadInput(f"{spelling}: set twice")
        settings[key] = _checked(spelling, str(value), options.get(key), file.parent)
    return settings


def _checked(spelling: str, text: str, option: click.Option | None, folder: Path) -> str:
    if option is None:
        return text
    if isinstance(option.type, click.Path):
        text = str(folder / Path(text).expanduser())
    try:
        option.type.convert(text, option, None)
    except click.BadParameter as error:
        raise BadInput(f"{spelling}: {error.message}") from None
    return text


def _options(command: click.Command) -> dict[str, click.Option]:
    if isinstance(command, click.Group):
        return {k: o for each in command.commands.values() for k, o in _options(each).items()}
    return {
        _key(parameter.opts[0]): parameter
        for parameter in command.params
        if isinstance(parameter, click.Option) and parameter.expose_value and parameter.envvar
    }


def _key(spelling: str) -> str:
    return spelling.lstrip("-").replace("-", "_").lower()


def _variable(key: str) -> str:
    return f"LINEAGE_{key.upper()}"
