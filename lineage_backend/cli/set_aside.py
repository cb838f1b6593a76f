"""`set-aside`."""

import click

from lineage_backend_client import Client
from .connection import client_options
from .terminal import counted, printable

_ROUTE = "/api/v1/set-aside"


@click.command("set-aside")
@click.option("--retry", is_flag=True, help="Try to apply them again.")
@client_options
def set_aside(client: Client, retry: bool) -> None:
    """List the acknowledged events that could not be applied, up to 1,000, with the reasons.

    The exit status is 1 if any is left.
    """
    if retry:
        applied = client.json(client.call("POST", f"{_ROUTE}/retry"), "applied")["applied"]
        click.echo(f"Applied {counted(applied, 'event')}.")
    events = client.json(client.call("GET", _ROUTE), "events")["events"]
    for event in events:
        click.echo(f"{event['id']}  {printable(event['reason'])}")
    if events:
        raise SystemExit(1)
    click.echo("No event is set aside.")
