"""`export`."""

import sys

import click

from lineage_backend.cli.connection import client_options
from lineage_backend.client.connection import Client


@click.command()
@client_options
def export(client: Client) -> None:
    """Print every stored event as NDJSON, as it was received."""
    sys.stdout.buffer.writelines(client.stream("GET", "/api/v1/events/export"))
    sys.stdout.buffer.flush()
