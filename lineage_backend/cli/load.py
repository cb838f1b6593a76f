"""`load` and `export`: events from files, and back."""

import sys
from pathlib import Path
from typing import Any

import click
from more_itertools import chunked
from rich.console import Console

from lineage_backend_client import Client
from .connection import client_options
from .sql_options import files_among, sources_for, sql_options, user_names_option
from .sql_reports import coverage_lines
from .terminal import counted, printable
from .upload import upload


@click.command()
@sql_options
@click.option("--site", help="The name of a Superset or of a LookML project, if you have several.")
@user_names_option
@client_options
def load(files: tuple[Path, ...], client: Client, **given: Any) -> None:
    """Post events, .sql files, a query log, a dbt target/ folder or dashboards.

    Events are NDJSON, a JSON array or one event, and a log is CSV or NDJSON. FILE may be a folder,
    .gz, or - for standard input. What is good is kept and the rest listed. Loading a file again
    changes nothing, but that the jobs of the .sql files that have left a folder are retired.
    Dashboards are Superset's export, a LookML folder or a JSON file.
    """
    console = Console(stderr=True)
    sources = sources_for(listed := files_among(files, console), client, console, **given)
    loaded, faults = upload(client, listed, sources.read, console)
    lost = f"; {faults:,} could not be loaded" if faults else ""
    click.echo(f"Loaded {counted(loaded, 'event')}{lost}.")
    if gone := list(sources.sql_files.retirements(files)):
        failed = sum(len(client.post_events(part)[0]) for part in chunked(gone, 500))
        click.echo(f"Retired {counted(len(gone) - failed, 'job')} whose SQL is no longer there.")
        faults += failed
    asked = [
        {"namespace": each, "limit": min(loaded, 10_000)} for each in sorted(sources.job_namespaces)
    ]
    asked += ({"namespace": each, "source": source} for each, source in sources.sql_files.sources)
    for query in asked if loaded else ():
        coverage = client.json(client.call("GET", "/api/v1/sql/coverage", params=query), "jobs")
        for line in filter(None, coverage_lines(coverage, sources.sql_files.place_of)):
            click.echo(printable(line))
    if faults:
        raise SystemExit(1)


@click.command()
@client_options
def export(client: Client) -> None:
    """Print every stored event as NDJSON, as it was received."""
    sys.stdout.buffer.writelines(client.stream("GET", "/api/v1/events/export"))
    sys.stdout.buffer.flush()
