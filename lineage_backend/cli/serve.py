"""`serve` and `neo4j`. The server is imported late, so that the other commands start quickly."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click
import platformdirs

from lineage_backend.cli.client import DEFAULT_URL, local_url
from lineage_backend.cli.settings import (
    DEFAULT_HOST,
    DEFAULT_PORT,
    config_option,
    flagless_setting,
    setting,
)
from lineage_backend.errors import BadInput
from lineage_backend.events.key_rules import NO_RULES, KeyRules, parse_rules

if TYPE_CHECKING:
    from lineage_backend.server.managed_neo4j import Neo4jOptions

_PROGRAM = "lineage-backend"
_PATH = click.Path(path_type=Path)
_PORT = click.IntRange(0, 65535)


class _MemorySize(click.ParamType):  # type: ignore[type-arg]
    name = "size"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        size = re.fullmatch(r"\s*([1-9][0-9]*)\s*([mg])i?b?\s*", value.lower())
        if not size:
            self.fail(f"{value!r} is not a size such as 512m or 2g.", param, ctx)
        return size[1] + size[2]


class _KeyRules(click.ParamType):  # type: ignore[type-arg]
    name = "json"

    def convert(
        self, value: str | KeyRules, param: click.Parameter | None, ctx: click.Context | None
    ) -> KeyRules:
        try:
            return value if isinstance(value, KeyRules) else parse_rules(value)
        except BadInput as error:
            self.fail(str(error), param, ctx)


class _WebAddress(click.ParamType):  # type: ignore[type-arg]
    name = "url"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        is_usable = False
        with suppress(ValueError):
            url = urlsplit(value.strip())
            is_plain = url.scheme in ("http", "https") and not (url.query or url.fragment)
            is_usable = is_plain and bool(url.hostname) and url.port != 0
        if not is_usable:
            self.fail("must look like http://metadata:5002", param, ctx)
        return value.strip()


def _managed_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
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
        setting("--neo4j-heap", type=_MemorySize(), default="2g", help="Neo4j's largest heap."),
        setting("--neo4j-page-cache", type=_MemorySize(), default="512m", help="Its page cache."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@setting("--host", default=DEFAULT_HOST, help="The address to listen on.")
@setting("--port", type=_PORT, default=DEFAULT_PORT, help="0 picks a free one.")
@setting(
    "--workers",
    type=click.IntRange(min=1),
    default=min(os.cpu_count() or 1, 4),
    help="gunicorn's worker processes.",
)
@setting("--max-body-mb", type=click.IntRange(min=1), default=64, help="Also after gunzip.")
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
@setting(
    "--key-rules",
    type=_KeyRules(),
    help="Give datasets databuilder's keys; `doctor` prints the rules for the --config file.",
)
@setting(
    "--amundsen-metadata-url",
    type=_WebAddress(),
    help="Your own metadata service, which then answers all but lineage and the tables it lacks.",
)
@setting("--demo", is_flag=True, help="Load a small example pipeline.")
@setting("--neo4j-uri", metavar="URI", help="Your own Neo4j; set LINEAGE_NEO4J_PASSWORD too.")
@setting("--neo4j-user", default="neo4j", help="With --neo4j-uri.")
@setting("--neo4j-database", help="With --neo4j-uri; the user's home database by default.")
@setting("--bolt-port", type=_PORT, default=0, help="The managed Neo4j's; 0 picks a free one.")
@_managed_options
@config_option
def serve(
    host: str,
    port: int,
    workers: int,
    max_body_mb: int,
    keep_deleted_days: int,
    silent_after_minutes: int,
    key_rules: KeyRules | None,
    amundsen_metadata_url: str | None,
    demo: bool,
    **store: Any,
) -> None:
    """Run the service, with a Neo4j of its own unless --neo4j-uri names yours."""
    _require_posix()
    from lineage_backend.queries.horizons import Horizons
    from lineage_backend.server.serve import ServeOptions
    from lineage_backend.server.serve import serve as run
    from lineage_backend.store.database import Address

    def on_ready(bound_port: int) -> None:
        url = local_url(host, bound_port)
        click.echo(f"lineage-backend is ready at {url} (its routes: {url}/docs)")
        click.echo(_demo_hints(url) if demo else f"Point your jobs at it: OPENLINEAGE_URL={url}")

    password = flagless_setting("neo4j_password")
    neo4j = (
        Address(store["neo4j_uri"], store["neo4j_user"], password, store["neo4j_database"])
        if store["neo4j_uri"]
        else _neo4j_options(store, demo)
    )
    horizons = Horizons(keep_deleted_days, silent_after_minutes)
    amundsen = key_rules or NO_RULES, amundsen_metadata_url
    run(ServeOptions(host, port, workers, max_body_mb, demo, neo4j, horizons, *amundsen), on_ready)


@click.command()
@setting("--bolt-port", type=_PORT, default=7687, help="On loopback; 0 picks a free one.")
@_managed_options
@config_option
def neo4j(**store: Any) -> None:
    """Run only the managed Neo4j. Its password is LINEAGE_NEO4J_PASSWORD, if that is set."""
    _require_posix()
    from lineage_backend.server.serve import serve_neo4j

    serve_neo4j(_neo4j_options(store, demo=False), click.echo)


def _neo4j_options(store: dict[str, Any], demo: bool) -> "Neo4jOptions":
    from lineage_backend.server.managed_neo4j import Neo4jOptions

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
        "\nThe demo pipeline is loaded. In another terminal, try:\n"
        f"  {program} lineage dwh.mart.revenue{where}\n"
        f"  {program} lineage dwh.mart.revenue --column revenue_eur{where}\n"
        f"  curl '{url}/api/v1/graph/lineage?find=dwh.mart.revenue&depth=2'\n"
        f"  curl '{url}/table/postgres://warehouse:5432.dwh.mart/revenue/lineage'\n"
        f"  curl '{url}/table/postgres://warehouse:5432.dwh.mart/revenue'\n"
        f"  curl '{url}/api/v1/namespaces/dbt/jobs/shop.revenue/runs?limit=1'\n"
        "Ctrl-C stops the server."
    )
