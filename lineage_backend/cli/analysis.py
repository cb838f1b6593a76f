"""`impact`, `why`, `diff`, `path` and `tagged`.

Their options are no settings: a `limit` that was saved for `lineage` must not cut a gate short.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from lineage_backend.client.connection import Client
from . import analysis_reports
from .connection import client_options
from .reports import FORMATS, Report
from .settings import several
from .values import MOMENT, choice

GATE_CLOSED = 3
_option = partial(click.option, show_default=True)
_named = several(
    click.argument("name"),
    _option("--namespace", help="Needed only if several namespaces have NAME."),
)
_limit = _option("--limit", type=click.IntRange(min=1), help="The most nodes to walk.")
_as_of = _option("--as-of", type=MOMENT, help="As it was then: a time, or an age such as 7d.")
_asked = several(
    _option("--format", "style", type=choice(*FORMATS, "json"), default="table"), client_options
)


@click.command()
@_named
@_option("--column", help="Follow one column, with its indirect uses.")
@_option("--fail-if-any", is_flag=True, help=f"Exit with {GATE_CLOSED} if anything is listed.")
@_limit
@_asked
def impact(fail_if_any: bool, **given: Any) -> None:
    """List what breaks if NAME changes: datasets, columns, jobs and dashboards."""
    reply = _answer("impact", "affected", analysis_reports.impact, **given)
    if fail_if_any and (reply["affected"] or reply["truncated"]):
        sys.exit(GATE_CLOSED)


@click.command()
@_named
@_as_of
@_option("--since", type=MOMENT, help="Changes count from then on.")
@_option("--depth", type=click.IntRange(min=0), default=0, help="Hops; 0 is no limit.")
@_limit
@_asked
def why(**given: Any) -> None:
    """List what could explain bad or late data in NAME, the earliest first."""
    _answer("why", "findings", analysis_reports.why, **given)


@click.command()
@_named
@_option("--from", type=MOMENT, required=True, help="A time, or an age such as 7d.")
@_option("--to", type=MOMENT, help="By default, now.")
@_option("--direction", type=choice("upstream", "downstream", "both"), default="both")
@_option("--depth", type=click.IntRange(min=0), default=1, help="Hops; 0 is no limit.")
@_asked
def diff(**given: Any) -> None:
    """List the edges and columns that came and went around NAME, and the runs that did it."""
    _answer("diff", "changes", analysis_reports.diff, **given)


@click.command()
@click.argument("from")
@click.argument("to")
@_option("--from-column", help="With --to-column.")
@_option("--to-column", help="With --from-column.")
@_option("--include-indirect", is_flag=True, help="Also filters, joins and sorts between columns.")
@_as_of
@_limit
@_asked
def path(**given: Any) -> None:
    """Print a shortest way between two datasets or columns, each a name or an Amundsen key."""
    _answer("path", "edges", analysis_reports.path, **given)


@click.command()
@click.argument("tag")
@_limit
@_asked
def tagged(**given: Any) -> None:
    """List the columns that have TAG, and those that their values reach unmasked."""
    _answer("tagged", "columns", analysis_reports.tagged, **given)


def _answer(
    route: str,
    field: str,
    report: Callable[[analysis_reports.Reply], Report],
    /,
    client: Client,
    style: str,
    **query: object,
) -> analysis_reports.Reply:
    if "name" in query and not query["namespace"]:
        query |= {"find": query["name"], "name": None, "namespace": None}
    reply = client.json(client.call("GET", f"/api/v1/graph/{route}", params=query), field)
    if style == "json":
        click.echo(json.dumps(reply, indent=2))
    else:
        click.echo(FORMATS[style](report(reply)), nl=False)
    if reply["truncated"]:
        remedy = "raise --limit" if "limit" in query else "lower --depth"
        click.echo(f"The walk was cut short, so there may be more; {remedy}.", err=True)
    return reply
