"""The `--url` option, which gives a command its connection to the server."""

from collections.abc import Callable

import click

from lineage_backend_client import Client
from .settings import DEFAULT_HOST, DEFAULT_PORT, config_option, flagless_setting, setting, several


def local_url(host: str, port: object) -> str:
    """Return where a server that listens on `host` is reached from its own machine."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


DEFAULT_URL = local_url(DEFAULT_HOST, DEFAULT_PORT)


def client_option(command: Callable[..., None]) -> Callable[..., None]:
    return setting(
        "--url",
        "client",
        metavar="URL",
        default=_own_server,
        show_default=DEFAULT_URL,
        callback=_connect,
        help="The server.",
    )(command)


def _own_server() -> str:
    host, port = flagless_setting("host"), flagless_setting("port")
    return local_url(host or DEFAULT_HOST, port or DEFAULT_PORT)


def _connect(context: click.Context, parameter: click.Parameter, url: str) -> Client:
    key = (flagless_setting("api_key") or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise click.UsageError("api_key: must be one line of ASCII")
    try:
        return Client(url, key)
    except ValueError as error:
        raise click.BadParameter(str(error), context, parameter) from None


client_options = several(client_option, config_option)
