"""`sync` of MariaDB, ClickHouse, DuckDB and SQLite for real, and the other engines' SQL."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import duckdb
import pytest
import sqlglot

from lineage_backend.sources.databases.address import ENGINES, address_of


def synced(cli, url, *options):
    done = cli("sync", url, *options)
    assert done.exit_code == 0, done.output
    return done.output


def affected(graph, name, column):
    answer = graph.answer("impact", name, column=column)
    rows = (row for row in answer["affected"] if row["kind"] in ("dataset", "user"))
    return answer["verdict"], sorted(row["name"] for row in rows)


def test_duckdb(cli, graph):
    def change(script):
        with duckdb.connect("shop.duckdb") as own:
            own.execute(script)

    change("""create table orders (id int, total int, note text); create table old (id int);
        create macro cents(x) as x * 100; create view revenue as select cents(total) as c from orders""")
    assert "tables: 2, views: 1, routines: 1" in synced(cli, "duckdb:///shop.duckdb")
    assert affected(graph, "shop.main.orders", "total") == ("yes", ["shop.main.revenue"])
    assert affected(graph, "shop.main.orders", "note") == ("no", [])
    change("drop table old; create or replace view revenue as select note from orders")
    assert "1 gone: shop.main.old" in synced(cli, "duckdb:///shop.duckdb")
    assert affected(graph, "shop.main.orders", "total") == ("no", [])


def test_any_other_engine_is_reflected(cli, graph):
    with closing(sqlite3.connect("shop.db")) as own:
        own.executescript("create table a (x int, y int); create view b as select x from a")
    synced(cli, "sqlite:///shop.db")
    assert affected(graph, "main.a", "x") == ("yes", ["main.b"])
    assert affected(graph, "main.a", "y") == ("no", [])


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("snowflake://u:s3cret@acme/shop", "pip install '.[snowflake]'"),
        ("oracle+oracledb://u:s3cret@127.0.0.1/shop", "pip install oracledb"),
        ("postgresql://u:s3@cret@127.0.0.1/shop", "%40"),
        ("u:s3cret@db", "must look like"),
        ("sqlite:///none.db", "there is no file none.db"),
    ],
)
def test_a_url_that_cannot_work_says_why_and_shows_no_password(cli, graph, source, said):
    done = cli("sync", source)
    assert (done.exit_code, said in done.output, "cret" in done.output) == (1, True, False)
    assert graph.exported() == []


@pytest.mark.parametrize(
    ("url", "namespace"),
    [
        ("postgresql+psycopg2://u:p@DB/shop", "postgres://db:5432"),
        ("mariadb://u@db/shop", "mysql://db:3306"),
        ("snowflake://u@acme-prod/shop/public?role=r", "snowflake://acme-prod"),
        ("bigquery://acme", "bigquery"),
        (
            "redshift://u@dwh.abc.eu-west-1.redshift.amazonaws.com/shop",
            "redshift://dwh.eu-west-1:5439",
        ),
        ("mssql+pyodbc://u@erp/shop", "mssql://erp:1433"),
    ],
)
def test_the_namespace_is_that_of_the_producers(url, namespace):
    assert address_of(url, None, None).namespace == namespace


@pytest.mark.parametrize("name", ["snowflake", "bigquery", "redshift", "databricks"])
def test_the_catalog_queries_of_the_hosted_engines_parse_and_have_their_widths(name):
    engine = ENGINES[name]
    widths = {engine.place: 3, engine.tables: 7, engine.columns: 5}
    for query, width in (widths | {part.query: 3 for part in engine.parts}).items():
        assert len(sqlglot.parse_one(query, read=name).selects) == width


CLICKHOUSE = """
create database shop;
create table shop.orders (id Int32, total Int32 comment 'In cents', note String) engine MergeTree order by id;
create table shop.old (id Int32) engine Memory;
create table shop.sums (total Int64) engine SummingMergeTree order by tuple();
create materialized view shop.summing to shop.sums as select sum(total) as total from shop.orders;
create view shop.ids as select id from shop.orders"""


QUERY_LOG = "<clickhouse><query_log><table>query_log</table></query_log></clickhouse>"
CLICKHOUSE_QUERIES = """
create table shop.copied (id Int32) engine Memory;
insert into shop.copied select id from shop.orders where total > 5;
use shop;
select note from orders where id = 1;
select note from orders where id = 2;
system flush logs"""
# The embedded engine keeps its log only while its process lives, so `sync` runs in that one.
WITH_CHDB = """
import sys, time
from urllib.parse import quote
from chdb.session import Session
from lineage_backend.cli.main import main

url, path, *steps = sys.argv[1:]
session, source = Session(path), f"clickhouse://?interface=chdb&path={quote(path)}"
for step in steps:
    if step == "sync":
        main(["sync", source, "--url", url], standalone_mode=False)
    elif step == "wait":
        time.sleep(15)  # The history ends that long ago.
    else:
        session.query(step)
"""


@pytest.fixture
def clickhouse(url, tmp_path):
    def run(*steps, settings=""):
        command = [sys.executable, "-c", WITH_CHDB, url, f"{tmp_path / 'data'}{settings}", *steps]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.extended
def test_clickhouse(clickhouse, graph):
    assert "no system.query_log" in clickhouse(CLICKHOUSE, "sync")
    assert "shop.sums" in affected(graph, "shop.orders", "total")[1]
    assert affected(graph, "shop.orders", "note") == ("no", [])
    said = clickhouse("drop table shop.old; rename table shop.ids to shop.keys", "sync")
    assert ("1 gone: shop.old" in said, "shop.ids to shop.keys" in said) == (True, True)


@pytest.mark.extended
def test_clickhouses_query_log_is_read_once_and_without_the_syncs_own_queries(
    clickhouse, graph, tmp_path
):
    (tmp_path / "log.xml").write_text(QUERY_LOG)
    steps = CLICKHOUSE, "system flush logs", "sync", CLICKHOUSE_QUERIES, "wait", "sync", "sync"
    assert "Not read" not in clickhouse(*steps, settings=f"?config-file={tmp_path / 'log.xml'}")
    assert graph.answer("usage", "shop.orders")["total"] == 3
    assert "system." not in str(graph.exported())
    assert "shop.copied" in affected(graph, "shop.orders", "total")[1]
    assert affected(graph, "shop.orders", "note") == ("yes", ["default"])


MARIADB = [
    "create table orders (id int, total int, note text, code int)",
    "create table audit (id int)",
    "create table totals (total int)",
    "create table old (id int)",
    "create view revenue as select sum(total) as revenue from orders",
    "create trigger noted after insert on orders for each row insert into audit values (new.id)",
    "create procedure fill(in least int) insert into totals select total from orders where total > least",
    "create event nightly on schedule every 1 day do insert into audit select code from orders",
    "create user reader@'127.0.0.1'",
    "create user ada@'127.0.0.1'",
    "grant select on shop.* to reader@'127.0.0.1', ada@'127.0.0.1'",
]


@pytest.mark.extended
def test_mariadb_with_its_grants_its_history_and_a_lost_privilege(mariadb_server, cli, graph):
    def change(*statements):
        with mariadb_server.connect() as own, own.cursor() as cursor:
            for each in ("create database if not exists shop", "use shop", *statements):
                cursor.execute(each)

    def sync():
        return synced(
            cli,
            f"mariadb://reader@127.0.0.1:{mariadb_server.port}/shop",
            "--namespace",
            "mysql://db",
        )

    change("delete from mysql.global_priv where user = ''", "flush privileges", *MARIADB)
    said = sync()
    assert affected(graph, "shop.orders", "total") == ("cannot_tell", [])
    remedies = (line.partition("mend it: ")[2].split(";") for line in said.splitlines())
    change(*(each for some in remedies for each in some if each.strip().startswith("GRANT")))
    with mariadb_server.connect("shop", "ada") as own, own.cursor() as cursor:
        cursor.execute("select note from orders where id = 7")
    time.sleep(1.1)  # The history ends a second ago.
    assert "Not read" not in sync()
    assert affected(graph, "shop.orders", "total") == ("yes", ["shop.revenue", "shop.totals"])
    assert affected(graph, "shop.orders", "code") == ("yes", ["shop.audit"])
    assert affected(graph, "shop.orders", "note") == ("yes", ["ada"])
    change("drop table old")
    assert "1 gone: shop.old" in sync()
    assert graph.answer("usage", "shop.orders")["total"] == 1
    change(
        "revoke all privileges, grant option from reader@'127.0.0.1'",
        "grant select (id) on shop.orders to reader@'127.0.0.1'",
    )
    said = sync()
    assert ("3 kept" in said, "gone" in said) == (True, False)
    assert affected(graph, "shop.orders", "total") == ("yes", ["shop.revenue", "shop.totals"])
