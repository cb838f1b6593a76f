"""`purge`."""

from typing import Any

import click
from rich.console import Console

from lineage_backend.core.errors import LineageError
from lineage_backend_client import Client
from .connection import client_options
from .settings import setting
from .terminal import counted, printable, progress_bar
from .values import MOMENT


# None of these is a setting: a value left in the environment must not choose what is removed.
@click.command()
@click.option("--run", "run_id", metavar="ID", help="The events of this run.")
@click.option("--job", help="The events of this job; give its --namespace too.")
@click.option("--namespace", help="The events of its jobs, and dataset events about its datasets.")
@click.option("--user", help="Take this name off the queries from logs, which then have none.")
@click.option("--after", type=MOMENT, help="Events dated from this time or age on.")
@click.option("--before", type=MOMENT, help="Events dated before this time or age.")
@setting("--dry-run", is_flag=True, help="Count and show them, and remove nothing.")
@client_options
def purge(client: Client, dry_run: bool, **chosen: str | None) -> None:
    """Remove the events that meet every condition. The graph is then as if they had never come.

    It rebuilds the graph from the other events, while the server runs.
    """
    if all(value is None for value in chosen.values()):
        raise click.UsageError(
            "Name the events: --run, --job, --namespace, --user, --after or --before."
        )
    if chosen["job"] is not None and chosen["namespace"] is None:
        raise click.UsageError("--job needs the job's --namespace.")
    state: dict[str, Any] = {}
    with progress_bar(Console(stderr=True)) as bar:
        task = bar.add_task("Searching", total=None)
        asked = chosen | {"dry_run": dry_run}
        for state in client.stream_lines("POST", "/api/v1/purge", params=asked):
            bar.update(task, description=_described(state))
    if state.get("phase") != "done":
        raise LineageError(f"It stopped early. {state.get('message') or ''}\nRun it again.")
    for event in state["examples"]:
        click.echo(printable("  ".join(filter(None, event.values()))))
    if more := state["events"] - len(state["examples"]):
        click.echo(f"and {more:,} more")
    verb = "Would remove" if dry_run else "Removed"
    click.echo(
        f"{verb}{' the name from' * bool(chosen['user'])} {counted(state['events'], 'event')}."
    )


def _described(state: dict[str, Any]) -> str:
    if state["phase"] == "searching":
        return f"Read {counted(state['read'], 'event')}"
    return f"Replayed {counted(state['replayed'], 'event')}"
