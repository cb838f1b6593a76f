"""`correct` and `corrections`."""

import tomllib
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from lineage_backend.core.decoding import read_text
from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend_client import Client
from lineage_backend_client.replies.corrections import Corrections
from .asking import asked, show
from .connection import client_options
from .reports import Report
from .terminal import counted


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@client_options
def correct(file: Path, client: Client) -> None:
    """Apply a TOML file of corrections. What has left the file since last time is undone."""
    try:
        document = tomllib.loads(read_text(file))
        if not document:
            # A file that was cut short must not undo all that it held.
            raise BadInput("it is empty. To undo all of its corrections, write `edges = []` in it")
        given = msgspec.convert(document, Corrections)
    except (BadInput, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise LineageError(f"{file}: {error}") from None
    client.correct(replace(given, file=given.file or file.name))
    edges, datasets = counted(len(given.edges), "edge"), counted(len(given.datasets), "dataset")
    click.echo(f"Corrected {edges} and {datasets}.")


@click.command()
@asked
def corrections(style: str, client: Client) -> None:
    """List the edges that people have added or hidden."""
    edges = client.corrections()
    rows = [(each.action, each.source.name, each.target.name, each.note) for each in edges]
    report = Report(
        f"{counted(len(rows), 'corrected edge')}.", "", ("action", "source", "target", "note"), rows
    )
    show(style, {"edges": msgspec.to_builtins(edges)}, report)
