"""The stock frontend, pointed at the server."""

import re
from urllib.parse import quote

import pytest

from lineage_backend_client import Chart, Client, Dashboard
from tests.amundsen.conftest import frontend_on
from tests.support.amundsen import key
from tests.support.builders import NAMESPACE, checking, derived, run, schema, table
from tests.support.programs import PROJECT, command, serving, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.also_in_ci]


@pytest.mark.parametrize(
    ("namespace", "name", "column", "text"),
    [
        (NAMESPACE, "s.orders", "total", "orders"),
        ("s3://my.lake", "raw/day=2026-03-01/part 1.parquet", "Net Price", "part parquet"),
        ("kafka://a:9092,b:9092", "shop.clicks", "user.id", "clicks"),
        ("kafka://broker:9092", "views", "a/b", "views"),
        ("https://api.example.com", "v1/rates/daily", "eur", "daily"),
        ("arn:aws:glue:eu-west-1:123456789012", "table/raw/sales", "id", "sales"),
        (NAMESPACE, "s.what? #1 at 100%", "why? #2 5%20", "what? #1"),
        (NAMESPACE, "s.lineage", "lineage", "lineage"),
        (NAMESPACE, "column.description", "description", "description"),
    ],
)
def test_a_user_finds_browses_and_edits_a_table(frontend, graph, namespace, name, column, text):
    output = table(name, namespace, **derived(name, **{column: ["s.src.id"]})["facets"])
    graph.send(run("load", writes=[output]).completed(at=1))
    graph.send(run("report", [output], ["s.out"]).completed(at=2))

    [result] = frontend.search(text)
    # As the pages link to a table, and rebuild its key.
    found = "{database}://{cluster}.{schema}/{name}".format(**result)
    page = frontend.table(found)
    assert (page["key"], page["table_writer"]["name"]) == (result["key"], "load")
    assert frontend.get(f"table/{quote(found, safe='')}/dashboards")["dashboards"] == []

    items = frontend.upstream(key("out"), depth=5)
    links = ["{database}://{cluster}.{schema}/{name}".format(**item) for item in items]
    assert links == [found, key("src")]
    assert [item["key"] for item in frontend.upstream(found)] == [key("src")]
    [shown] = page["columns"]
    assert frontend.upstream_columns(found, shown["name"]) == [key("src/id")]
    below = frontend.get("get_column_lineage", key=key("src"), column_name="id")
    assert [item["key"] for item in below["downstream_entities"]] == [shown["key"]]

    of_column = {"key": found, "column_name": shown["name"]}
    frontend.edit("put_table_description", key=found, description="Größe 100% <b>")
    frontend.edit("put_column_description", **of_column, description="In cents")
    frontend.edit("update_table_tags", key=found, tag="gold")
    frontend.edit("update_table_owner", key=found, owner="ada@example.com")
    frontend.edit("user/bookmark", type="table", key=found)
    page = frontend.table(found)
    assert frontend.get("get_table_description", key=found)["description"] == "Größe 100% <b>"
    assert frontend.get("get_column_description", **of_column)["description"] == "In cents"
    assert (page["description"], page["columns"][0]["description"]) == (
        "Größe 100% <b>",
        "In cents",
    )
    assert [owner["email"] for owner in page["owners"]] == ["ada@example.com"]
    assert frontend.get("tags")["tags"] == [{"tag_name": "gold", "tag_count": 1}]
    listed = [
        frontend.search("cents"),
        frontend.search("", tag="go*"),
        frontend.get("user/bookmark")["bookmarks"]["table"],
        frontend.get("user/own", user_id="ada@example.com")["own"]["table"],
    ]
    assert [[each["key"] for each in tables] for tables in listed] == [[found]] * 4

    frontend.edit("update_table_tags", "DELETE", key=found, tag="gold")
    frontend.edit("update_table_owner", "DELETE", key=found, owner="ada@example.com")
    page = frontend.table(found)
    assert (page["tags"], page["owners"], frontend.search("", tag="gold")) == ([], [], [])


def test_a_user_sees_a_tables_health_checks_and_partitions(frontend, graph):
    def day(number):
        return table(f"raw/t/dt=2026-03-0{number}", "s3://lake")

    metrics = {"dataQualityMetrics": {"columnMetrics": {"id": {"nullCount": 3}}}}
    graph.send(*(run("load", writes=[day(n)]).completed(at=n) for n in (1, 2)))
    graph.send(
        run("copy", [day(2)], [table("s.b", schema=schema("id"), **metrics)]).completed(at=3)
    )
    graph.send(checking("test", "s.b", {"assertion": "unique", "success": False}).completed(at=4))
    graph.send(run("load").failed(at=5))

    def badges(shown):
        return [each["badge_name"] for each in shown["badges"]]

    wait_until(lambda: badges(frontend.table(key("b"))) == ["failed check", "trouble upstream"])
    [source] = frontend.upstream(key("b"))
    assert (badges(source), source["usage"]) == (["failed"], 1)
    assert frontend.table(source["key"])["partition"]["value"] == "2026-03-02"
    assert frontend.table(key("b"))["columns"][0]["stats"][0]["stat_type"] == "null_count"
    assert len(frontend.call("GET", "notices/v0/table", key=key("b"))["notices"]) == 2
    checks = frontend.call("GET", "quality/v0/table/summary", key=key("b"))["checks"]
    assert (checks["num_checks_failed"], checks["num_checks_total"]) == (1, 1)


def test_a_user_finds_a_dashboard_that_events_state(frontend, graph, server):
    graph.send(run("load", writes=[table("s.b", schema=schema("id"))]).completed(at=1))
    charts = [Chart("Count", "select count(id) as n from s.b", NAMESPACE)]
    sales = Dashboard("Sales Q1/26", charts, "https://bi.example/1", ["cfo@example.com"])
    Client(server.url).send_dashboards("redash", "bi", [sales])

    [found] = frontend.search("sales", "dashboard")
    on_the_tab = frontend.get(f"table/{quote(key('b'), safe='')}/dashboards")["dashboards"]
    assert [each["uri"] for each in on_the_tab] == [found["uri"]]
    page = frontend.get("dashboard", uri=found["uri"])["dashboard"]
    assert (page["name"], page["url"], page["chart_names"]) == (sales.title, sales.url, ["Count"])
    assert (page["tables"][0]["key"], page["owners"][0]["email"]) == (key("b"), "cfo@example.com")


def test_doctor_tells_whether_the_frontend_reaches_the_server(frontend, server):
    done = command("doctor", "--url", server.url, "--frontend-url", frontend.url)
    assert (done.returncode, done.stdout.count("_BASE works")) == (0, 2)
    done = command("doctor", "--url", server.url, "--frontend-url", server.url)
    assert (done.returncode, done.stdout.count("_BASE fails")) == (1, 2)


def test_the_frontend_passes_a_key_as_the_docs_say(frontend_programs, address, graph, tmp_path):
    [config] = re.findall(
        "```python\n(.*?)```", (PROJECT / "docs/guides/access.md").read_text(), re.S
    )
    (tmp_path / "keyed.py").write_text(config)
    graph.send(run("load", ["s.a"], ["s.b"]).completed(at=1))
    secret = "frontend-0123456789abcdef"
    settings = {
        "PYTHONPATH": str(tmp_path),
        "FRONTEND_SVC_CONFIG_MODULE_CLASS": "keyed.Config",
        "LINEAGE_API_KEY": secret,
    }
    with (
        serving(address, "--workers", 1, env={"LINEAGE_WRITE_KEYS": secret}) as server,
        frontend_on(frontend_programs, server.url, **settings) as frontend,
    ):
        frontend.edit("update_table_tags", key=key("b"), tag="gold")
        assert [found["key"] for found in frontend.search("", tag="gold")] == [key("b")]
        assert [item["key"] for item in frontend.upstream(key("b"))] == [key("a")]
