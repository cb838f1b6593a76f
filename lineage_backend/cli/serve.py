"""`serve` and `neo4j`. The server is imported late, so that the other commands start quickly."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import platformdirs

from lineage_backend.core.decoding import sections_in
from lineage_backend.core.errors import BadInput
from lineage_backend.core.roles import Role, keys_of
from lineage_backend.outbound.forwarding.targets import parse_targets
from lineage_backend_client.loopback import is_loopback_host
from . import server_options
from .alerts import alert_rules
from .connection import DEFAULT_URL, local_url
from .names import rule_options, rules_of
from .settings import (
    DEFAULT_HOST,
    DEFAULT_PORT,
    SOURCES,
    config_option,
    flagless_setting,
    setting,
    several,
)
from .values import MEMORY_SIZE, WEB_ADDRESS, WORDS, Parsed, words

if TYPE_CHECKING:
    from lineage_backend.api.settings import AppSettings
    from lineage_backend.server.neo4j.process import Neo4jOptions
    from lineage_backend.server.scheduled_syncs import ScheduledSource

_PROGRAM = "lineage-backend"
_PATH = click.Path(path_type=Path)
_PORT = click.IntRange(0, 65535)


_managed_options = several(
    setting(
        "--data-dir",
        type=_PATH,
        show_default=platformdirs.user_data_dir(_PROGRAM),
        help="Where the managed Neo4j keeps its data.",
    ),
    setting(
        "--cache-dir",
        type=_PATH,
        default=platformdirs.user_cache_dir(_PROGRAM),
        help="Where Neo4j's jars are kept.",
    ),
    setting("--maven-repository", metavar="URL", help="A mirror of Maven Central."),
    setting("--java", type=_PATH, help="A java program, 17 or 21, for Neo4j."),
    setting("--neo4j-heap", type=MEMORY_SIZE, default="2g", help="Neo4j's largest heap."),
    setting("--neo4j-page-cache", type=MEMORY_SIZE, default="512m", help="Its page cache."),
)


@click.command()
@setting("--host", default=DEFAULT_HOST, help="The address to listen on.")
@setting("--port", type=_PORT, default=DEFAULT_PORT, help="0 picks a free one.")
@setting(
    "--workers",
    type=click.IntRange(min=1),
    default=min(os.cpu_count() or 1, 4),
    help="gunicorn's worker processes.",
)
@setting("--allow-anonymous", is_flag=True, help="Listen beyond loopback with no API keys.")
@setting("--allowed-hosts", type=WORDS, help="With no API keys: the server's public names.")
@setting(
    "--forward",
    type=Parsed("urls", parse_targets),
    help="Also send each event to these; the --config file takes keys and Kafka topics too.",
)
@setting(
    "--keep-deleted-days",
    type=click.IntRange(0, 36_500),
    default=0,
    help="How long a dropped dataset stays in the graph.",
)
@setting(
    "--silent-after-minutes",
    type=click.IntRange(1, 52_560_000),
    default=60,
    help="How long an unfinished run may send nothing before it counts as silent.",
)
@rule_options
@setting("--no-sql-lineage", is_flag=True, help="Take no lineage from the SQL in events.")
@setting(
    "--amundsen-metadata-url",
    type=WEB_ADDRESS,
    help="Your own metadata service, which then answers all but lineage and the tables it lacks.",
)
@setting(
    "--amundsen-one-item-a-table",
    is_flag=True,
    help="List a table once in a lineage tab; the graph then has one parent for each.",
)
@setting("--public-url", type=WEB_ADDRESS, help="Where people reach this server, for links to it.")
@setting(
    "--alert-seconds",
    type=click.IntRange(1, 86_400),
    default=60,
    help="How often the [[alerts]] of the --config file are checked.",
)
@setting("--demo", is_flag=True, help="Load a small example pipeline.")
@server_options.limit_options()
@server_options.log_options
@server_options.external_neo4j_options
@setting("--bolt-port", type=_PORT, default=0, help="The managed Neo4j's; 0 picks a free one.")
@setting(
    "--min-free-mb",
    type=click.IntRange(min=1),
    default=100,
    help="With less on the managed Neo4j's disk, writes get a 503; ten times this is warned of.",
)
@_managed_options
@config_option
def serve(host: str, port: int, demo: bool, **given: Any) -> None:
    """Run the service, with a Neo4j of its own unless --neo4j-uri names yours.

    API keys are LINEAGE_READ_KEYS, LINEAGE_WRITE_KEYS and LINEAGE_ADMIN_KEYS.
    """
    _require_posix()
    from lineage_backend.outbound.alerts.watcher import AlertSettings
    from lineage_backend.server.serve import ServeOptions
    from lineage_backend.server.serve import serve as run

    def on_ready(bound_port: int) -> str:
        url = local_url(host, bound_port)
        click.echo(f"lineage-backend is ready at {url} (its routes: {url}/docs)")
        click.echo(_demo_hints(url) if demo else f"Point your jobs at it: OPENLINEAGE_URL={url}")
        return url

    options = ServeOptions(
        host=host,
        port=port,
        workers=given["workers"],
        demo=demo,
        neo4j=server_options.external_neo4j_in(given) or _neo4j_options(given, demo),
        app=_app_settings(host, given),
        log=server_options.log_in(given),
        rules=rules_of(given["key_rules"], given["names"], not given["no_sql_lineage"]),
        targets=given["forward"] or (),
        min_free_mb=given["min_free_mb"],
        alerts=AlertSettings(alert_rules(), given["alert_seconds"]),
        sources=_sources(),
        sync_settings=_sync_settings(),
    )
    run(options, on_ready)


@click.command()
@setting("--bolt-port", type=_PORT, default=7687, help="On loopback; 0 picks a free one.")
@_managed_options
@config_option
def neo4j(**store: Any) -> None:
    """Run only the managed Neo4j. Its password is LINEAGE_NEO4J_PASSWORD, if that is set."""
    _require_posix()
    from lineage_backend.server.serve import serve_neo4j

    serve_neo4j(_neo4j_options(store, demo=False), click.echo)


def _sources() -> list["ScheduledSource"]:
    from lineage_backend.server.scheduled_syncs import ScheduledSource

    try:
        sources = sections_in(flagless_setting(SOURCES) or "[]", SOURCES, "source", ScheduledSource)
    except BadInput as error:
        raise click.UsageError(str(error)) from None
    if len({each.url for each in sources}) < len(sources):
        raise click.UsageError("sources: two have the same `url`; give one all their patterns")
    if sources and flagless_setting("read_keys") and not _sync_settings()["LINEAGE_API_KEY"]:
        raise click.UsageError("sources: a sync needs one of `write_keys` or `admin_keys`")
    return sources


def _sync_settings() -> dict[str, str]:
    """A sync is a command like any other, and does not read this server's file."""
    keys = (words(flagless_setting(each) or "") for each in ("write_keys", "admin_keys"))
    return {
        "LINEAGE_API_KEY": next((key for some in keys for key in some), ""),
        "LINEAGE_NO_USER_NAMES": flagless_setting("no_user_names") or "",
    }


def _app_settings(host: str, given: dict[str, Any]) -> "AppSettings":
    from lineage_backend.api.settings import AppSettings
    from lineage_backend.core.retention import RetentionSettings

    try:
        keys = keys_of({r: words(flagless_setting(f"{r.name.lower()}_keys") or "") for r in Role})
    except BadInput as error:
        raise click.UsageError(str(error)) from None
    is_private = is_loopback_host(host)
    if not (is_private or keys or given["allow_anonymous"]):
        raise click.UsageError(
            f"With --host {host} and no API keys, whoever reaches the port could read and write. "
            "Set LINEAGE_READ_KEYS, LINEAGE_WRITE_KEYS or LINEAGE_ADMIN_KEYS, or pass "
            "--allow-anonymous."
        )
    hosts = tuple(name.lower().partition(":")[0] for name in given["allowed_hosts"] or ())
    return AppSettings(
        limits=server_options.limits_in(given),
        retention=RetentionSettings(given["keep_deleted_days"], given["silent_after_minutes"]),
        amundsen_metadata_url=given["amundsen_metadata_url"],
        public_url=given["public_url"],
        amundsen_one_item_a_table=given["amundsen_one_item_a_table"],
        keys=keys,
        hosts=hosts if hosts or is_private else None,
    )


def _neo4j_options(store: dict[str, Any], demo: bool) -> "Neo4jOptions":
    from lineage_backend.server.neo4j.process import Neo4jOptions

    # The demo gets a folder of its own, so that trying it leaves nothing in real lineage.
    default = platformdirs.user_data_path(f"{_PROGRAM}-demo" if demo else _PROGRAM)
    return Neo4jOptions(
        data_dir=(store["data_dir"] or default).expanduser(),
        cache_dir=store["cache_dir"].expanduser(),
        bolt_port=store["bolt_port"],
        java=store["java"],
        maven_repository=store["maven_repository"],
        heap=store["neo4j_heap"],
        page_cache=store["neo4j_page_cache"],
        password=flagless_setting("neo4j_password"),
    )


def _require_posix() -> None:
    if os.name != "posix":
        raise click.ClickException("The server needs Linux or macOS; on Windows, use WSL.")


def _demo_hints(url: str) -> str:
    program = shlex.quote(sys.argv[0])
    if shutil.which(_PROGRAM) == sys.argv[0]:
        program = _PROGRAM
    elif sys.argv[0].endswith("__main__.py"):
        program = f"{shlex.quote(sys.executable)} -m lineage_backend"
    where = "" if url == DEFAULT_URL else f" --url {url}"
    return (
        f"\nThe demo pipeline is loaded. Open {url} in a browser, or try in another terminal:\n"
        f"  {program} lineage dwh.mart.revenue{where}\n"
        f"  {program} lineage dwh.mart.revenue --column revenue_eur{where}\n"
        f"  {program} status{where}\n"
        f"  {program} why reports/finance{where}\n"
        f"  {program} impact raw/orders --column total{where}\n"
        f"  curl '{url}/api/v1/graph/lineage?find=dwh.mart.revenue&depth=2'\n"
        f"  curl '{url}/table/postgres://warehouse:5432.dwh.mart/revenue/lineage'\n"
        f"  curl '{url}/table/postgres://warehouse:5432.dwh.mart/revenue'\n"
        f"  curl '{url}/api/v1/namespaces/dbt/jobs/shop.revenue/runs?limit=1'\n"
        "Ctrl-C stops the server."
    )
