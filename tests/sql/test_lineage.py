"""Edges from the SQL in events."""

import json

import pytest

from lineage_backend.naming.rules import Rules
from lineage_backend.naming.settings import NameSettings, Selector
from tests.support.amundsen import loaded_table
from tests.support.builders import (
    LAKE,
    dataset_event,
    derived,
    having,
    instant,
    path,
    query,
    run,
    table,
)
from tests.support.graph import finish_replay

ORDERS, USERS = having("shop.raw.orders", "id total status"), having("shop.raw.users", "id email")
STAGE, MART = "shop.stage.orders", "shop.mart.revenue"
SPARK = {"jobType": {"integration": "SPARK"}}


def test_an_edge_says_where_it_is_from_and_shows_its_expression(graph):
    output = derived(STAGE, twice=["shop.raw.orders.total"], odd=["shop.raw.orders.status"])
    text = "select o.id, o.total * 2 as twice from raw.orders o, raw.seed s where o.status = 'paid'"
    graph.send(query("stage", text, [ORDERS], [output]).completed(at=1))

    def into(column, **more):
        edges = graph.edges(STAGE, column=column, direction="upstream", **more)
        return {source: (e["origins"], e.get("expression")) for (source, _), e in edges.items()}

    assert into("id") == {"shop.raw.orders.id": (["sql"], "id")}
    assert into("twice") == {"shop.raw.orders.total": (["events", "sql"], "o.total * 2")}
    assert into("odd") == {"shop.raw.orders.status": (["events"], None)}
    assert into("id", include_indirect=True)["shop.raw.orders.status"] == (["sql"], None)
    assert {ends[0]: edge["origins"] for ends, edge in graph.edges(STAGE).items()} == {
        "shop.raw.orders": ["events"],
        "shop.raw.seed": ["sql"],
    }


def test_sql_cuts_inputs_times_outputs_only_as_far_as_it_is_understood(graph):
    text = """create temp table t as select id from raw.orders;
        insert into stage.orders select * from t;
        insert into mart.revenue select email from raw.users"""
    named = [ORDERS, USERS, "shop.raw.unexplained", "shop.public.t"], [STAGE, MART, "shop.public.t"]
    graph.send(query("night", text, *named).completed(at=1))
    assert graph.upstream(STAGE) == {"shop.raw.orders", "shop.raw.unexplained"}
    assert graph.upstream(MART) == {"shop.raw.users", "shop.raw.unexplained"}
    graph.send(query("night", f"{text}; call more()", *named).completed(at=2))
    assert graph.upstream(MART) == {"shop.raw.users", "shop.raw.orders", "shop.raw.unexplained"}


@pytest.mark.parametrize(
    ("namespace", "output", "written", "meant"),
    [
        ("postgres://db:5432", "shop.mart.out", "Orders", "shop.mart.orders"),
        ("postgres://db:5432", "shop.mart.out", 'raw."Orders"', 'shop.raw."Orders"'),
        ("snowflake://acme", "SHOP.MART.OUT", "raw.orders", "SHOP.RAW.ORDERS"),
        ("bigquery", "acme.mart.out", "`acme.web.events_20260301`", "acme.web.events_*"),
        ("mssql://erp:1433", "erp.mart.out", "[other]..[Orders]", "other.dbo.orders"),
        ("hive://meta:9083", "mart.out", "spark_catalog.raw.orders", "raw.orders"),
        ("arn:aws:glue:eu-west-1:1", "table/mart/out", "raw.orders", "table/raw/orders"),
    ],
)
def test_a_short_name_is_completed_and_goes_through_the_naming_rules(
    graph, namespace, output, written, meant
):
    graph.send(
        query("job", f"select a from {written}", [], [table(output, namespace)]).completed(at=1)
    )
    assert graph.upstream(output, namespace=namespace) == {meant}


def test_a_file_in_copy_is_the_table_that_claims_it(graph, catalog):
    text = "copy raw.users (id) from 's3://lake/users/dt=2026-03-01' iam_role 'x'"
    graph.send(query("copy", text, [], [USERS], dialect="redshift").completed(at=1))
    assert graph.formulas("shop.raw.users") == {("users.id", "shop.raw.users.id"): "id"}
    assert catalog.get("namespaces", LAKE, "datasets")["totalCount"] == 1
    graph.send(run("spark", [], [path("users", "lake.users")]).completed(at=2))
    assert graph.formulas("shop.raw.users") == {("lake.users.id", "shop.raw.users.id"): "id"}
    assert catalog.get("namespaces", LAKE, "datasets")["totalCount"] == 0


def test_sparks_views_are_not_taken_for_tables(graph):
    text = "select o.id from orders o join some_view v on v.id = o.id"
    reads = [path("raw/orders"), path("other")]
    graph.send(query("spark", text, reads, [STAGE], facets=SPARK).completed(at=1))
    assert graph.upstream(STAGE) == {"raw/orders", "other"}
    assert graph.formulas(STAGE) == {("raw/orders.id", f"{STAGE}.id"): "id"}


def test_a_star_follows_its_table_as_columns_come_and_go(graph, amundsen):
    graph.send(
        query("one", "select * from raw.users", [], [STAGE]).completed(at=1),
        query("two", "select *, 1 as one from stage.orders", [], [MART]).completed(at=1),
    )
    assert graph.formulas(MART) == {}
    for at, columns in enumerate(["id email", "id phone"]):
        graph.send(dataset_event(having("shop.raw.users", columns), at=at))
        assert set(graph.formulas(MART)) == {
            (f"{STAGE}.{c}", f"{MART}.{c}") for c in columns.split()
        }
    page = amundsen.get(f"/table/{graph.dataset(MART)['key']}")
    assert [column["name"] for column in page["columns"]] == ["id", "phone", "one"]
    assert amundsen.found("phone") != []


def test_a_column_that_a_reader_names_is_traced_back_through_stars(graph):
    graph.send(
        query("one", "select * from raw.seed", [], [STAGE]).completed(at=1),
        query("two", "select sum(amount) as total from stage.orders", [], [MART]).completed(at=1),
    )
    assert graph.upstream(MART, column="total", depth=0) == {
        f"{STAGE}.amount",
        "shop.raw.seed.amount",
    }


def test_create_table_gives_the_order_that_an_insert_goes_by(graph):
    graph.send(
        query("fill", "insert into mart.revenue select * from raw.users", [USERS]).completed(at=2)
    )
    graph.send(
        query("ddl", "create table mart.revenue (a int, b text)", [], [MART]).completed(at=1)
    )
    assert set(graph.formulas(MART)) == {
        ("shop.raw.users.id", f"{MART}.a"),
        ("shop.raw.users.email", f"{MART}.b"),
    }


def test_changed_sql_takes_the_place_of_the_old_and_the_past_keeps_that(graph):
    graph.send(
        query("job", "select total as a from raw.orders", [], [MART]).completed(at=1),
        query("job", "select id as a from raw.orders", [], [MART]).completed(at=5),
        query("job", "select status as a from raw.orders", [], [MART]).failed(at=9),
    )

    def sources(**more):
        return {name.rpartition(".")[2] for name in graph.upstream(MART, column="a", **more)}

    assert sources() == {"id", "status"}
    assert sources(as_of=instant(2)) == {"total"}
    assert sources(include_retired=True) == {"id", "status", "total"}
    changes = graph.answer("diff", MART, **{"from": instant(2), "to": instant(6)})["changes"]
    assert {(c["change"], c["source"]["column"]) for c in changes if c["source"]} == {
        ("added", "id"),
        ("removed", "total"),
    }
    graph.send(query("job", "select 1 as a", [], [MART]).completed(at=10))
    assert graph.upstream(MART) == sources() == set()


def test_the_settings_hide_and_ignore_tables_that_only_sql_names(graph, database):
    graph.send(
        query(
            "one", "create table tmp.t as select id from raw.users, raw.noise", [USERS]
        ).completed(at=1),
        query("two", "select id from tmp.t", [], [MART]).completed(at=2),
    )
    hidden, ignored = (Selector(name=r".*\.tmp\..*"),), (Selector(name=".*noise"),)
    finish_replay(database, Rules(names=NameSettings(ignore=ignored, pass_through=hidden)))
    assert graph.upstream(MART) == {"shop.raw.users"}


def test_with_the_setting_off_sql_makes_no_edge_and_clears_nothing(graph, database):
    output = derived(STAGE, id=["shop.raw.orders.id"])
    graph.send(
        query("stage", "select id from raw.orders, raw.seed", [ORDERS], [output]).completed(at=1)
    )
    finish_replay(database, Rules(reads_sql=False))
    assert graph.upstream(STAGE) == {"shop.raw.orders"}
    assert "switched off" in graph.verdicts("shop.raw.orders", "status")[STAGE]


def test_a_star_takes_the_columns_that_databuilder_loads(graph, amundsen):
    graph.send(query("copy", "select * from raw.users", [], [STAGE]).completed(at=1))
    amundsen.load(loaded_table(graph.dataset("shop.raw.users")["key"], "id", "email"))
    assert {target for _, target in graph.formulas(STAGE)} == {f"{STAGE}.id", f"{STAGE}.email"}


def test_prune_takes_runs_that_differ_in_a_filters_date_and_keeps_the_lineage(graph, database):
    texts = [f"select total from raw.orders where day = '2026-03-0{n}'" for n in range(1, 5)]
    texts.insert(2, "select id as total from raw.orders")
    graph.send(*(query("job", t, [], [MART]).completed(at=at) for at, t in enumerate(texts)))
    before = graph.formulas(MART)
    graph.client.post("/api/v1/prune", query_string={"before": instant(9)}).get_data()
    kept = [json.loads(text)["job"]["facets"]["sql"]["query"] for text in graph.exported()]
    finish_replay(database)
    # The run before the odd one stays too: it shows that the job came back to its usual work.
    assert (kept, graph.formulas(MART)) == ([texts[1], texts[2], texts[4]], before)
