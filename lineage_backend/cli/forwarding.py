"""`forwarding`."""

import click

from lineage_backend_client import Client
from .connection import client_options
from .settings import setting
from .terminal import printable

_ROUTE = "/api/v1/forwarding"


@click.command()
@setting("--skip", metavar="TARGET", help="Give up the event that this target is stuck at.")
@setting("--forget", metavar="TARGET", help="Stop keeping events for this target.")
@client_options
def forwarding(client: Client, **actions: str | None) -> None:
    """Show how far each target of --forward has got."""
    for action, name in actions.items():
        if name:
            client.call("POST", _ROUTE, params={"name": name, "action": action})
    targets = client.json(client.call("GET", _ROUTE), "targets")["targets"]
    for target in targets:
        fault = f"; last try: {target['fault']}" if target["fault"] else ""
        counts = f"{target['waiting']:,} waiting, {target['refused']:,} refused"
        click.echo(printable(f"{target['name']}: {counts}{fault}"))
    if not targets:
        click.echo("There is no target. `serve --forward URL` adds one.")
