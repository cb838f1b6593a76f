"""A real Superset on PostgreSQL. The SQL that it would run for a chart is the truth."""

import json
import os
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest
import requests
import sqlglot
from sqlglot import exp

from tests.support.programs import free_port, install, wait_until

pytestmark = pytest.mark.slow

COLUMNS = (
    "day date, city text, region text, kind text, paid int, cost int, lat float, lon float, "
    "status text, spare int"
)
PAID = {
    "expressionType": "SIMPLE",
    "aggregate": "SUM",
    "column": {"column_name": "paid"},
    "label": "Paid",
}
COST = {"expressionType": "SQL", "sqlExpression": "avg(cost)", "label": "Cost"}
UPPER = {"expressionType": "SQL", "sqlExpression": "upper(kind)", "label": "Kind"}
DONE = {
    "expressionType": "SIMPLE",
    "clause": "WHERE",
    "subject": "status",
    "operator": "==",
    "comparator": "done",
}
SPOT = {"type": "latlong", "latCol": "lat", "lonCol": "lon"}
# Each type's settings, and the columns and metrics that Superset's browser code asks for with
# them. The older types have none, as their server builds the query itself.
CHARTS = {
    "table": ({"query_mode": "raw", "all_columns": ["city", "margin"]}, ["city", "margin"], []),
    "pie": ({"groupby": ["city"], "metric": "profit"}, ["city"], ["profit"]),
    "big_number_total": ({"metric": PAID, "adhoc_filters": [DONE]}, [], [PAID]),
    "echarts_timeseries_line": (
        {"x_axis": "day", "metrics": [COST], "groupby": [UPPER]},
        ["day", UPPER],
        [COST],
    ),
    "mixed_timeseries": (
        {"x_axis": "day", "metrics": [PAID], "metrics_b": [COST], "groupby_b": ["kind"]},
        ["day", "kind"],
        [PAID, COST],
    ),
    "pivot_table_v2": (
        {"groupbyRows": ["city"], "groupbyColumns": ["kind"], "metrics": [PAID]},
        ["city", "kind"],
        [PAID],
    ),
    "bubble_v2": (
        {"entity": "city", "series": "region", "x": PAID, "y": COST, "size": "count"},
        ["city", "region"],
        [PAID, COST, "count"],
    ),
    "sankey_v2": (
        {"source": "city", "target": "region", "metric": PAID},
        ["city", "region"],
        [PAID],
    ),
    "heatmap_v2": ({"x_axis": "city", "groupby": "kind", "metric": COST}, ["city", "kind"], [COST]),
    "histogram_v2": ({"column": "cost"}, ["cost"], []),
    "sunburst_v2": (
        {"columns": ["region", "city"], "metric": PAID, "secondary_metric": COST},
        ["region", "city"],
        [PAID, COST],
    ),
    "tree_chart": (
        {"id": "city", "parent": "region", "name": "kind", "metric": PAID},
        ["city", "region", "kind"],
        [PAID],
    ),
    "word_cloud": ({"series": "kind", "metric": "count"}, ["kind"], ["count"]),
    "world_map": ({"entity": "region", "metric": PAID, "secondary_metric": COST},),
    "country_map": ({"entity": "region", "metric": PAID, "select_country": "france"},),
    "chord": ({"groupby": "city", "columns": "region", "metric": "profit"},),
    "para": ({"series": "kind", "metrics": [PAID], "secondary_metric": COST},),
    "bullet": ({"metric": COST, "adhoc_filters": [DONE]},),
    "cal_heatmap": ({"granularity_sqla": "day", "metrics": [PAID], "time_range": "Last year"},),
    "partition": ({"groupby": ["region", "city"], "metrics": [PAID]},),
    "mapbox": (
        {
            "all_columns_x": "lon",
            "all_columns_y": "lat",
            "mapbox_label": ["city"],
            "point_radius": "Auto",
        },
    ),
    "deck_scatter": ({"spatial": SPOT, "point_radius_fixed": {"type": "metric", "value": PAID}},),
    "deck_hex": ({"spatial": SPOT, "size": COST, "js_columns": ["kind"]},),
}


class Superset:
    def __init__(self, port):
        self.address, self._http = f"127.0.0.1:{port}", requests.Session()
        self._http.trust_env = False

    def is_up(self):
        with suppress(requests.ConnectionError):
            login = {"username": "admin", "password": "s3cret", "provider": "db"}
            token = self.call("POST", "api/v1/security/login", json=login).json()["access_token"]
            self._http.headers["Authorization"] = f"Bearer {token}"
            self.call("POST", "login/", data=login)
            return True
        return False

    def call(self, method, path, **details):
        reply = self._http.request(method, f"http://{self.address}/{path}", **details)
        assert reply.ok, (reply.text, details)
        return reply

    def make(self, kind, **fields):
        return self.call("POST", f"api/v1/{kind}/", json=fields).json()["id"]

    def dashboard(self, title, dataset, charts, **more):
        own, boxes = self.make("dashboard", dashboard_title=title, owners=[1]), {}
        for kind, settings in charts.items():
            chart = self.make(
                "chart",
                slice_name=kind,
                viz_type=kind,
                params=json.dumps(settings),
                datasource_id=dataset,
                datasource_type="table",
                dashboards=[own],
            )
            boxes[f"CHART-{chart}"] = {
                "type": "CHART",
                "id": f"CHART-{chart}",
                "meta": {"chartId": chart},
            }
        self.call(
            "PUT", f"api/v1/dashboard/{own}", json={"position_json": json.dumps(boxes), **more}
        )
        return own

    def sql_of(self, dataset, kind, settings, columns=None, metrics=None):
        if columns is None:
            form = json.dumps(settings | {"viz_type": kind, "datasource": f"{dataset}__table"})
            return self.call(
                "POST", "superset/explore_json/?query=true", data={"form_data": form}
            ).json()["query"]
        filters = [
            {"col": e["subject"], "op": e["operator"], "val": e["comparator"]}
            for e in settings.get("adhoc_filters", ())
        ]
        asked = {
            "datasource": {"id": dataset, "type": "table"},
            "queries": [{"columns": columns, "metrics": metrics or None, "filters": filters}],
            "result_type": "query",
        }
        return self.call("POST", "api/v1/chart/data", json=asked).json()["result"][0]["query"]


@pytest.fixture(scope="module")
def superset(tmp_path_factory):
    home = tmp_path_factory.mktemp("superset")
    program = (
        install(
            home / "venv",
            "apache-superset>=6,<7",
            "psycopg2-binary",
            "cachetools",
            "rich",
            "flask-caching<2.4",
        )
        / "superset"
    )
    (settings := home / "settings.py").write_text(
        "WTF_CSRF_ENABLED = TALISMAN_ENABLED = RATELIMIT_ENABLED = False"
    )
    env = os.environ | {
        "SUPERSET_HOME": str(home),
        "SUPERSET_CONFIG_PATH": str(settings),
        "SUPERSET_SECRET_KEY": "k" * 42,
    }
    admin = (
        "fab create-admin --username admin --firstname Ada --lastname King --email "
        "a@example.com --password s3cret"
    )
    for command in ("db upgrade", admin, "init"):
        subprocess.run([program, *command.split()], env=env, check=True)
    with subprocess.Popen([program, "run", "-p", str(port := free_port())], env=env) as server:
        try:
            wait_until((own := Superset(port)).is_up)
            yield own
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def made(superset, postgres_server):
    with closing(postgres_server.connect()) as own:
        own.execute(f"create table orders ({COLUMNS})")
    uri = f"postgresql://postgres@127.0.0.1:{postgres_server.port}/postgres"
    place = {
        "database": superset.make("database", database_name="shop", sqlalchemy_uri=uri),
        "schema": "public",
    }
    orders = superset.make("dataset", table_name="orders", **place)
    columns = [{"column_name": e.split()[0], "is_dttm": "date" in e} for e in COLUMNS.split(", ")]
    computed = {
        "columns": [*columns, {"column_name": "margin", "expression": "paid - cost"}],
        "metrics": [{"metric_name": "profit", "expression": "sum(paid) - sum(cost)"}],
    }
    superset.call(
        "PUT",
        f"api/v1/dataset/{orders}?override_columns=true",
        json={"columns": computed["columns"]},
    )
    counted = superset.call("GET", f"api/v1/dataset/{orders}").json()["result"]["metrics"]
    kept = [{key: each[key] for key in ("id", "metric_name", "expression")} for each in counted]
    superset.call("PUT", f"api/v1/dataset/{orders}", json={"metrics": kept + computed["metrics"]})
    every = superset.dashboard("Every type", orders, {kind: own[0] for kind, own in CHARTS.items()})
    sql = "select city as town, paid, cost as spent from orders where status = 'done'"
    virtual = superset.make("dataset", table_name="done", sql=sql, **place)
    target = {"datasetId": virtual, "column": {"name": "spent"}}
    filters = {
        "native_filter_configuration": [
            {"id": "NATIVE_FILTER-1", "name": "Spent", "targets": [target]}
        ]
    }
    superset.dashboard(
        "Virtual",
        virtual,
        {"pie": {"groupby": ["town"], "metric": PAID}},
        json_metadata=json.dumps(filters),
    )
    return uri, orders, every


def users_of(graph, column, title):
    rows = graph.answer("impact", "postgres.public.orders", column=column)["affected"]
    own = [row for row in rows if (row["kind"], row["name"]) == ("dashboard", title)]
    assert all(row["certain"] and not row["reason"] for row in own), own
    return {chart for row in own for chart in row["charts"]}


@pytest.mark.parametrize("how", ["sync", "load"])
def test_each_chart_uses_the_columns_in_supersets_own_sql(superset, made, cli, graph, how):
    uri, orders, every = made
    assert cli("sync", uri).exit_code == 0
    Path("export.zip").write_bytes(
        superset.call("GET", f"api/v1/dashboard/export/?q=[{every},{every + 1}]").content
    )
    done = cli(
        how, f"superset+http://admin:s3cret@{superset.address}" if how == "sync" else "export.zip"
    )
    assert done.exit_code == 0, done.output
    truth = {
        kind: {
            each.name
            for each in sqlglot.parse_one(superset.sql_of(orders, kind, *own), "postgres").find_all(
                exp.Column
            )
        }
        for kind, own in CHARTS.items()
    }
    for column in (each.split()[0] for each in COLUMNS.split(", ")):
        assert users_of(graph, column, "Every type") == {k for k in truth if column in truth[k]}, (
            column
        )
    assert users_of(graph, "cost", "Virtual") == {"pie", "Filter Spent"}
    assert users_of(graph, "status", "Virtual") == {"pie", "Filter Spent"}
    assert users_of(graph, "kind", "Virtual") == set()


def test_a_sync_pages_tells_owners_and_retires_what_has_gone(superset, made, cli, graph):
    url = f"superset+http://admin:s3cret@{superset.address}"
    more = [superset.make("dashboard", dashboard_title=f"Empty {n}") for n in range(101)]
    assert "dashboards: 103" in cli("sync", url).output
    row = next(
        e
        for e in graph.answer("impact", "postgres.public.orders")["affected"]
        if e["name"] == "Every type"
    )
    assert (row["owners"], row["url"]) == (
        ["Ada King"],
        f"http://{superset.address}/superset/dashboard/{made[2]}/",
    )
    assert "have not changed" in cli("sync", url).output
    superset.call("DELETE", f"api/v1/dashboard/{more[0]}")
    assert "1 gone: dashboards.Empty 0" in cli("sync", url).output
    refused = cli("sync", url.replace("s3cret", "wr0ng"))
    assert (refused.exit_code, "cannot log in" in refused.output, "wr0ng" in refused.output) == (
        1,
        True,
        False,
    )
