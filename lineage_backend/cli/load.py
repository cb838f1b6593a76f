"""`load` and `export`: events from files, and back."""

import sys
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from lineage_backend_client import Client
from .connection import client_options
from .sql_options import files_among, sources_for, sql_options
from .sql_reports import coverage_lines
from .terminal import counted, printable
from .upload import upload


@click.command()
@sql_options
@client_options
def load(files: tuple[Path, ...], client: Client, **given: Any) -> None:
    """Post events, .sql files, a query log or a dbt target/ folder.

    Events are NDJSON, a JSON array or one event, and a log is CSV or NDJSON. FILE may be a folder,
    .gz, or - for standard input. What is good is kept and the rest listed. Loading a file again
    changes nothing.
    """
    console = Console(stderr=True)
    sources = sources_for(client, console, **given)
    loaded, faults = upload(client, files_among(files, console), sources.read, console)
    lost = f"; {faults:,} could not be loaded" if faults else ""
    click.echo(f"Loaded {counted(loaded, 'event')}{lost}.")
    for namespace in sorted(sources.job_namespaces) if loaded else ():
        asked = {"namespace": namespace, "limit": min(loaded, 10_000)}
        coverage = client.json(client.call("GET", "/api/v1/sql/coverage", params=asked), "jobs")
        for line in filter(None, coverage_lines(coverage)):
            click.echo(printable(line))
    if faults:
        raise SystemExit(1)


@click.command()
@client_options
def export(client: Client) -> None:
    """Print every stored event as NDJSON, as it was received."""
    sys.stdout.buffer.writelines(client.stream("GET", "/api/v1/events/export"))
    sys.stdout.buffer.flush()
