"""`load` and `export`: events from files, and back."""

import sys
from pathlib import Path

import click
from rich.console import Console

from lineage_backend.client.connection import Client
from lineage_backend.client.event_files import SUFFIXES, files_in, read_events
from .connection import client_options
from .terminal import counted, printable
from .upload import upload


@click.command()
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)
@client_options
def load(files: tuple[Path, ...], client: Client) -> None:
    """Post events from NDJSON, a JSON array, one event, a folder, .gz, or - for standard input.

    Good events are kept and bad ones listed. Loading a file again changes nothing.
    """
    console = Console(stderr=True)
    found = [file for path in files for file in _files(path, console)]
    loaded, faults = upload(client, found, read_events, console)
    lost = f"; {faults:,} could not be loaded" if faults else ""
    click.echo(f"Loaded {counted(loaded, 'event')}{lost}.")
    if faults:
        raise SystemExit(1)


@click.command()
@client_options
def export(client: Client) -> None:
    """Print every stored event as NDJSON, as it was received."""
    sys.stdout.buffer.writelines(client.stream("GET", "/api/v1/events/export"))
    sys.stdout.buffer.flush()


def _files(path: Path, console: Console) -> list[Path]:
    if not path.is_dir():
        return [path]
    files, others = files_in(path)
    kinds = f"{', '.join(SUFFIXES)}, or one of those with .gz"
    if not files:
        raise click.ClickException(printable(f"{path} holds no event files ({kinds})."))
    if others:
        skipped = f"{counted(len(others), 'file')} such as {others[0].name}"
        console.out(printable(f"{path}: skipping {skipped}; only {kinds}"), highlight=False)
    return files
