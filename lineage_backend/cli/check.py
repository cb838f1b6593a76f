"""`check`: what changed SQL would break."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend.sources.files.reading import Sources
from lineage_backend.sources.sql_events import SqlOrigin
from lineage_backend_client import Client
from . import sql_reports
from .asking import GATE_CLOSED, show_judged
from .check_comment import comment
from .connection import client_options
from .reports import FORMATS
from .sql_options import files_among, sources_for, sql_options
from .values import Parsed, choice

_TAG = "tag="


def _condition(text: str) -> str:
    if text != "values" and not (text.startswith(_TAG) and text.removeprefix(_TAG).strip()):
        raise BadInput(f"{text!r} is neither `values` nor such as `tag=PII`.")
    return text


@click.command()
@sql_options
@click.option(
    "--fail-if-any",
    is_flag=True,
    help=f"Exit with {GATE_CLOSED} if anything would break, or if that cannot be told.",
)
@click.option(
    "--fail-on",
    multiple=True,
    type=Parsed("values|tag=NAME", _condition),
    help="As --fail-if-any, and also if values change, or if that tag reaches a new table.",
)
@click.option(
    "--format", "style", type=choice(*FORMATS, "json"), default="markdown", show_default=True
)
@client_options
def check(
    files: tuple[Path, ...],
    fail_if_any: bool,
    fail_on: tuple[str, ...],
    style: str,
    client: Client,
    **given: Any,
) -> None:
    """Say what changed SQL would break, and which numbers it would change. It stores nothing.

    FILE is a .sql file, a folder of them, or a dbt target/ folder.
    """
    console = Console(stderr=True)
    sources = sources_for(listed := files_among(files, console), client, console, **given)
    options = SqlOrigin(**given | {"namespace": given["namespace"] or ""})
    body = f"[{','.join(text for file in listed for text in _events(file, sources, options))}]"
    tags = {"tag": [each.removeprefix(_TAG) for each in fail_on if each.startswith(_TAG)]}
    answer = client.call("POST", "/api/v1/sql/check", data=body.encode(), params=tags)
    reply = client.json(answer, "removed")
    formats = FORMATS | {"markdown": partial(comment, reply)}
    show_judged(
        style,
        reply,
        sql_reports.check(reply),
        fail_if_any=fail_if_any or bool(fail_on),
        formats=formats,
    )
    if reply["tagged"] or ("values" in fail_on and any(e["differences"] for e in reply["changes"])):
        sys.exit(GATE_CLOSED)


def _events(file: Path, sources: Sources, options: SqlOrigin) -> Iterator[str]:
    """What cannot be read is an error, since leaving it out would pass it."""
    try:
        for found in sources.to_check(file, options):
            if found.fault:
                raise BadInput(f"line {found.line}: {found.fault}")
            yield found.text
    except BadInput as error:
        raise LineageError(f"{file}: {error}") from None
