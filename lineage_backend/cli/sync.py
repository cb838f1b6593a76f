"""`sync`. SQLAlchemy is imported late, so that the other commands start quickly."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import click
from rich.console import Console

from lineage_backend.core.errors import LineageError
from lineage_backend.core.times import SECOND, now, parse_time
from lineage_backend.naming.dashboards import is_dashboard
from lineage_backend.openlineage.facets import SYNC_JOBS, SyncScope
from lineage_backend.sources.dashboards.superset_api import Superset, is_superset
from lineage_backend.sources.source import numbered
from lineage_backend.sources.sql_events import job_deletion_text
from lineage_backend.sources.syncing import Source, Sync, Synced
from lineage_backend_client import Client
from .connection import client_options
from .settings import flagless_setting
from .sql_options import user_names_option
from .sql_reports import coverage_lines
from .terminal import printable
from .upload import upload_events

_NAMES_SHOWN = 10
_Opened = Callable[[], AbstractContextManager[Source]]


@click.command()
@click.argument("source_url", metavar="URL", envvar="LINEAGE_SOURCE_URL")
@click.option("--namespace", help="Of its tables, if your producers call the host otherwise.")
@click.option("--include", multiple=True, help="Only these, such as 'mart' or 'raw.orders_*'.")
@click.option("--exclude", multiple=True, help="Not these. Both may be repeated.")
@click.option("--dry-run", is_flag=True, help="Print what would change, and send nothing.")
@click.option("--force", is_flag=True, help="Delete all that is not listed, however much it is.")
@click.option("--forget", is_flag=True, help="End the source, and keep its tables.")
@click.option(
    "--every-seconds",
    type=click.IntRange(0, 10**9),
    default=0,
    help="How often a scheduler runs this, so that a sync that is missed shows in `status`.",
)
@click.option("--if-due", is_flag=True, hidden=True)
@user_names_option
@client_options
def sync(client: Client, every_seconds: int, dry_run: bool, **given: Any) -> None:
    """Read a database's tables, views, routines and queries into the graph.

    URL is SQLAlchemy's, such as postgresql://reader@db:5432/shop, or for dashboards
    superset+https://reader@bi.example.com. The password may be in LINEAGE_SOURCE_PASSWORD.
    What has gone since the last sync is marked as deleted.
    """
    name, namespace, opened = (_superset if is_superset(given["source_url"]) else _database)(
        **given
    )
    console = Console(stderr=True)
    send = partial(_send, client, console, name)
    last = client.source_state(name, namespace).last_sync
    if given["forget"]:
        if not last:
            raise LineageError(f"{name} has not been synced.")
        send([] if dry_run else [job_deletion_text(SYNC_JOBS, name, now())])
        return
    if given["if_due"] and last and now() < parse_time(last) + every_seconds * SECOND // 2:
        return

    def say(step: str) -> None:
        if console.is_terminal:
            console.out(f"{step}…", highlight=False)

    work = Sync(client, name, SyncScope(namespace, "", every_seconds), send, say)
    try:
        done = work.run(opened, forced=given["force"], dry_run=dry_run)
    except LineageError as error:
        raise LineageError(f"{name}: {error}") from None
    lines = [*_summary(name, done, dry_run=dry_run)]
    if not dry_run and done.changes:
        asked = {
            "namespace": namespace if is_dashboard((namespace, name)) else "sql",
            "limit": 10_000,
        }
        lines += coverage_lines(
            client.json(client.call("GET", "/api/v1/sql/coverage", params=asked), "jobs")
        )
    for gap in done.snapshot.gaps:
        lines += "", f"Not read: {gap.part}: {gap.reason}", f"  To mend it: {gap.remedy}"
    click.echo("\n".join(map(printable, lines)))


def _superset(source_url: str, namespace: str | None, **_: Any) -> tuple[str, str, _Opened]:
    source = Superset(source_url, flagless_setting("source_password"), namespace)
    return source.namespace, source.namespace, lambda: nullcontext(source)


def _database(
    source_url: str, namespace: str | None, no_user_names: bool, **given: Any
) -> tuple[str, str, _Opened]:
    from lineage_backend.sources.databases.address import address_of
    from lineage_backend.sources.databases.connection import connected
    from lineage_backend.sources.databases.database import Database
    from lineage_backend.sources.databases.places import Scope

    address = address_of(source_url, flagless_setting("source_password"), namespace)
    scope = Scope(given["include"], given["exclude"])

    @contextmanager
    def opened() -> Iterator[Source]:
        with connected(address) as connection:
            yield Database(address, connection, scope, keeps_names=not no_user_names)

    return address.name, address.namespace, opened


def _send(client: Client, console: Console, name: str, texts: Iterable[str]) -> None:
    if faults := upload_events(client, name, numbered(texts), console):
        raise LineageError(f"the server refused {faults:,} of its events")


def _summary(name: str, done: Synced, *, dry_run: bool) -> Iterator[str]:
    def kind(item: Any) -> str:
        is_view = item.dataset and item.dataset.get("datasetType", {}).get("datasetType") == "VIEW"
        return "views" if is_view and item.part == "tables" else str(item.part)

    counts, changes = Counter(map(kind, done.snapshot.items)), done.changes
    counts["new queries"] = done.queries
    found = ", ".join(f"{part}: {count:,}" for part, count in counts.items() if count)
    yield f"{name} has {found or 'nothing in the scope'}."
    groups = {
        "new": [each.name for each in changes.new if each.name not in changes.renamed],
        "changed": [each.name for each in changes.changed],
        "renamed": [f"{old} to {new}" for new, old in changes.renamed.items()],
        "gone": [each.name for each in changes.gone],
        "kept, as it may only be hidden from this role (--force deletes it)": changes.unsure,
    }
    for label, names in (each for each in groups.items() if each[1]):
        shown = sorted(names)[: None if dry_run else _NAMES_SHOWN]
        more = f" and {len(names) - len(shown):,} more" * (len(shown) < len(names))
        yield f"  {len(names):,} {label}: {', '.join(shown)}{more}"
    if not changes:
        yield "Its definitions have not changed."
    if dry_run:
        yield (
            "Nothing was sent." + " So much has gone that it needs --force." * changes.deletes_much
        )
