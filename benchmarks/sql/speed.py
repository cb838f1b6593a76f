"""What lineage from SQL costs, beside a server that has it switched off."""

import json
import random
import time
from collections import defaultdict
from itertools import count

import sqlglot
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from benchmarks import client, warehouse
from benchmarks.figures import Size, Table, Target
from benchmarks.programs import Server, scratch_folder, warm_server
from benchmarks.warehouse import COLUMNS, LAYERS, Json

_MODEL = """
with left_side as (select * from {0}), right_side as (select * from {1}),
totals as (
  select col_0, sum(col_1) as total, max(col_2) as latest from right_side
  where col_3 > 0 group by 1),
joined as (
  select l.*, coalesce(t.total, 0) as total, t.latest
  from left_side l left join totals t on t.col_0 = l.col_0),
final as (
  select col_0, col_1 + total as col_1,
    case when latest > col_2 then latest else col_2 end as col_2,
    row_number() over (partition by col_4 order by col_5) as col_3, {2}
  from joined where col_6 is not null)
select * from final
"""
_databases = count()


def sql_speed(size: Size) -> None:
    found: dict[str, list[float]] = defaultdict(list)
    with warm_server(size.tables, "--no-sql-lineage") as off, warm_server(size.tables) as on:
        for _ in range(size.rounds):
            # The parser remembers a text, so each round has its own table names.
            database = f"dwh{next(_databases)}"
            for side, server in (("off", off), ("on", on)):
                first, reruns = _nights(server, size, database)
                found[f"first {side}"].append(first)
                found[f"reruns {side}"].append(reruns)
            manifest = _manifest(size.of(1000, least=LAYERS), database)
            without, with_sql = (_seconds_to_load(server, manifest) for server in (off, on))
            found["allowed"].append(2 * _seconds_of_sqlglot(manifest) + without)
            found["dbt"].append(with_sql)
    table = Table("Ingest with lineage from SQL", "Work", "Beside", "With it", "Ratio", "Target")
    table.compare("first night, events/s", found["first off"], found["first on"], Target(0.5, True))
    table.compare("reruns, events/s", found["reruns off"], found["reruns on"], Target(0.9, True))
    table.compare("`load` of 1,000 dbt models, s", found["allowed"], found["dbt"], Target(1))


def _nights(server: Server, size: Size, database: str) -> tuple[float, float]:
    server.empty()
    lines = warehouse.lines(size.tables, 3, server.new_namespace())
    lines = [line.replace(b"dwh.", f"{database}.".encode()) for line in lines]
    first = client.ingest_rate(server.port, lines[: len(lines) // 3])
    server.await_search()
    reruns = client.ingest_rate(server.port, lines[len(lines) // 3 :])
    server.empty()
    return first, reruns


def _manifest(models: int, database: str) -> Json:
    """Layers of models that each join two below. The first layer is `select *` of its sources."""
    rng, width, nodes = random.Random(1), models // LAYERS, dict[str, Json]()

    def node(kind: str, layer: int, index: int, **more: object) -> None:
        place = {"database": database, "schema": f"layer{layer}", "name": f"table_{layer}_{index}"}
        nodes[f"{kind}.shop.{place['name']}"] = {"resource_type": kind, **place, **more}

    for index in range(width):
        node("seed", 0, index, columns={name: {"name": name} for name in COLUMNS})
    for layer in range(1, LAYERS + 1):
        for index in range(width):
            read = [index] if layer == 1 else rng.choices(range(width), k=2)
            tables = [f'"{database}"."layer{layer - 1}"."table_{layer - 1}_{n}"' for n in read]
            sql = (
                _MODEL.format(*tables, ", ".join(COLUMNS[4:]))
                if read[1:]
                else f"select * from {tables[0]}"
            )
            keys = [f"{'seed' if layer == 1 else 'model'}.shop.table_{layer - 1}_{n}" for n in read]
            node(
                "model",
                layer,
                index,
                compiled_code=f"-- {index}\n{sql}",
                depends_on={"nodes": keys},
            )
    metadata = {"dbt_schema_version": "v12", "adapter_type": "duckdb", "generated_at": "2026-01-01"}
    return {"metadata": metadata, "nodes": nodes}


def _seconds_to_load(server: Server, manifest: Json) -> float:
    with scratch_folder() as folder:
        folder.mkdir()
        (folder / "manifest.json").write_text(json.dumps(manifest))
        start = time.perf_counter()
        server.command("load", str(folder), "--namespace", "duckdb://shop")
        seconds = time.perf_counter() - start
    server.await_search()
    return seconds


def _seconds_of_sqlglot(manifest: Json) -> float:
    schema = MappingSchema(dialect="duckdb")
    for each in manifest["nodes"].values():
        schema.add_table("{database}.{schema}.{name}".format(**each), dict.fromkeys(COLUMNS, "int"))
    start = time.perf_counter()
    for sql in filter(None, (each.get("compiled_code") for each in manifest["nodes"].values())):
        qualify(sqlglot.parse_one(sql, "duckdb"), dialect="duckdb", schema=schema)
    return time.perf_counter() - start
