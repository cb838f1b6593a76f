"""`sync` of a large PostgreSQL, and `load` of a long query log."""

import csv
import json
import os
import random
import subprocess
import time
from pathlib import Path

from benchmarks import client
from benchmarks.databases import Database, running_database
from benchmarks.figures import Size, Table, Target
from benchmarks.programs import Server, running, scratch_folder
from lineage_backend.core.times import SECOND, format_time, parse_time
from lineage_backend_client import Client

_SELECTS = [
    "select c{a}, sum(c{b}) from s.t{t} where c{c} = {value} and note = 'n{value}' group by 1",
    "select x.c{a}, y.c{b} from s.t{t} x join s.t{u} y on x.c{c} = y.c0 where x.c0 > {value}",
]
_INSERT = "insert into s.t{u} (c{a}) select c{b} from s.t{t} where c{c} = {value}"


def query_log(size: Size) -> None:
    """With EARLIER_CHECKOUT, that folder's code loads a fiftieth of the log, for comparison."""
    table = Table("`load` of a query log", "Code", "Rows", "Rows/s", "MB", "Events", "Target")
    rates = []
    for checkout in (*filter(None, [os.environ.get("EARLIER_CHECKOUT")]), None):
        rows = size.of(20_000 if checkout else 1_000_000, least=100)
        with (
            scratch_folder() as folder,
            running("serve", folder, "--port", "0", checkout=checkout) as program,
        ):
            server, log = Server(program), folder.with_name("log.csv")
            _write_log(log, rows, rows // 100)
            start = time.perf_counter()
            megabytes = server.command("load", str(log), "--namespace", "postgres://db:5432")
            client.ask(server.port, [client.ANY_READ])
            rates.append(rows / (time.perf_counter() - start))
            events = sum(1 for _ in Client(f"http://127.0.0.1:{server.port}").export())
        ratio = rates[-1] / rates[0]
        verdict = f"{ratio:.1f} times, {Target(20, True).verdict(ratio)}" if rates[1:] else ""
        cells = (f"{each:,.0f}" for each in (rows, rates[-1], megabytes, events))
        table.row("earlier" if checkout else "this", *cells, verdict)


def _write_log(file: Path, rows: int, distinct: int) -> None:
    """A month of 200 users. Each query has three who run it, and one in twenty writes."""
    dice, start = random.Random(1), parse_time("2026-03-01")
    shapes = []
    for number in range(distinct):
        text = dice.choice(_SELECTS) if number % 20 else _INSERT
        tables = {"t": number % 500, "u": 500 + number // 500}
        columns = dict(zip("abc", dice.sample(range(30), 3), strict=True))
        shapes.append((text.format(value="{0}", **tables, **columns), dice.sample(range(200), 3)))
    with file.open("w", newline="") as text_file:
        (writer := csv.writer(text_file)).writerow(["query", "end_time", "user_name", "session_id"])
        for number in range(rows):
            (text, users), at = dice.choice(shapes), start + number * 30 * 86_400 * SECOND // rows
            user, query = dice.choice(users), text.format(dice.randrange(10**5))
            writer.writerow([query, format_time(at), f"user{user}", f"{user}-{at // 10**10}"])


def sync(size: Size) -> None:
    """With DATAHUB, the path of that program, it reads the same database into a file."""
    columns = "Tables, views", "Catalog queries", "First, s", "Second, s", "Second of first"
    table = Table("`sync` of PostgreSQL", *columns, "Column edges", "DataHub: s, column edges")
    with (
        scratch_folder() as folder,
        running("serve", folder, "--port", "0") as program,
        running_database("postgres", "shared_preload_libraries=pg_stat_statements") as database,
    ):
        server = Server(program)
        for tables in (size.of(n, least=5) for n in (1000, 10_000)):
            _fill(database, name := f"d{tables}", tables)
            url, took = f"postgresql://postgres@127.0.0.1:{database.port}/{name}", []
            for _ in range(2):
                start = time.perf_counter()
                server.command("sync", url)
                client.ask(server.port, [client.ANY_READ])
                took.append(time.perf_counter() - start)
                server.await_search()
            with database.connect(name) as own:
                counted = (
                    "select sum(calls) from pg_stat_statements where query ~ 'lineage-backend'"
                )
                [(queries,)] = own.execute(counted)
                own.execute("select pg_stat_statements_reset()")
            with program.driver() as driver:
                edges = driver.execute_query("MATCH (:Column)-[e:FEEDS]->() RETURN count(e)")[0][0][
                    0
                ]
            share = f"{took[1] / took[0]:.2f}, {Target(0.2).verdict(took[1] / took[0])}"
            times = (f"{each:.1f}" for each in took)
            peer = _by_datahub(database, name, folder.parent)
            table.row(
                f"{tables:,}, {tables // 5:,}", str(queries // 2), *times, share, f"{edges:,}", peer
            )
            server.empty()


def _fill(database: Database, name: str, tables: int) -> None:
    with database.connect() as own:
        own.execute(f"create database {name}")
    with database.connect(name) as own:
        own.execute("create extension pg_stat_statements")
        for n in range(tables):
            own.execute(f"create table t{n} ({', '.join(f'c{c} int' for c in range(10))})")
        for n in range(0, tables, 5):
            joined = f"t{n} a join t{n + 1} b using (c0) where b.c4 > 0"
            own.execute(f"create view v{n} as select a.c1, a.c2 + b.c3 as x from {joined}")
        own.execute("analyze; select pg_stat_statements_reset()")


def _by_datahub(database: Database, name: str, folder: Path) -> str:
    if not (program := os.environ.get("DATAHUB")):
        return ""
    place = {"host_port": f"127.0.0.1:{database.port}", "database": name, "username": "postgres"}
    sink = {"type": "file", "config": {"filename": str(result := folder / "datahub.json")}}
    recipe = {"source": {"type": "postgres", "config": place}, "sink": sink}
    (file := folder / "recipe.yml").write_text(json.dumps(recipe))
    start, quiet = time.perf_counter(), os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false"}
    command = [program, "ingest", "-c", str(file), "--no-default-report"]
    subprocess.run(command, env=quiet, check=True, capture_output=True)
    seconds, aspects = time.perf_counter() - start, json.loads(result.read_text())
    lineages = (e["aspect"]["json"] for e in aspects if e.get("aspectName") == "upstreamLineage")
    edges = sum(
        len(f["upstreams"]) for each in lineages for f in each.get("fineGrainedLineages", ())
    )
    return f"{seconds:.1f}, {edges:,}"
