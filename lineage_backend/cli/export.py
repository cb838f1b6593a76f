"""`export`."""

import sys

import click

from lineage_backend.cli.settings import config_option
from lineage_backend.client.connection import Client, client_option


@click.command()
@client_option
@config_option
def export(client: Client) -> None:
    """Print every stored event as NDJSON, as it was received."""
    sys.stdout.buffer.writelines(client.stream("GET", "/api/v1/events/export"))
    sys.stdout.buffer.flush()
