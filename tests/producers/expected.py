"""What a person would draw of the jobs in `jobs/`, when they have run in `folder`."""

import re

from lineage_backend.core.times import DAY, format_time, parse_time
from tests.producers.dbt_project import DUCKDB
from tests.producers.nights import FIRST_NIGHT
from tests.support.amundsen import Amundsen
from tests.support.catalog import Catalog

HIVE = "hive://127.0.0.1:9083"


def assert_spark_graph(graph, folder):
    report = f"{folder}/report"

    def edges(name, **query):
        return graph.edges(f"default.{name}", namespace=HIVE, depth=0, **query)

    shown = edges("revenue")
    assert {ends: [key.rpartition("/")[2] for key in e["via"]] for ends, e in shown.items()} == {
        ("default.orders", "default.revenue"): ["staging", "revenue_new"],
        ("default.customers", "default.revenue"): ["revenue_new"],
        ("default.revenue", report): [],
    }
    assert set(edges("revenue", include_deleted=True)) == {
        ("default.orders", "default.staging"),
        ("default.staging", "default.revenue_new"),
        ("default.customers", "default.revenue_new"),
        ("default.revenue_new", "default.revenue"),
        ("default.revenue", report),
    }
    assert set(edges("revenue", column="total")) == {
        ("default.orders.amount", "default.revenue.total"),
        ("default.revenue.total", f"{report}.total"),
    }
    assert set(edges("visits")) == {("default.clicks", "default.visits")}

    catalog = Catalog(graph.client)
    tables = catalog.get("namespaces", HIVE, "datasets")["datasets"]
    assert {t["name"].removeprefix("default."): t["deleted"] for t in tables} == {
        "clicks": False,
        "customers": False,
        "orders": False,
        "revenue": False,
        "revenue_new": True,
        "staging": True,
        "visits": False,
    }
    assert [d["name"] for d in catalog.get("namespaces", "file", "datasets")["datasets"]] == [
        report
    ]
    versions = catalog.versions("default.revenue_new", HIVE)
    assert [version["lifecycleState"] for version in versions] == ["DROP", "OVERWRITE", "CREATE"]
    assert versions[1]["rowCount"] == 1
    assert catalog.job("shop.columnar_to_row", "spark")["type"] == "STREAM"


def assert_airflow_graph(graph, folder):
    inbox, orders, totals = (
        f"{folder}/{p}" for p in ("inbox/orders.csv", "lake/orders.csv", "lake/totals")
    )
    edges = graph.edges(orders, namespace="file", depth=0)
    assert {ends: [job["name"] for job in edge["jobs"]] for ends, edge in edges.items()} == {
        (inbox, orders): ["nightly.copy"],
        (orders, totals): ["totals.adaptive_spark_plan.lake_totals"],
        # FileTransferOperator leaves out a path's first `/`.
        (orders, f"{folder}/lake/orders.bak"): ["nightly.archive"],
    }
    assert graph.lineage(orders[1:], "file")["nodes"][0]["name"] == orders

    catalog = Catalog(graph.client)

    def tree(run):
        children = catalog.get("jobs", "runs", run["id"], "children")["runs"]
        return {child["jobVersion"]["name"]: (child["state"], tree(child)) for child in children}

    dag = catalog.job("nightly", "airflow")["latestRun"]
    assert (dag["state"], dag["nominalStartTime"]) == ("FAILED", "2026-03-01T00:00:00Z")
    write = {"totals.adaptive_spark_plan.lake_totals": ("COMPLETED", {})}
    assert tree(dag) == {
        "nightly.copy": ("COMPLETED", {}),
        "nightly.archive": ("COMPLETED", {}),
        "nightly.totals": ("COMPLETED", {"totals": ("COMPLETED", write)}),
        "nightly.check": ("FAILED", {}),
    }
    assert (
        "no totals for PT" in catalog.job("nightly.check", "airflow")["latestRun"]["errorMessage"]
    )
    [written] = catalog.versions(totals, "file")
    assert written["createdByRun"]["rootRun"]["id"] == dag["id"]
    upstream = catalog.get("runlineage", "upstream", runId=written["createdByRun"]["id"])["runs"]
    assert [run["job"]["name"] for run in upstream] == [*write, "nightly.copy"]


def assert_one_partitioned_table(graph, folder):
    reports = {f"{folder}/by_{way}" for way in ("partition", "glob", "name")}
    assert set(graph.edges("default.inbox", namespace=HIVE, depth=0)) == {
        ("default.inbox", "default.orders"),
        *(("default.orders", report) for report in reports),
    }
    below = graph.downstream("default.orders", namespace=HIVE, column="amount")
    assert below == {f"{report}.amount" for report in reports}
    versions = graph.answer("overview", "default.orders")["versions"]
    assert versions[0]["paths"] == [f"{folder}/spark-warehouse/orders/dt=2026-03-03"]
    files = Catalog(graph.client).get("namespaces", "file", "datasets")["datasets"]
    assert {each["name"] for each in files} == reports


def assert_dbt_graph(graph):
    """As it is after the last of `MODES`."""
    revenue, catalog, amundsen = "shop.main.revenue", Catalog(graph.client), Amundsen(graph.client)
    assert set(graph.edges(revenue, namespace=DUCKDB, depth=0)) == {
        ("shop.main.orders_c", revenue),
        (revenue, "shop.main_dbt_test__audit.unique_revenue_country"),
    }
    assert graph.downstream("shop.main.orders_b", namespace=DUCKDB) == set()
    assert sorted(amundsen.found(""))[:-1] == ["orders_a", "orders_b", "orders_c", "revenue"]
    assert "dropped" not in [each["kind"] for each in graph.answer("why", revenue)["findings"]]
    for name in (
        "shop.main.shop.revenue",
        "shop.main.shop.revenue.build.run",
        "model.shop.revenue",
    ):
        assert [each["name"] for each in catalog.job(name, "dbt")["inputs"]] == [
            "shop.main.orders_c"
        ]

    table = catalog.dataset(revenue, DUCKDB)
    assert table["tags"] == amundsen.tags(table["key"]) == ["daily", "owner=ada", "tier=gold"]
    assert [owner["name"] for owner in table["owners"]] == ["ada"]
    affected = graph.answer("impact", "shop.main.orders_c")["affected"]
    [dashboard] = (row["key"] for row in affected if row["kind"] == "dashboard")
    page = amundsen.get(f"/dashboard/{dashboard}")
    assert (page["url"], page["tables"][0]["name"]) == ("https://bi.example.com/weekly", "revenue")
    assert amundsen.found("weekly", "dashboard") == ["weekly_sales"]


# The first finding on each night that has one: its kind, its state and the end of its table's name.
DBT_FINDINGS = {
    5: ("failed_check", "broken", "stg_orders"),
    6: ("failed_check", "broken", "stg_orders"),
    8: ("failed_run", "broken", "stg_orders"),
    10: ("check_warning", "warning", "stg_orders"),
    11: ("schema_change", "broken", "stg_orders"),
}
SPARK_FINDINGS = {
    **dict.fromkeys([6, 7, 8], ("row_count", "broken", "orders")),
    10: ("silent_run", "broken", "orders"),
}


def assert_each_nights_first_finding(graph, events, root, expected):
    """Play one night at a time, and ask `why` and `status` the next morning."""
    found, on_the_platform = {}, {}
    for night in range(1, 14):
        morning = FIRST_NIGHT + (night - 1) * DAY + DAY // 4
        graph.send_batch(e for e in events if 0 < morning - parse_time(e["eventTime"]) < DAY)
        findings = graph.answer("why", root, as_of=format_time(morning))["findings"]
        found[night] = [_brief(each) for each in findings if each["state"] != "recovered"]
        causes = graph.answer("status")["causes"]
        on_the_platform[night] = [c["message"] for c in causes if c["kind"] != "no_events"]
    assert found == {night: [expected[night]] if night in expected else [] for night in found}
    counts = {night: len(causes) for night, causes in on_the_platform.items() if causes}
    assert counts == dict.fromkeys(expected, 1), on_the_platform


def _brief(finding):
    return finding["kind"], finding["state"], re.split("[./]", finding["dataset"]["name"])[-1]


def assert_one_outage(graph):
    [cause] = (each for each in graph.answer("status")["causes"] if each["state"] == "broken")
    assert (cause["owners"], "no rate for NL" in cause["message"]) == (["ada"], True), cause
    assert "nightly.totals" in cause["message"]
