"""Asks a route under `graph/`, and prints its reply in the format that was chosen."""

import json
import sys
from collections.abc import Callable, Mapping

import click

from lineage_backend_client import Client
from .analysis_reports import Reply
from .connection import client_options
from .reports import FORMATS, Report
from .settings import several
from .terminal import printable
from .values import choice

GATE_CLOSED = 3
_Formats = Mapping[str, Callable[[Report], str]]
asked = several(
    click.option(
        "--format", "style", type=choice(*FORMATS, "json"), default="table", show_default=True
    ),
    client_options,
)


def answer(
    route: str,
    field: str,
    report: Callable[[Reply], Report],
    /,
    client: Client,
    style: str,
    fail_if_any: bool = False,
    **query: object,
) -> Reply:
    reply = client.json(client.call("GET", f"/api/v1/graph/{route}", params=query), field)
    show_judged(style, reply, report(reply), fail_if_any=fail_if_any)
    return reply


def show_judged(
    style: str, reply: Reply, report: Report, *, fail_if_any: bool, formats: _Formats = FORMATS
) -> None:
    """The gate passes only on a "no"."""
    doubts = [(each["reason"], each["remedy"]) for each in reply.get("doubts", ())]
    show(style, reply, report._replace(doubts=doubts), formats)
    if reply.get("truncated"):
        remedy = "raise --limit" if "verdict" in reply else "lower --depth, or shorten the period"
        click.echo(f"The answer was cut short, so there may be more; {remedy}.", err=True)
    elif doubts and style == "csv":
        click.echo(f"Not known: {printable(doubts[0][0])}", err=True)
    if fail_if_any and reply.get("verdict") != "no":
        sys.exit(GATE_CLOSED)


def show(style: str, reply: object, report: Report, formats: _Formats = FORMATS) -> None:
    click.echo(
        f"{json.dumps(reply, indent=2)}\n" if style == "json" else formats[style](report), nl=False
    )
