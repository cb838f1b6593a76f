"""`load` and `check` of what a real dbt writes, on DuckDB."""

import shutil

import duckdb
import pytest

from benchmarks.dbt.judge import Judge, dbt_in
from tests.producers.dbt_project import DBT, DUCKDB, dbt_ol, write_files
from tests.support.builders import query, table
from tests.support.programs import install

pytestmark = pytest.mark.extended

SCHEMA = """
version: 2
sources:
  - name: raw
    tables:
      - name: orders
        identifier: orders_v2
        config: {loaded_at_field: at, freshness: {error_after: {count: 1, period: day}}}
        columns: [{name: email, config: {meta: {PII: true}}}]
models:
  - name: orders
    columns: [{name: code, data_tests: [not_null]}]
  - name: spine
    time_spine: {standard_granularity_column: day}
    columns: [{name: day, granularity: day}]
semantic_models:
  - name: sales
    model: ref('orders')
    defaults: {agg_time_dimension: sold_on}
    entities: [{name: sale, type: primary, expr: id}]
    dimensions: [{name: sold_on, expr: day, type: time, type_params: {time_granularity: day}}, {name: status, type: categorical}]
    measures: [{name: takings, agg: sum, expr: net}]
metrics:
  - {name: income, label: I, type: simple, type_params: {measure: takings}, filter: "{{ Dimension('sale__status') }} = 'paid'"}
  - {name: doubled, label: D, type: derived, type_params: {expr: income * 2, metrics: [{name: income}]}}
saved_queries:
  - {name: daily, query_params: {metrics: [doubled], group_by: ["TimeDimension('metric_time', 'day')"]}}
exposures:
  - {name: cfo, label: CFO, type: dashboard, url: "https://bi.example.com/1", owner: {email: cfo@example.com}, depends_on: ["metric('doubled')"]}
  - {name: weekly, type: dashboard, owner: {name: "Doe, Jane"}, depends_on: ["ref('revenue')"]}
"""
ORDERS = """select id, amount / 100 as euros, amount - 1 as net, status, "at"::date as day, id as code,
    amount as size, 1 as spare from {{ source('raw', 'orders') }}"""
FILES = {
    "dbt_project.yml": "name: shop\nversion: 1.0.0\nprofile: shop\n",
    "profiles.yml": """shop: {target: prod, outputs: {prod: {type: duckdb, path: shop.duckdb},
        ci: {type: duckdb, path: ci.duckdb, schema: pr_7}}}""",
    "models/schema.yml": SCHEMA.replace("loaded_at_field: at", """loaded_at_field: '"at"'"""),
    "models/orders.sql": ORDERS,
    "models/spine.sql": "select date '2026-01-01' as day",
    "models/paid.sql": "{{ config(materialized='ephemeral') }} select euros, day from {{ ref('orders') }}",
    "models/revenue.sql": "select day, sum(euros) as total from {{ ref('paid') }} group by 1",
    "models/days.sql": "select distinct day from {{ ref('orders') }}",
    "snapshots/sizes.sql": """{% snapshot sizes %}{{ config(strategy='check', check_cols=['size'], unique_key='id') }}
        select id, size, status from {{ ref('orders') }}{% endsnapshot %}""",
}


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return install(tmp_path_factory.mktemp("dbt") / "venv", *DBT)


@pytest.fixture(scope="module")
def dbt(tools):
    with dbt_in(tools / "python") as run:
        yield run


@pytest.fixture(scope="module")
def built(dbt, tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("shop"), FILES)
    with duckdb.connect(folder / "shop.duckdb") as own:
        own.execute("""create schema raw; create table raw.orders_v2 as
            select 1 id, 500 amount, 'paid' status, 'a@x' email, timestamp '2026-01-01' "at" """)
    assert dbt(folder, "build"), (folder / "dbt.out").read_text()
    assert dbt(folder, "docs", "generate")
    return folder


class Shop:
    def __init__(self, dbt, cli, folder):
        self._dbt, self._cli, self.folder = dbt, cli, folder

    def dbt(self, *arguments):
        return self._dbt(self.folder, *arguments)

    def edit(self, name, old=None, new=""):
        file = next(self.folder.glob(f"*s/{name}.*"))
        assert old is None or old in file.read_text()
        file.unlink() if old is None else file.write_text(file.read_text().replace(old, new))

    def load(self):
        done = self._cli("load", str(self.folder), "--namespace", DUCKDB)
        assert done.exit_code == 0, done.output

    def check(self, *options, compile_with=()):
        compiled = self.dbt("compile", "--target", "ci", "--target-path", "ci", *compile_with)
        assert compiled, (self.folder / "dbt.out").read_text()
        done = self._cli("check", str(self.folder / "ci"), "--fail-if-any", *options)
        return done.exit_code, done.output


@pytest.fixture
def unloaded(dbt, cli, built, tmp_path):
    return Shop(dbt, cli, shutil.copytree(built, tmp_path / "shop"))


@pytest.fixture
def shop(unloaded, graph):
    unloaded.load()
    days = table("shop.main.days", DUCKDB)
    graph.send(query("export.py", "select day from days", [days]).completed(at=1))
    return unloaded


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (("orders", "amount / 100 as euros, "), "it uses shop.main.orders / euros, which is gone"),
        (("revenue", "sum(euros)", "sum(dollars)"), "there is no column dollars"),
        (("paid", "euros,", "euros as e,"), "there is no column euros"),
        (("days", "select", "select 1, 2 union select"), "a union has 2 columns and 1"),
        (("days", "}}", "}}, {{ ref('spine') }}"), "several of its tables have a column day"),
        (("days",), "`export.py` | breaks"),
        (("days", "select", "{{ config(enabled=false) }} select"), "`export.py` | breaks"),
        (("days", "select", "{{ config(alias='dates') }} select"), "`export.py` | breaks"),
        (("sizes", "id, size,", "id,"), "`check_cols of sizes` | breaks"),
        (("orders", " id as code,"), "`the test not_null_orders_code` | breaks"),
        (("orders", "amount - 1 as net, "), "| `CFO` | dashboard |"),
    ],
)
def test_what_would_break_is_stopped_though_it_is_compiled_elsewhere(shop, edit, said):
    shop.edit(*edit)
    status, comment = shop.check()
    assert (status, comment.startswith("**This breaks"), said in comment) == (3, True, True), (
        comment
    )


def test_layout_additions_and_an_unused_removal_pass(shop):
    shop.edit("revenue", "select day, sum(euros)", "-- Why\nSELECT p.day, (SUM(p.euros))")
    shop.edit("revenue", "}} group by 1", "}} AS p GROUP BY day")
    shop.edit("orders", "1 as spare", "email")
    status, comment = shop.check()
    assert (status, comment.startswith("**Nothing breaks, and no number")) == (0, True), comment
    assert "revenue.sql" not in comment
    assert shop.check("--fail-on", "tag=PII")[0] == 3


def test_a_changed_number_is_followed_to_the_dashboard_also_in_slim_ci(shop, graph):
    before = graph.exported()
    shop.edit("orders", "/ 100", "/ 1000")
    slim = "--select", "state:modified", "--defer", "--state", "target"
    status, comment = shop.check("--fail-on", "values", compile_with=slim)
    assert (status, comment.startswith("**Nothing breaks. Numbers change")) == (3, True), comment
    assert "| euros | `amount / 100` | `amount / 1000` |" in comment
    assert "dbt build --select orders revenue\n" in comment
    assert ("Whom to tell: `Doe, Jane`" in comment, "CFO" in comment) == (True, False)
    assert graph.exported() == before
    shop.edit("days", "distinct", "")
    assert "days may have changed" in shop.check(compile_with=("--select", "orders"))[1]


def test_metrics_exposures_and_a_snapshots_own_columns_are_in_the_graph(shop, graph):
    rows = graph.answer("impact", "shop.raw.orders_v2", column="status")["affected"]
    found = {(row["kind"], row["name"]): row for row in rows if row["certain"]}
    assert {("metric", "metrics.income"), ("dataset", "saved_queries.daily")} < found.keys()
    assert found["dashboard", "CFO"]["owners"] == ["cfo@example.com"]
    assert (
        "dbt_valid_from"
        in graph.client.get("/api/v1/graph/dataset?find=shop.main.sizes").json["columns"]
    )


def test_a_deleted_model_and_its_exposure_are_retired(shop, graph):
    shop.edit("revenue")
    shop.edit("schema", "  - {name: weekly", "#")
    assert shop.check()[0] == 0
    assert shop.dbt("compile")
    shop.load()
    assert graph.verdicts("shop.main.orders", "euros") == {}
    assert graph.answer("impact", "shop.main.revenue")["affected"] == []
    shop.edit("orders", "amount / 100 as euros, ")
    assert shop.check()[0] == 0


def test_dbts_own_files_give_runs_errors_tests_and_freshness(shop, graph):
    shop.edit("revenue", "sum(euros)", "sum(dollars)")
    shop.edit("orders", "id as code", "null as code")
    assert not shop.dbt("run")
    shop.load()
    for command in (["test"], ["source", "freshness"]):
        assert not shop.dbt(*command)
        shop.load()
    causes = graph.answer("status")["causes"]
    said = " ".join(each["message"] for cause in causes for each in (cause, *cause["effects"]))
    assert all(
        each in said
        for each in ('"dollars" not found', "not_null_orders_code fails", "freshness fails")
    ), said
    assert graph.verdicts("shop.main.orders", "day")["shop.main.days"] is True
    assert not any("null" in each for each in graph.verdicts("shop.main.orders", "spare", "job"))


def test_fusion_spells_a_fresh_source_with_a_capital(shop, graph):
    assert not shop.dbt("source", "freshness")
    file = shop.folder / "target" / "sources.json"
    file.write_text(file.read_text().replace('"status": "error"', '"status": "Pass"'))
    shop.load()
    [check] = graph.answer("checks", "shop.raw.orders_v2")["checks"]
    assert check["state"] == "passing"


def test_with_dbt_ol_a_run_is_one_run_and_no_schema_changes(unloaded, tools, url, graph):
    shop = unloaded
    (catalog := shop.folder / "target" / "catalog.json").rename(shop.folder / "catalog.json")
    dbt_ol(tools, shop.folder, url, "build")
    shop.edit("days")
    shop.edit("orders", " id as code,")
    status, comment = shop.check()
    assert (status, "not_null_orders_code` | breaks" in comment, "may break" in comment) == (
        3,
        True,
        False,
    ), comment
    (shop.folder / "catalog.json").rename(catalog)
    shop.load()
    assert len(graph.answer("overview", "shop.main.orders")["runs"]) == 1
    assert len(graph.answer("checks", "shop.main.orders")["checks"][0]["history"]) == 1
    assert [
        e
        for e in graph.answer("why", "shop.main.revenue")["findings"]
        if e["kind"] == "schema_change"
    ] == []


CONTRACT = """models:
  - name: totals
    config: {materialized: table, contract: {enforced: true}}
    columns: [{name: day, data_type: date}, {name: password, data_type: date}, {name: total, data_type: double}]
"""


_CONTRACT_EDITS = [
    ("double}", "double}, {name: tax, data_type: int}", "its contract differ in tax"),
    (", {name: total, data_type: double}", "", "its contract differ in total"),
    ("double", "varchar", "total may no longer have the type of its contract"),
    ("name: totals", "name: totals\n    description: By day.", None),
]


@pytest.mark.parametrize("known_from", ["target", "dbt-ol"])
def test_a_change_to_a_contract_alone_is_stopped_if_the_build_fails(
    unloaded, tools, url, known_from
):
    model = "select day, day as password, total::double as total from {{ ref('revenue') }}"
    write_files(unloaded.folder, {"models/totals.sql": model, "models/contract.yml": CONTRACT})
    if known_from == "target":
        assert unloaded.dbt("build")
        unloaded.load()
    else:
        dbt_ol(tools, unloaded.folder, url, "build")
    for old, new, said in _CONTRACT_EDITS:
        write_files(unloaded.folder, {"models/contract.yml": CONTRACT})
        unloaded.edit("contract", old, new)
        status, output = unloaded.check()
        is_built = unloaded.dbt("run", "--select", "totals")
        assert (status == 0, is_built) == (not said, not said), output
        assert not said or (said in output and "--select totals" in output), output
        assert "spine" not in output


# An alias that ORDER BY means, a column that a snapshot loses, and another number under a contract.
HARD_CHANGES = 1101, 1119, 1188


def test_dbt_judges_some_seeded_changes(dbt, cli, tmp_path):
    judge = Judge(dbt, tmp_path / "shop", lambda *arguments: cli(*arguments).stdout)
    verdicts = [judge.verdict(seed) for seed in (*range(6), *HARD_CHANGES)]
    assert [(e.change, e.breaks, e.missed) for e in verdicts] == [
        (e.change, e.is_stopped, set()) for e in verdicts
    ]
    assert {(each.breaks, bool(each.columns)) for each in verdicts} >= {
        (True, False),
        (False, True),
    }
