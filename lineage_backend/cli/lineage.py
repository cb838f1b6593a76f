"""`lineage`."""

import json

import click
import msgspec
from click.core import ParameterSource

from lineage_backend_client import Client
from lineage_backend_client.replies.graph import GraphReply
from . import drawing
from .connection import client_options
from .settings import setting
from .values import MOMENT, choice

_DRAWINGS = {"tree": drawing.as_tree, "dot": drawing.as_dot, "mermaid": drawing.as_mermaid}


@click.command()
@click.argument("name")
@setting("--namespace", help="Needed only if several namespaces have NAME.")
@setting("--column", help="Follow one column.")
@setting("--direction", type=choice("upstream", "downstream", "both"), default="both")
@setting("--depth", type=click.IntRange(min=0), default=3, help="Hops; 0 is no limit.")
@setting("--include-indirect", is_flag=True, help="With --column: also filters, joins and sorts.")
@setting("--include-deleted", is_flag=True, help="Show deleted datasets, and bridge none.")
@setting("--as-of", type=MOMENT, help="The graph as it was then: a time, or an age such as 7d.")
@setting("--since", type=MOMENT, help="Leave out edges not confirmed since then.")
@setting("--include-retired", is_flag=True, help="Add every edge that was ever stated.")
@setting("--limit", type=click.IntRange(min=1), default=10_000, help="The most nodes to show.")
@setting("--format", "style", type=choice("json", *_DRAWINGS), default="tree")
@client_options
def lineage(name: str, namespace: str | None, style: str, client: Client, **walk: object) -> None:
    """Print the lineage of NAME: a dataset's name or its end, a job's name, or a key."""
    root = {"find": name, "namespace": namespace, "include_filters": bool(walk["column"])}
    reply = client.json(client.call("GET", "/api/v1/graph/lineage", params=root | walk), "root")
    if style == "json":
        click.echo(json.dumps(reply, indent=2))
    else:
        click.echo("\n".join(_DRAWINGS[style](msgspec.convert(reply, GraphReply))))
    if reply["truncated"]:
        click.echo(f"Only the nearest {walk['limit']} nodes are shown; raise --limit.", err=True)
    levels = {
        node[f"{side}_level"] for node in reply["nodes"] for side in ("upstream", "downstream")
    }
    chosen = click.get_current_context().get_parameter_source("depth") != ParameterSource.DEFAULT
    if walk["depth"] in levels and not chosen:
        click.echo(f"Shown to depth {walk['depth']}; --depth 0 shows all there is.", err=True)
