"""`check`: what changed SQL would break."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from lineage_backend.client.sources import Sources
from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend_client import Client
from . import sql_reports
from .analysis import GATE_CLOSED, would_break
from .connection import client_options
from .reports import FORMATS
from .sql_options import files_among, sources_for, sql_options
from .values import choice


@click.command()
@sql_options
@click.option(
    "--fail-if-any",
    is_flag=True,
    help=f"Exit with {GATE_CLOSED} if anything may break, or some SQL is not understood.",
)
@click.option(
    "--format", "style", type=choice(*FORMATS, "json"), default="markdown", show_default=True
)
@client_options
def check(
    files: tuple[Path, ...], fail_if_any: bool, style: str, client: Client, **given: Any
) -> None:
    """List the columns that changed SQL would remove, and what would break. It stores nothing.

    FILE is a .sql file, a folder of them, or a dbt target/ folder.
    """
    console = Console(stderr=True)
    sources = sources_for(client, console, **given)
    texts = [text for file in files_among(files, console) for text in _events(file, sources)]
    answer = client.call("POST", "/api/v1/sql/check", data=f"[{','.join(texts)}]".encode())
    reply = client.json(answer, "removed")
    if style == "json":
        click.echo(json.dumps(reply, indent=2))
    else:
        click.echo(FORMATS[style](sql_reports.check(reply)), nl=False)
    is_unsure = reply["not_understood"] or reply["truncated"]
    if fail_if_any and (is_unsure or any(would_break(each) for each in reply["removed"])):
        sys.exit(GATE_CLOSED)


def _events(file: Path, sources: Sources) -> Iterator[str]:
    """What cannot be read is an error, since leaving it out would pass it."""
    try:
        for found in sources.read(file, lambda _: None):
            if found.fault:
                raise BadInput(f"line {found.line}: {found.fault}")
            yield found.text
        if sources.uncompiled:
            raise BadInput("its SQL is not all compiled, so it cannot be checked")
    except BadInput as error:
        raise LineageError(f"{file}: {error}") from None
