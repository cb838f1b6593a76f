"""Dashboards as things that one can ask about, sent by the client or in the file for any tool."""

import json
import random
from pathlib import Path

import pytest

from lineage_backend.core.times import format_time, now
from lineage_backend_client import Chart, Client, Dashboard
from lineage_backend_client.dashboards import events_of
from tests.support.builders import NAMESPACE, run, table

SQL = """
create table raw.orders (id int, paid numeric, status text, email text, note text);
create view mart.revenue as select status, email, paid / 100 as euros from
    raw.orders where status = 'completed';
"""
TOTAL = Chart(
    "Total v1.2",
    "select sum(euros) as total from mart.revenue where status <> 'x'",
    NAMESPACE,
    "shop",
)
BUYERS = Chart("Buyers", "select email from mart.revenue", NAMESPACE, "shop")
SALES = Dashboard("Sales", [TOTAL, BUYERS], "https://bi.example/1", ["cfo@example.com"])
NOTES = Dashboard(
    "Notes", [Chart("All", "select note from raw.orders", NAMESPACE, "shop")], views=0
)
KEY = "redash_dashboard://bi.dashboards/Sales"
PLACE = "--namespace", NAMESPACE, "--database", "shop"


@pytest.fixture
def tables(cli):
    Path("shop.sql").write_text(SQL)
    assert cli("load", "shop.sql", *PLACE).exit_code == 0


@pytest.fixture
def shop(tables, url):
    assert Client(url).send_dashboards("redash", "bi", [SALES, NOTES]) is None


def charts(graph, column, name="shop.raw.orders"):
    rows = graph.answer("impact", name, column=column)["affected"]
    assert not any("_dashboard" in row["namespace"] for row in rows if row["kind"] != "dashboard")
    return {
        row["name"] + "?" * (not row["certain"]): row["charts"]
        for row in rows
        if row["kind"] == "dashboard"
    }


def test_a_column_affects_just_the_charts_that_show_it_or_filter_by_it(shop, graph, cli):
    assert charts(graph, "paid") == {"Sales": ["Total v1.2"]}
    assert charts(graph, "status", "shop.mart.revenue") == {"Sales": ["Total v1.2"]}
    assert charts(graph, "note") == {"Notes": ["All"]}
    assert charts(graph, "id") == {}
    assert charts(graph, None) == {"Sales": ["Buyers", "Total v1.2"], "Notes": ["All"]}
    assert graph.answer("impact", "shop.raw.orders", column="paid")["tell"] == ["cfo@example.com"]
    assert "Sales: Total v1.2" in cli("impact", "raw.orders", "--column", "paid").output


def test_a_number_is_explained_with_each_expression_and_each_filter(shop, graph, cli):
    [column] = (
        each
        for each in graph.client.get(f"/api/v1/graph/dataset?key={KEY}").json["columns"]
        if "total" in each
    )
    shown = cli("lineage", "Sales", "--column", column, "--direction", "upstream").output
    for part in ("SUM(euros)", "WHERE status <> 'x'", "paid / 100", "WHERE status = 'completed'"):
        assert part in shown


@pytest.mark.parametrize(
    ("edit", "said"),
    [(("email, paid", "paid"), "Sales: Buyers"), (("/ 100", "/ 1000"), "Total v1.2")],
)
def test_a_pull_request_names_the_chart_and_its_owner(shop, cli, edit, said):
    Path("shop.sql").write_text(SQL.replace(*edit))
    done = cli("check", "shop.sql", *PLACE, "--fail-on", "values", "--format", "markdown")
    assert (done.exit_code, said in done.output, "cfo@example.com" in done.output) == (
        3,
        True,
        True,
    ), done.output
    assert "dashboards.Sales." not in done.output
    assert ("Buyers" in done.output) != ("Total v1" in done.output), done.output


@pytest.mark.parametrize("seed", range(3))
def test_the_latest_charts_stand_in_any_order_and_the_past_keeps_the_others(tables, graph, seed):
    first = events_of("redash", "bi", [SALES], "2026-01-01T00:00:00Z")
    later = events_of("redash", "bi", [Dashboard("Sales", [BUYERS])], "2026-02-01T00:00:00Z")
    random.Random(seed).shuffle(events := [*first, *later])
    for each in events:
        graph.send(each)
        graph.answer("status")
    assert (charts(graph, "paid"), charts(graph, "email")) == ({}, {"Sales": ["Buyers"]})
    assert graph.client.get(f"/api/v1/graph/dataset?key={KEY}").json["columns"] == ["Buyers: email"]
    then = graph.ask(key=KEY, direction="upstream", as_of="2026-01-15T00:00:00Z").json
    assert len(then["edges"][0]["jobs"]) == 2


def test_what_cannot_be_worked_out_may_be_affected(tables, graph, url):
    picked = Chart(
        "Picked",
        "select 1 from {% if x %} raw.orders {% else %} raw.old {% endif %}",
        NAMESPACE,
        "shop",
    )
    partial = Chart(
        "Part", "select id from raw.orders", NAMESPACE, "shop", doubt="a view is missing"
    )
    Client(url).send_dashboards(
        "redash", "bi", [Dashboard("A", [picked]), Dashboard("B", [partial])]
    )
    assert charts(graph, "note") == {"A?": ["Picked"], "B?": ["Part"]}
    assert "a view is missing" in graph.verdicts("shop.raw.orders", "note", "dashboard")["B"]
    Client(url).send_dashboards("redash", "bi", [Dashboard("A"), Dashboard("B")])
    assert graph.answer("impact", "shop.raw.orders", column="note")["verdict"] == "no"


def test_amundsen_and_search_show_it(shop, graph):
    get = graph.client.get
    key = graph.lineage("shop.mart.revenue")["root"]
    assert [each["uri"] for each in get(f"/table/{key}/dashboard/").json["dashboards"]] == [KEY]
    assert graph.client.put(f"/dashboard/{KEY}/tag/board").status_code == 200
    page = get(f"/dashboard/{KEY}").json
    assert (page["name"], page["url"], page["product"]) == ("Sales", SALES.url, "redash")
    assert (page["chart_names"], page["queries"][0]["query_text"]) == (
        ["Buyers", "Total v1.2"],
        BUYERS.sql,
    )
    assert ([t["name"] for t in page["tables"]], [t["tag_name"] for t in page["tags"]]) == (
        ["revenue"],
        ["board"],
    )
    for text in ("sales", "buyers", "board"):
        found = get(f"/api/v1/graph/search?q={text}").json
        assert ([each["key"] for each in found["dashboards"]], found["datasets"]) == ([KEY], [])


def test_charts_are_among_the_jobs_only_when_they_are_asked_for(shop, url):
    everything, asked = (Client(url).jobs(text).jobs for text in ("", "buyers"))
    assert [[job.name for job in each] for each in (everything, asked)] == [
        ["shop.sql"],
        ["dashboards.Sales.Buyers"],
    ]


def test_an_outage_names_its_dashboards_and_ranks_by_them(shop, graph, url):
    other, fetch = run("other", ["a"], ["b"]), run("fetch", ["c"], ["shop.raw.orders"])
    graph.send(*(each.failed(1) | {"eventTime": format_time(now())} for each in (other, fetch)))
    causes = graph.answer("status")["causes"]
    assert [[each["title"] for each in cause["dashboards"]] for cause in causes] == [
        ["Notes", "Sales"],
        [],
    ]
    assert graph.answer("why", "Sales")["findings"][0]["run"]["job"]["name"] == "fetch"
    assert "dashboards.Sales" not in str(
        [e["dataset"] for e in graph.answer("why", "Sales")["findings"] if e["kind"] == "no_writer"]
    )
    rules = [{"name": "sales", "dashboards": ["sal*"]}, {"name": "none", "dashboards": ["x"]}]
    asked = {"rules": rules, "open": [], "as_of": causes[0]["time"]}
    sent = graph.client.post("/api/v1/alerts/dry-run", json=asked).json["sent"]
    assert [(each["rule"], len(each["dashboards"])) for each in sent] == [("sales", 2)]


def test_personal_data_and_views_are_told(shop, graph):
    key = graph.lineage("shop.raw.orders")["root"]
    assert (
        graph.client.put(f"/table/{key}/column/email/badge/pii?category=column").status_code == 200
    )
    assert [each["title"] for each in graph.answer("tagged", tag="pii")["dashboards"]] == ["Sales"]
    assert [each["title"] for each in graph.answer("unused")["dashboards"]] == ["Notes"]


def test_a_file_retires_what_it_lacks_unless_it_has_a_fault(tables, graph, cli):
    def load(*dashboards):
        whole = {"tool": "metabase", "site": "bi", "complete": True, "dashboards": dashboards}
        Path("bi.json").write_text(json.dumps(whole, indent=1))
        return cli("load", "bi.json", *PLACE)

    one, two = (
        {"title": t, "charts": [{"title": "c", "sql": "select note from raw.orders"}]} for t in "AB"
    )
    assert load(one, two).exit_code == 0
    done = load(one, {"title": "B", "charts": [{"title": "c"}]})
    assert (done.exit_code, "bi.json:16" in done.output, "`sql`" in done.output) == (
        1,
        True,
        True,
    ), done.output
    assert charts(graph, "note").keys() == {"A", "B"}
    assert load(one).exit_code == 0
    assert charts(graph, "note").keys() == {"A"}
    assert [
        e["title"] for e in graph.client.get("/api/v1/graph/search?q=bi").json["dashboards"]
    ] == ["A"]
    assert load(one, two).exit_code == 0
    assert charts(graph, "note").keys() == {"A", "B"}


def test_views_that_a_spreadsheet_wrote_as_a_decimal_are_read(tables, graph, cli):
    idle = {
        "title": "A",
        "views": 0.0,
        "charts": [{"title": "c", "sql": "select 1 from raw.orders"}],
    }
    Path("bi.json").write_text(json.dumps({"tool": "metabase", "site": "bi", "dashboards": [idle]}))
    assert cli("load", "bi.json", *PLACE).exit_code == 0
    assert [each["title"] for each in graph.answer("unused")["dashboards"]] == ["A"]


def test_a_dashboard_that_is_known_only_by_its_tables_can_be_asked_about(graph):
    shown = table(
        "mart",
        dbt_exposures={
            "exposures": [{"unique_id": "exposure.shop.cfo_dashboard", "name": "cfo_dashboard"}]
        },
    )
    graph.send(run("build", ["raw"], [shown]).failed(1))
    assert (
        graph.client.get("/api/v1/graph/search?q=cfo").json["dashboards"][0]["title"]
        == "cfo_dashboard"
    )
    assert graph.answer("why", "cfo_dashboard")["findings"][0]["kind"] == "failed_run"
    assert graph.answer("status")["causes"][0]["dashboards"][0]["title"] == "cfo_dashboard"
