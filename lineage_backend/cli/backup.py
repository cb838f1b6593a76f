"""`backup` and `restore`."""

import gzip
import os
import tempfile
from pathlib import Path

import click
from more_itertools import constrained_batches
from rich.console import Console

from lineage_backend.client import backup_files
from lineage_backend.client.connection import OUTAGE_PATIENCE_S, Client
from lineage_backend.core.errors import BadInput, LineageError
from .connection import client_options
from .replay import replay_all
from .settings import setting
from .terminal import counted
from .upload import upload

_ROUTE = "/api/v1/restore"
_CHUNK_BYTES = 512 << 10


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@client_options
def backup(file: Path, client: Client) -> None:
    """Save the events, people's edits and databuilder's loads in FILE, as gzip.

    The server goes on running. FILE is replaced only by a whole backup.
    """
    if file.exists() and not file.is_file():
        raise LineageError(f"{file}: not a plain file")
    with tempfile.TemporaryDirectory(dir=file.absolute().parent, prefix=".backup-") as folder:
        draft = Path(folder, file.name)
        # Raw events can hold passwords.
        draft.touch(mode=0o600)
        with draft.open("wb") as output:
            with gzip.open(output, "wb", compresslevel=3) as packed:
                packed.writelines(client.stream("GET", "/api/v1/backup"))
            output.flush()
            os.fsync(output.fileno())
        contents = _checked(draft, "The server's answer")
        draft.replace(file)
    click.echo(f"Saved {_described(contents)} in {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@setting("--merge", is_flag=True, help="Add to a store that is not empty, or finish a restore.")
@client_options
def restore(file: Path, merge: bool, client: Client) -> None:
    """Put a backup into a running server whose store is empty."""
    contents, store = _checked(file, str(file)), client.json(client.call("GET", _ROUTE), "empty")
    if not (store["empty"] or merge):
        raise LineageError("The store is not empty. --merge adds the backup to what it holds.")
    if store["key_rules"] != contents.header.key_rules:
        had = contents.header.key_rules or "none"
        click.echo(f"Warning: the server has other key rules than the backup had: {had}", err=True)
    for chunk in constrained_batches(backup_files.record_lines(file), _CHUNK_BYTES, strict=False):
        client.call("POST", _ROUTE, data=b"[%s]" % b",".join(chunk), patience_s=OUTAGE_PATIENCE_S)
    if contents.records:
        replay_all(client)
    files = [file] if contents.events else []
    if faults := upload(client, files, backup_files.events_in, Console(stderr=True))[1]:
        raise LineageError(
            f"{counted(faults, 'event')} could not be restored. "
            "Raise the server's limits if they are the cause, and restore again with --merge."
        )
    click.echo(f"Restored {_described(contents)}.")


def _checked(file: Path, called: str) -> backup_files.Contents:
    try:
        return backup_files.checked(file)
    except BadInput as error:
        raise LineageError(f"{called}: {error}.") from None


def _described(contents: backup_files.Contents) -> str:
    events, rows = counted(contents.events, "event"), counted(contents.records, "row")
    return f"{events} and {rows} of loads and edits"
