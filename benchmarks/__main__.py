import os
import platform
from collections.abc import Callable

import click
import psutil

from benchmarks.against_floor import ingest, platform_questions, queries
from benchmarks.dashboards import dashboards
from benchmarks.dbt.parts import dbt_check, dbt_speed
from benchmarks.figures import Size
from benchmarks.flatness import long_histories, shapes
from benchmarks.growth import growth
from benchmarks.heavy_loads import heavy_loads
from benchmarks.sources import query_log, sync
from benchmarks.sql.accuracy import sql_accuracy
from benchmarks.sql.routines import sql_dumps, sql_routines
from benchmarks.sql.speed import sql_speed
from benchmarks.stalls import stalls
from benchmarks.start import start
from benchmarks.storage import storage
from lineage_backend.server.neo4j.jars import NEO4J_VERSION

_PARTS: dict[str, Callable[[Size], None]] = {
    part.__name__: part
    for part in (
        ingest,
        queries,
        platform_questions,
        stalls,
        heavy_loads,
        growth,
        shapes,
        long_histories,
        start,
        storage,
        sql_accuracy,
        sql_speed,
        sql_routines,
        sql_dumps,
        dbt_check,
        dbt_speed,
        sync,
        query_log,
        dashboards,
    )
}


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--rounds", type=click.IntRange(min=1), default=3, help="After the warm-up.")
@click.option(
    "--scale",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Shrinks every count, to try the benchmark out.",
)
def main(parts: tuple[str, ...], rounds: int, scale: float) -> None:
    """Measure the service beside bare Neo4j, and print Markdown. With no PARTS, all of them."""
    click.echo(
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}, "
        f"Neo4j {NEO4J_VERSION}; scale {scale:g}, {rounds} rounds: median (least to most)"
    )
    for part in parts or _PARTS:
        _PARTS[part](Size(scale, rounds))


if __name__ == "__main__":
    main()
