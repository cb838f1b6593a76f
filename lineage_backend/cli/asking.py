"""Asks a route under `graph/`, and prints its reply in the format that was chosen."""

import json
from collections.abc import Callable

import click

from lineage_backend_client import Client
from . import analysis_reports
from .connection import client_options
from .reports import FORMATS, Report
from .settings import several
from .values import choice

asked = several(
    click.option(
        "--format", "style", type=choice(*FORMATS, "json"), default="table", show_default=True
    ),
    client_options,
)


def answer(
    route: str,
    field: str,
    report: Callable[[analysis_reports.Reply], Report],
    /,
    client: Client,
    style: str,
    **query: object,
) -> analysis_reports.Reply:
    reply = client.json(client.call("GET", f"/api/v1/graph/{route}", params=query), field)
    show(style, reply, report(reply))
    if reply.get("truncated"):
        remedy = "; raise --limit" if "limit" in query else "; lower --depth" * ("depth" in query)
        click.echo(f"The walk was cut short, so there may be more{remedy}.", err=True)
    return reply


def show(style: str, reply: object, report: Report) -> None:
    click.echo(
        f"{json.dumps(reply, indent=2)}\n" if style == "json" else FORMATS[style](report), nl=False
    )
