"""Each engine's log, sessions, edited queries, and who reads what."""

import csv
import json
import shutil
import tempfile
from pathlib import Path

import pytest

from benchmarks.databases import is_installed, running_database
from lineage_backend.model.uses import counts_by_user, merged_uses
from lineage_backend.openlineage.facets import Use
from lineage_backend.sql.shapes import emptied_tables, without_literals
from tests.support.amundsen import key, reads
from tests.support.builders import NAMESPACE, having, instant, query, run, table
from tests.support.graph import finish_replay

DAY = 86_400


@pytest.fixture
def load(cli, tmp_path):
    """A row is a query, or its fields. By default each is a second after the one before it."""

    def load(*rows, namespace=NAMESPACE, at=0, options=(), **common):
        given = (each if isinstance(each, dict) else {"query": each} for each in rows)
        lines = ({"time": instant(at + n)} | common | each for n, each in enumerate(given))
        (tmp_path / "log.ndjson").write_text("\n".join(map(json.dumps, lines)))
        done = cli("load", "log.ndjson", "--namespace", namespace, *options)
        assert done.exit_code == 0, done.output
        return done.output

    return load


def users(graph, name, column=None):
    rows = graph.answer("impact", name, column=column)["affected"]
    return {row["name"]: row["queries"] for row in rows if row["kind"] == "user"}


@pytest.mark.extended
@pytest.mark.skipif(not is_installed("postgres"), reason="needs PostgreSQL")
def test_the_logs_that_postgres_writes(cli, graph, empty_store):
    with tempfile.TemporaryDirectory() as logs:
        Path(logs).chmod(0o777)
        settings = "logging_collector=on", "log_destination=csvlog,jsonlog", "log_statement=all"
        where = f"log_directory={logs}", "log_filename=pg.log", "log_timezone=Europe/Berlin"
        with running_database("postgres", *settings, *where) as server, server.connect() as own:
            own.execute("create schema s; create table s.a (id int); create table s.b (id int)")
            own.execute("set search_path = s")
            own.execute("insert into b\nselect id from a where id > %s", [1])
            with pytest.raises(Exception, match="typo"):
                own.execute("insert into b select id from typo")
            own.execute("select id from b")
        for name in ("pg.csv", "pg.json"):
            shutil.copy(Path(logs) / name, name)
    for name in ("pg.csv", "pg.json"):
        empty_store()
        done = cli("load", name, "--namespace", NAMESPACE)
        assert (done.exit_code, "leaving out 1 of" in done.stderr) == (0, True), done.output
        assert graph.upstream("postgres.s.b") == {"postgres.s.a"}
        assert users(graph, "postgres.s.b", "id") == {"postgres": 1}


def test_redshift_spells_out_line_breaks_and_cuts_long_texts(load, graph):
    long = f"insert into s.c select {'a, ' * 1320}b from s.x join s.invented_by_the_cut"[:4000]
    said = load(r"insert into s.b\nselect id -- why\nfrom s.a", long, namespace="redshift://dwh")
    assert "cut 1 of its queries short" in said
    assert [each["name"] for each in graph.answer("datasets")["datasets"]] == ["s.a", "s.b"]


def test_bigquery_names_its_project_its_destination_and_its_errors(load, graph):
    def into(dataset, name):
        return {
            "destination_table": {"project_id": "acme", "dataset_id": dataset, "table_id": name}
        }

    load(
        {"job_type": "LOAD", "query": None, **into("raw", "orders")},
        {"query": "select id from raw.orders", **into("mart", "ids")},
        {"query": "select id from mart.ids", **into("_3fa9", "anon1")},
        {"query": "select 1 from mart.typo", "error_result": {"reason": "notFound"}},
        namespace="bigquery",
        project_id="acme",
        user_email="ada@example.com",
        state="DONE",
    )
    assert list(graph.formulas("acme.mart.ids", "bigquery")) == [
        ("acme.raw.orders.id", "acme.mart.ids.id")
    ]
    assert graph.answer("datasets")["total"] == 2
    assert graph.answer("overview", "acme.raw.orders")["runs"]
    assert users(graph, "acme.mart.ids") == {"ada@example.com": 1}


@pytest.mark.parametrize(
    ("namespace", "row", "name"),
    [
        ("clickhouse://ch", {"type": "QueryFinish", "current_database": "s", "user": "ada"}, "s.a"),
        (
            "trino://tr",
            {"query_state": "FINISHED", "catalog": "c", "schema": "s", "user": "ada"},
            "c.s.a",
        ),
        ("snowflake://sf", {"DATABASE_NAME": "D", "SCHEMA_NAME": "S", "USER_NAME": "ada"}, "D.S.A"),
        (
            "awsathena://eu-west-1",
            {
                "QueryExecutionContext": {"Database": "s"},
                "Status": {"State": "SUCCEEDED"},
                "user": "ada",
            },
            "awsdatacatalog.s.a",
        ),
    ],
)
def test_each_engines_columns(load, graph, namespace, row, name):
    load({"query": "select id from a"} | row, namespace=namespace)
    assert users(graph, name) == {"ada": 1}


def test_each_session_has_its_own_temporary_tables_and_search_path(load, graph):
    steps = [
        "set search_path to {0}",
        "create temp table t as select id from a",
        "insert into b select id from t",
    ]
    rows = [
        {"query": step.format(name), "session_id": name, "time": instant(number)}
        for number, step in enumerate(steps)
        for name in ("x", "y")
    ]
    load(*reversed(rows), database="d")
    assert (graph.upstream("d.x.b", depth=5), graph.upstream("d.y.b", depth=5)) == (
        {"d.x.a"},
        {"d.y.a"},
    )


@pytest.mark.parametrize(
    "swap",
    [
        ["alter table s.t swap with s.t_new", "drop table s.t_new"],
        [
            "alter table s.t rename to s.t_old",
            "alter table s.t_new rename to s.t",
            "drop table s.t_old",
        ],
        ["drop table s.t", "alter table s.t_new rename to s.t"],
    ],
)
def test_a_table_that_is_built_and_swapped_in_has_its_sources_and_no_cycle(load, graph, swap):
    for night, source in enumerate(["s.old", "s.a"]):
        built = f"create table s.t_new as select id from {source}"
        load(built, *swap, namespace="snowflake://sf", database="d", at=night * DAY)
    assert list(graph.edges("D.S.T", namespace="snowflake://sf", depth=5)) == [("D.S.A", "D.S.T")]


@pytest.mark.parametrize(
    "rebuild",
    [
        ["create or replace table s.t as select id from s.{}"],
        ["truncate table s.t", "insert into s.t select id from s.{}"],
        ["delete from s.t", "insert into s.t select id from s.{}"],
    ],
)
def test_what_replaces_a_tables_rows_replaces_its_logged_sources(load, graph, database, rebuild):
    graph.send(run("spark", ["s.other"], ["s.t"]).completed(at=0))
    for night, source in [(2, "new"), (1, "old")]:
        added = f"insert into s.t select id from s.more_{source}"
        load(*(each.format(source) for each in rebuild), added, at=night * DAY)
    for _ in range(2):
        assert graph.upstream("s.t") == {"s.new", "s.more_new", "s.other"}
        finish_replay(database)
    assert graph.upstream("s.t", as_of=instant(DAY + 9)) == {"s.old", "s.more_old", "s.other"}
    assert graph.answer("impact", "s.old")["affected"] == []


def test_copies_from_different_places_are_different_jobs(load, graph):
    paths = ["orders/2026/03/01", "orders/2026/03/02", "refunds/2026/03/01"]
    load(
        *(f"copy s.t from 's3://lake/{each}/' iam_role 'r{each}'" for each in paths),
        namespace="redshift://dwh",
    )
    assert graph.answer("jobs")["total"] == 2
    assert graph.upstream("s.t", namespace="redshift://dwh") == {"orders", "refunds"}


def test_trinos_queries_are_named_by_their_text_and_not_by_their_ids(graph):
    def ran(number, text, reads, writes=()):
        name, about = f"20260301_020000_{number:05}_ab3de", {"trino_query_context": {"user": "ada"}}
        return query(name, text, reads, writes, about=about).completed(at=number)

    rebuild = "create or replace table s.t as select id from s.{} where id > {}"
    graph.send(*(ran(n, rebuild.format(s, n), [f"s.{s}"], ["s.t"]) for n, s in enumerate("aab")))
    graph.send(*(ran(n, f"select id from s.t limit {n}", ["s.t"]) for n in (5, 6)))
    assert (graph.upstream("s.t"), graph.answer("jobs")["total"]) == ({"s.b"}, 2)
    assert users(graph, "s.t") == {"ada": 2}


@pytest.fixture
def read(load, graph):
    orders = having("s.orders", "id total email note")
    graph.send(
        *(
            run("fill", writes=[orders, having("s.users", "id")]).completed(at=d * DAY)
            for d in (0, 40)
        )
    )
    for day in (0, 39):
        load(
            *(
                {"query": f"select total from s.orders where email = 'u{n}@x'", "user": "ada"}
                for n in range(3)
            ),
            {"query": "select 1 from s.orders o join s.users u on o.id = u.id", "user": "bob"},
            at=day * DAY,
        )


def test_a_select_is_a_use_and_no_job(read, graph, cli, catalog):
    assert users(graph, "s.orders", "email") == {"ada": 6}
    assert graph.answer("impact", "s.orders", column="note")["verdict"] == "no"
    assert cli("impact", "s.orders").stdout.splitlines()[-1] == "Whom to tell: ada, bob"
    assert [job["name"] for job in graph.answer("jobs")["jobs"]] == ["fill"]
    assert graph.dataset("s.orders")["readers"] == []
    assert not any("u1@x" in each or "u0@x" in each for each in graph.exported())


def test_a_table_has_its_readers_columns_queries_and_joins(read, graph, amundsen):
    usage = graph.answer("usage", "s.orders")
    assert {
        part: {e["name"]: e["queries"] for e in usage[part]}
        for part in ("users", "columns", "joins")
    } == {
        "users": {"ada": 6, "bob": 2},
        "columns": {"email": 6, "total": 6, "id": 2, "note": 0},
        "joins": {"s.users": 2},
    }
    assert usage["queries"][0]["name"] == "select total from s.orders where email = '?'"
    page = graph.client.get(f"/table/{usage['dataset']['key']}").json
    assert [(e["user"]["email"], e["read_count"]) for e in page["table_readers"]] == [
        ("ada", 6),
        ("bob", 2),
    ]
    assert [each["name"] for each in graph.answer("search")["datasets"]] == ["s.orders", "s.users"]


def test_unused_finds_columns_and_says_how_much_history_it_has(read, graph, load):
    unused = graph.answer("unused")
    assert [(each["name"], each["columns"]) for each in unused["columns"]] == [
        ("s.orders", ["note"])
    ]
    assert [(e["start"][:10], e["end"][:10]) for e in unused["history"]] == [
        ("2026-03-01", "2026-04-09")
    ]
    assert graph.answer("unused", since=instant(-1))["columns"] == []
    graph.send(run("export", [table("s.orders")]).completed(at=39 * DAY))
    assert graph.answer("unused")["columns"] == []


def test_names_can_be_left_out_and_purged(read, graph, load, cli):
    assert cli("purge", "--user", "ADA").exit_code == 0
    load("select total from s.orders", user="eve", at=40 * DAY, options=["--no-user-names"])
    assert users(graph, "s.orders") == {"(no name)": 7, "bob": 2}
    assert not any('"ada"' in each or '"eve"' in each for each in graph.exported())


def test_the_store_grows_with_the_distinct_queries_and_a_grown_log_counts_once(cli, graph):
    for rows in (200, 300):
        with Path("log.csv").open("w") as file:
            texts = (f"select a from s.t where b = {n}" for n in range(rows))
            csv.writer(file).writerows(
                [("query", "time"), *((t, instant(n)) for n, t in enumerate(texts))]
            )
        cli("load", "log.csv", "--namespace", NAMESPACE)
    assert (len(graph.exported()), users(graph, "s.t")) == (2, {"(no name)": 300})


def test_periods_that_overlap_are_not_added_up():
    uses = [Use(10, 1, "ada", 4), Use(20, 11, "ada", 5), Use(15, 5, "ada", 6), Use(15, 5, "bob", 1)]
    assert counts_by_user(merged_uses(uses[2:], uses)) == {"ada": (9, 20), "bob": (1, 15)}


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "select a /* 7 */, 'x' from t where b in (1, 2) group by 1, 2 limit 5",
            "select a , '?' from t where b in (0, 0) group by 1, 2 limit 0",
        ),
        (
            "select distinct on (1) a1 from t where b = $1 and c = 'open",
            "select distinct on (1) a1 from t where b = '?' and c = '?'",
        ),
    ],
)
def test_literals_are_taken_out(text, plain):
    assert without_literals(text, "postgres") == plain


@pytest.mark.parametrize(
    "text",
    [
        "delete from t where a = 1",
        "insert overwrite table t partition (d) select 1",
        "select 'truncate t'",
    ],
)
def test_what_keeps_some_rows_empties_no_table(text):
    assert emptied_tables(text, "spark") == ()


def test_a_column_that_a_job_reads_once_a_week_is_not_unused(read, graph):
    for day in range(28, 38):
        text = f"select {'note' if day % 7 == 0 else 'id'} from s.orders"
        graph.send(query("export", text, ["s.orders"]).completed(day * DAY))
    assert graph.answer("unused")["columns"] == []


def test_a_weekly_insert_may_be_affected_although_its_table_is_filled_anew_each_night(load, graph):
    nightly, weekly = "create table s.t as select id from s.a", "insert into s.t select id from s.b"
    for day in range(10):
        load(nightly, *[weekly] * (day % 7 == 0), at=day * DAY)
    reply = graph.answer("impact", "s.b")
    assert (reply["verdict"], reply["doubts"][0]["kind"]) == ("cannot_tell", "dropped_output")


def test_a_log_says_which_columns_the_people_of_databuilders_counts_read(read, graph, amundsen):
    amundsen.load(reads("ada", key("orders"), 50), reads("eve", key("orders"), 3))
    assert users(graph, "s.orders") == {"ada": 6, "bob": 2, "eve": 3}
    assert graph.answer("impact", "s.orders", column="note")["verdict"] == "no"
