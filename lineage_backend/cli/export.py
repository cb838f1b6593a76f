"""`export`."""

import sys

import click
import requests

from lineage_backend.cli.client import Client, client_option
from lineage_backend.cli.settings import config_option
from lineage_backend.errors import LineageError


@click.command()
@client_option
@config_option
def export(client: Client) -> None:
    """Print every stored event as NDJSON, as it was received."""
    output = sys.stdout.buffer
    with client.call("GET", "/api/v1/events/export", stream=True) as reply:
        try:
            for chunk in reply.iter_content(1 << 16):
                output.write(chunk)
        except requests.RequestException:
            raise LineageError("The server broke off: this export is incomplete.") from None
    output.flush()
