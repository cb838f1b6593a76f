"""`replay`."""

import time
from typing import Any

import click
from rich.console import Console

from lineage_backend.core.errors import LineageError
from lineage_backend_client import Client
from lineage_backend_client.connection import OUTAGE_PATIENCE_S
from .connection import client_options
from .terminal import counted, progress_bar

_GO_ON = "Nothing is lost: run `lineage-backend replay` again to go on."
_LINE_EVERY_S = 5


@click.command()
@client_options
def replay(client: Client) -> None:
    """Rebuild all that is derived from the stored events.

    The server goes on taking events and answering. If this is interrupted, run it again.
    """
    click.echo(f"Replayed {counted(replay_all(client), 'event')}.")


def replay_all(client: Client) -> int:
    state = _post(client, "/api/v1/replay")
    try:
        return _finish(client, state)
    except LineageError as error:
        raise LineageError(f"{error}\n{_GO_ON}") from None
    except KeyboardInterrupt:
        raise LineageError(f"Interrupted. {_GO_ON}") from None


def _finish(client: Client, state: dict[str, Any]) -> int:
    """Take the remaining steps, and return how many events were replayed."""
    console, last_line = Console(stderr=True), time.monotonic()
    with progress_bar(console) as bar:
        task = bar.add_task("Replaying", total=None)
        while state["phase"] != "done":
            line = _described(state)
            bar.update(task, description=line, completed=state["replayed"], total=state["events"])
            if not console.is_terminal and time.monotonic() > last_line + _LINE_EVERY_S:
                console.out(line, highlight=False)
                last_line = time.monotonic()
            state = _post(client, "/api/v1/replay/step")
    return int(state["replayed"])


def _post(client: Client, path: str) -> dict[str, Any]:
    return client.json(client.call("POST", path, patience_s=OUTAGE_PATIENCE_S), "phase")


def _described(state: dict[str, Any]) -> str:
    if state["phase"] == "building":
        return f"{state['replayed']:,} of {counted(state['events'], 'event')}"
    return "Removing the old graph"
