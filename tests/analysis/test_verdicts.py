"""A question says "no" only of what the service has read."""

import json

import pytest

from tests.support.builders import (
    NAMESPACE,
    changed,
    derived,
    flow,
    having,
    instant,
    query,
    run,
    script,
    table,
    tagged,
)
from tests.support.faults import failing

DAY = 86_400
TEMPLATE = "insert into {{ target }} select * from app.refunds {% if full %} where x {% endif %}"
IN_POSTGRES = ("--namespace", NAMESPACE)


def made(name, columns="id amount", at=0):
    return run(f"make {name}", writes=[having(name, columns)]).completed(at)


def jobs(reply):
    return {row["name"]: row["certain"] for row in reply["affected"] if row["kind"] == "job"}


def kinds(reply):
    return reply["verdict"], sorted({each["kind"] for each in reply["doubts"]})


def test_a_file_that_cannot_be_read_casts_doubt_on_the_tables_that_it_names(graph, cli, tmp_path):
    graph.send(made("app.refunds"), made("app.orders"), made("old.refunds"))
    (tmp_path / "report.sql").write_text(f"-- Not app.orders any more.\n{TEMPLATE}")
    cli("load", "report.sql", *IN_POSTGRES)
    done = cli("impact", "app.refunds", "--fail-if-any")
    assert (done.exit_code, "may be affected" in done.stdout) == (3, True)
    assert "To settle it: Send its SQL rendered" in done.stdout
    for asked in ({}, {"column": "amount"}):
        reply = graph.answer("impact", "app.refunds", **asked)
        assert (jobs(reply), *kinds(reply)) == (
            {"report.sql": False},
            "cannot_tell",
            ["unread_sql"],
        )
    narrowed = cli("impact", "app.refunds", "--kind", "dashboard", "--fail-if-any")
    assert (narrowed.exit_code, "cannot be told" in narrowed.stdout) == (3, True)
    assert [cli("impact", n, "--fail-if-any").exit_code for n in ("app.orders", "old.refunds")] == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "select * from {{ ref('refunds') }}",
        'select * from "APP"."Refunds" where {{ x',
        "select * from {{ env }}pp.refunds",
        "select * from app.ref{{ suffix }}",
        "select 1; select 'unclosed from app.refunds",
        "execute 'frobnicate app.refunds'",
        "select * from x, app.refunds y where y.id in (" + "1, " * 340_000 + ")",
    ],
    ids=lambda text: text[:40],
)
def test_the_name_is_found_however_the_text_has_it(graph, text):
    graph.send(made("app.refunds"), script("report", text))
    assert jobs(graph.answer("impact", "app.refunds")) == {"report": False}


def test_sql_whose_tables_cannot_be_placed_casts_doubt_too(graph):
    graph.send(made("app.refunds"), query("report", "select id from app.refunds").completed(at=1))
    assert jobs(graph.answer("impact", "app.refunds")) == {"report": False}


def test_the_doubt_reaches_what_lies_above_and_goes_when_the_sql_is_mended(graph):
    graph.send(flow("raw.refunds", "app.refunds"), script("report", TEMPLATE))
    assert jobs(graph.answer("impact", "raw.refunds"))["report"] is False
    assert kinds(graph.answer("impact", "raw.refunds", pattern="mart.*"))[0] == "cannot_tell"
    assert kinds(graph.answer("impact", "raw.refunds", pattern="mart.*", depth=1)) == ("no", [])
    graph.send(script("report", "select * from {{ other }}", at=2))
    assert kinds(graph.answer("impact", "app.refunds")) == ("no", [])


def test_unread_sql_casts_no_doubt_on_what_it_only_writes_or_on_another_database(graph):
    graph.send(made("app.refunds"), script("fill", "insert into app.refunds select {{ x }}"))
    graph.send(script("elsewhere", TEMPLATE, namespace="postgres://other:5432"))
    assert kinds(graph.answer("impact", "app.refunds")) == ("no", [])
    doubts = graph.answer("why", "app.refunds", as_of=instant(9))["doubts"]
    assert [each["job"]["name"] for each in doubts] == ["fill"]


def test_runs_under_one_parent_all_count_as_reads_until_the_next_parent(graph):
    def export(parent, name, at):
        return run("export", [name], about={"parent": parent.link}).completed(at)

    tonight, tomorrow = run("dag"), run("dag")
    graph.send(export(tonight, "a", 1), export(tonight, "b", 2))
    assert [jobs(graph.answer("impact", name)) for name in "ab"] == [{"export": True}] * 2
    graph.send(export(tomorrow, "b", DAY))
    assert [graph.answer("impact", name)["verdict"] for name in "ab"] == ["no", "yes"]


def test_a_reader_whose_runs_have_failed_or_not_ended_is_listed(graph):
    graph.send(run("export", ["a"]).failed(at=1), run("export", ["b"]).started(at=2))
    assert [jobs(graph.answer("impact", name)) for name in "ab"] == [{"export": True}] * 2
    graph.send(run("export", ["b"]).completed(at=3))
    assert graph.answer("impact", "a")["verdict"] == "no"


def test_a_failure_casts_no_doubt_on_a_job_whose_lineage_is_complete(graph):
    graph.send(made("a"), run("sum", ["a"], [derived("b", id=["a.id"])]).completed(at=1))
    graph.send(run("sum", ["a"]).failed(at=2))
    assert kinds(graph.answer("impact", "a", column="amount")) == ("no", [])


def test_an_event_that_is_set_aside_casts_doubt_on_its_tables(graph, cli, monkeypatch):
    failing(monkeypatch, lost := flow("src", "copy", at=5))
    graph.send(made("src"), made("other"), lost)
    reply = graph.answer("impact", "src")
    assert (reply["affected"], *kinds(reply)) == ([], "cannot_tell", ["set_aside"])
    assert "no rule for that" in reply["doubts"][0]["reason"]
    assert [cli("impact", n, "--fail-if-any").exit_code for n in ("src", "other")] == [3, 0]
    [cause] = graph.answer("status", as_of=instant(9))["causes"]
    assert (cause["kind"], cause["state"], "src>copy" in cause["message"]) == (
        "set_aside",
        "unknown",
        True,
    )
    assert "set_aside" in [each["kind"] for each in graph.answer("status")["causes"]]


def test_a_failure_that_is_set_aside_is_not_taken_for_health(graph, monkeypatch):
    failing(monkeypatch, lost := run("make a").failed(at=5))
    graph.send(made("a"), lost)
    assert kinds(graph.answer("why", "a", as_of=instant(9))) == ("cannot_tell", ["set_aside"])


def test_half_a_restore_answers_no_question_with_no(graph):
    graph.send(made("a"))
    graph.client.put("/api/v1/restore?under_way=true")
    assert kinds(graph.answer("impact", "a")) == ("cannot_tell", ["unfinished_graph"])


@pytest.mark.parametrize(
    "options",
    [(*IN_POSTGRES, "--database", "shpo"), ("--namespace", "postgres://bd", "--database", "shop")],
)
@pytest.mark.parametrize(
    "text", ["create table mart.revenue (id int)", "select * from mart.revenue"]
)
def test_check_in_the_wrong_place_is_an_error_and_a_new_table_is_none(
    graph, cli, tmp_path, options, text
):
    graph.send(made("shop.mart.revenue"), made("test.mart.revenue"))
    (tmp_path / "change.sql").write_text(text)
    done = cli("check", "change.sql", *options, "--fail-if-any")
    assert done.exit_code == 1
    assert "No table was compared: the graph has nothing in the database" in done.stderr
    assert f"the nearest match is shop.mart.revenue in {NAMESPACE}" in done.stderr
    (tmp_path / "revenue.sql").write_text("create table v2.revenue as select 1 as id")
    assert (
        cli("check", "revenue.sql", *IN_POSTGRES, "--database", "shop", "--fail-if-any").exit_code
        == 0
    )


def test_check_does_not_pass_a_column_that_unread_sql_may_use(graph, cli, tmp_path):
    graph.send(script("ddl", "create table app.refunds (amount int)"), script("report", TEMPLATE))
    (tmp_path / "change.sql").write_text("alter table app.refunds drop column amount")
    done = cli("check", "change.sql", *IN_POSTGRES, "--fail-if-any", "--format", "json")
    assert (done.exit_code, *kinds(json.loads(done.stdout))) == (3, "cannot_tell", ["unread_sql"])


def test_a_read_of_a_view_reads_its_sources_and_a_view_is_never_dormant(graph):
    def logged(job, text, at):
        return script(job, text, at=at) | {"eventType": "COMPLETE", "run": {"runId": f"{job}{at}"}}

    days = range(DAY, 71 * DAY, DAY)
    graph.send(logged("define", "create view app.recent as select id from app.sales", 0))
    graph.send_batch(
        logged("fill", "insert into app.sales select id from app.raw", t) for t in days
    )
    graph.send_batch(logged("look", "select id from app.recent", t + 1) for t in days)
    unused = graph.answer("unused")
    assert (unused["tables"], unused["stopped_jobs"], unused["verdict"]) == ([], [], "no")
    rows = graph.answer("impact", "app.raw", since=instant(69 * DAY))["affected"]
    assert {row["name"] for row in rows} == {"fill", "app.sales", "define", "app.recent", "look"}
    assert not any(row["dormant"] for row in rows)
    assert next(r for r in rows if r["name"] == "app.sales")["last_used"] == instant(70 * DAY + 1)
    findings = graph.answer("why", "app.recent", as_of=instant(70 * DAY + 9))["findings"]
    assert findings == []


def test_a_table_that_unread_sql_names_is_not_offered_as_unused(graph):
    graph.send_batch(made(name, at=n * DAY) for n in range(40) for name in ("app.refunds", "idle"))
    graph.send(script("report", TEMPLATE))
    reply = graph.answer("unused")
    assert [each["name"] for each in reply["tables"]] == ["idle"]
    assert [each["dataset"]["name"] for each in reply["doubts"]] == ["app.refunds"]


def test_a_path_between_columns_agrees_with_impact(graph, cli):
    def way(start, end, **more):
        (source, a), (target, b) = start.split("."), end.split(".")
        asked = {"from": source, "to": target, "from_column": a, "to_column": b}
        return graph.answer("path", **asked, **more)

    joined = "create table c as select b.total from a join b on a.id = b.id"
    graph.send(
        made("a"), made("b", "id total"), query("join", joined, ["a", "b"], ["c"]).completed(1)
    )
    graph.send(flow("c", "d", at=2))
    for ends in (("a.id", "c.total"), ("c.total", "a.id")):
        reply = way(*ends)
        assert (reply["verdict"], [edge["indirect"] for edge in reply["edges"]]) == ("yes", [True])
    assert kinds(way("a.amount", "c.total")) == ("no", [])
    for more in ({}, {"as_of": instant(9)}):
        assert kinds(way("b.total", "d.total", **more)) == ("cannot_tell", ["column_lineage"])
    done = cli("path", "b", "d", "--from-column", "total", "--to-column", "total", "--fail-if-any")
    assert (done.exit_code, "c>d: it gives no column lineage" in done.stdout) == (3, True)


@pytest.mark.parametrize("later", ["md5(email)", "'none'"])
def test_a_table_may_still_carry_what_an_earlier_run_appended(graph, later):
    def fill(value, at, output="list"):
        text = f"insert into list (address, id) select {value}, id from users"
        return query("fill", text, ["users"], [output]).completed(at)

    graph.send(run("load", writes=[tagged("users", "email", "id")]).completed(at=1))
    graph.send(fill("email", 2), fill(later, 3), flow("list", "copy", at=4))
    reply = graph.answer("tagged", tag="PII")
    assert [each["name"] for each in reply["unknown"]] == ["list", "copy"]
    assert (reply["verdict"], reply["doubts"][0]["kind"]) == ("cannot_tell", "earlier_rows")
    graph.send(fill(later, 5, changed("list", "OVERWRITE")))
    assert kinds(graph.answer("tagged", tag="PII")) == ("no", [])


def test_a_name_in_column_lineage_that_fits_two_inputs_may_mean_either(graph):
    inputs = [having(f"{schema}.orders", "id total note") for schema in ("eu", "us")]
    output = derived("mart.sum", total=["orders.total", "eu.orders.id", "us.orders.id"])
    graph.send(run("sum", inputs, [output]).completed(at=1))
    for name in ("eu.orders", "us.orders"):
        assert "fits several inputs" in graph.verdicts(name, "total")["mart.sum"]
        assert graph.verdicts(name, "note") == {}


def test_a_job_that_writes_only_a_temporary_table_is_still_affected(graph):
    scratch = table("scratch", datasetType={"datasetType": "TABLE", "subType": "TEMPORARY"})
    graph.send(run("stage", ["a"], [scratch]).completed(1), run("send", [scratch]).completed(2))
    reply = graph.answer("impact", "a")
    assert [row["name"] for row in reply["affected"]] == ["send", "stage"]


def test_a_diff_over_more_runs_than_it_compares_says_so(graph):
    graph.send_batch(made("a", at=n) for n in range(502))
    cut = [graph.answer("diff", "a", **{"from": instant(t)})["truncated"] for t in (0, 1)]
    assert cut == [True, False]


def test_search_says_when_it_leaves_columns_out(graph, monkeypatch):
    monkeypatch.setattr("lineage_backend.search.documents._MOST_COLUMNS", 2)
    graph.send(made("narrow", "a b"))
    assert graph.answer("search", q="zip")["truncated"] is False
    graph.send(made("wide", "a b zip"))
    assert graph.answer("search", q="zip")["truncated"] is True


@pytest.mark.parametrize("later", ["{{ macro() }}", "call nobody_knows()"])
def test_sql_that_was_understood_clears_nothing_once_its_job_has_run_other_sql(graph, later):
    source = having("s.a", "id note")
    graph.send(
        query("j", "insert into s.b (id) select id from s.a", [source], ["s.b"]).completed(1)
    )
    assert graph.verdicts("s.a", "note") == {}
    graph.send(query("j", later, dialect="postgres").completed(2))
    assert list(graph.verdicts("s.a", "note")) == ["s.b"]


def test_a_filter_on_the_target_itself_is_a_use_of_its_column(graph):
    text = "update s.b set total = a.total from s.a a where b.state = 'open'"
    graph.send(
        query("j", text, [having("s.a", "total")], [having("s.b", "total state")]).completed(1)
    )
    rows = graph.answer("impact", "s.b", column="state")["affected"]
    assert [row["column"] for row in rows if row["kind"] == "column"] == ["total"]
