"""`prune`."""

import click
from rich.console import Console

from lineage_backend.core.errors import LineageError
from lineage_backend_client import Client
from .connection import client_options
from .settings import setting
from .terminal import counted, progress_bar
from .values import MOMENT


@click.command()
@setting("--older-than", type=MOMENT, required=True, help="An age such as 90d, or a time.")
@setting("--dry-run", is_flag=True, help="Count, and remove nothing.")
@client_options
def prune(older_than: str, dry_run: bool, client: Client) -> None:
    """Remove the old runs and events that later ones repeat. No current lineage changes.

    It works in small steps while the server runs, and is safe to interrupt.
    """
    asked = {"before": older_than, "dry_run": dry_run}
    state = {"read": 0, "events": 0, "runs": 0, "done": False}
    with progress_bar(Console(stderr=True)) as bar:
        task = bar.add_task("Pruning", total=None)
        for state in client.stream_lines("POST", "/api/v1/prune", params=asked):
            bar.update(task, description=f"Read {counted(state['read'], 'event')}")
    gone = f"{state['events']:,} of {counted(state['read'], 'event')} before {older_than[:19]}"
    click.echo(
        f"{'Would remove' if dry_run else 'Removed'} {gone}, with {counted(state['runs'], 'run')}."
    )
    if not state["done"]:
        raise LineageError(f"It stopped early. {state.get('message', '')}")
