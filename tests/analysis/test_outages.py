"""One outage is one row, an error is its telling line, and a changed number has a cause."""

import pytest

from lineage_backend.openlineage.facets import gist_of
from tests.support.builders import flow, having, instant, job_event, query, run

DAY = 86_400
SPARK = (
    "org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 0.0 failed "
    "1 times, most recent failure: Lost task 0.0 in stage 0.0 (TID 0) (host executor driver): "
    "java.lang.OutOfMemoryError: Java heap space\n\tat java.util.Arrays.copyOf(Arrays.java:3537)"
    "\n\nDriver stacktrace:"
)
DBT = """Database Error in model revenue (models/revenue.sql)
  column "dollars" does not exist
  LINE 5: select sum(dollars)
                     ^^^^^^
  compiled code at target/run/shop/models/revenue.sql"""
JAVA = (
    "a.SparkException: Job aborted.\n\tat a.B.c(B.scala:1)\nCaused by: java.io.IOException: "
    "disk full\n\t... 9 more"
)


def error(text):
    return {"errorMessage": {"message": text}}


def broken(graph):
    return [each for each in graph.answer("status")["causes"] if each["state"] == "broken"]


def owner(name):
    return {"ownership": {"owners": [{"name": name}]}}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (SPARK, "java.lang.OutOfMemoryError: Java heap space"),
        (DBT, 'column "dollars" does not exist'),
        (JAVA, "java.io.IOException: disk full"),
        ("HTTP 503", "HTTP 503"),
        ("", ""),
    ],
)
def test_an_error_is_cut_to_the_line_that_says_what_went_wrong(text, line):
    assert gist_of(text) == line


@pytest.mark.parametrize("outlets", [[], ["s.outlet"]])
def test_a_task_and_its_spark_action_are_one_cause_with_the_error_and_the_owner(graph, outlets):
    task = run("dag.task", writes=outlets, facets=owner("ada"))
    application = run("app", about={"parent": task.link})
    action = run("app.insert", ["s.a"], ["s.b"], about={"parent": application.link})
    graph.send(action.failed(1, about=error(SPARK)), application.completed(2))
    graph.send(task.failed(3, about=error("Error code is: 1")))
    [cause] = broken(graph)
    assert (cause["owners"], "OutOfMemoryError" in cause["message"]) == (["ada"], True)
    assert [each["run"]["job"]["name"] for each in cause["effects"]] == ["dag.task"]
    assert graph.answer("why", "s.b")["findings"][0]["owners"] == ["ada"]
    assert "Under it" not in cause["effects"][0]["message"]
    for outlet in outlets:
        assert graph.answer("why", outlet)["findings"][0]["message"].splitlines() == [
            "dag.task failed: Error code is: 1",
            "Under it, app.insert failed: java.lang.OutOfMemoryError: Java heap space",
        ]


@pytest.mark.parametrize(
    ("text", "apart", "causes"),
    [
        ("connection refused by db:5432", 5, 1),
        ("connection refused by db{}:5432", 5, 4),
        ("connection refused by db:5432", 7200, 4),
        ("Error code is: 1", 5, 4),
    ],
)
def test_jobs_that_fail_together_with_one_error_are_one_cause(graph, text, apart, causes):
    for n in range(4):
        own = run(f"j{n}", writes=[f"s.t{n}"], facets=owner(f"o{n}"))
        graph.send(own.failed(n * apart, about=error(text.format(n))))
    found = broken(graph)
    assert (len(found), sum(len(each["owners"]) for each in found)) == (causes, 4)


def night(number, divisor, since="2020-01-01"):
    text = f"""insert into s.orders (euros) select amount / {divisor} as euros from s.raw
        where day = '{instant(number * DAY)[:10]}' and born > '{since}'"""
    return query("orders", text, [having("s.raw", "amount day born")], ["s.orders"]).completed(
        number * DAY
    )


def test_changed_logic_upstream_is_found_with_the_run_that_brought_it(graph):
    graph.send_batch(night(n, 100 if n < 3 else 1000) for n in range(20))
    graph.send_batch(flow("s.orders", "s.revenue", n * DAY + 9) for n in range(20))

    def found(since):
        listed = graph.answer("why", "s.revenue", since=instant(since * DAY))["findings"]
        return [(e["time"], e["message"]) for e in listed if e["kind"] == "logic_change"]

    [(time, message)] = found(1)
    assert (time[:10], message) == (
        instant(3 * DAY)[:10],
        "Its SQL changed: euros from [amount / 100] to [amount / 1000].",
    )
    assert found(4) == []
    graph.send(night(20, 1000, since="2021-01-01"))
    [change] = graph.answer("diff", "s.orders", **{"from": instant(19 * DAY + 60)})["changes"]
    assert (change["before"], change["after"]) == (
        "WHERE born > '2020-01-01'",
        "WHERE born > '2021-01-01'",
    )


def test_changed_logic_is_found_behind_hundreds_of_runs_and_events_without_sql(graph):
    graph.send_batch(night(n, 100 if n < 3 else 1000) for n in range(230))
    job = night(0, 100)["job"]["name"]
    graph.send_batch(job_event(job, at=230 * DAY + n, facets=owner(f"o{n}")) for n in range(4))
    answer = graph.answer("diff", "s.orders", **{"from": instant(DAY + 60)})
    [change] = answer["changes"]
    assert not answer["truncated"]
    assert (change["by"]["time"][:10], change["after"]) == (instant(3 * DAY)[:10], "amount / 1000")


def test_diff_has_a_new_reader_and_no_edge_whose_job_was_only_renamed(graph):
    graph.send(run("old", ["s.a"], ["s.b"]).completed(1), run("seen", ["s.b"]).completed(1))
    graph.send(run("new", ["s.a"], ["s.b"]).completed(9), run("seen", ["s.b"]).completed(9))
    graph.send(run("export", ["s.b"]).completed(9))
    changes = graph.answer("diff", "s.b", **{"from": instant(5)})["changes"]
    assert [(each["kind"], each["by"]["job"]["name"]) for each in changes] == [("reader", "export")]


def test_a_table_that_is_long_stale_keeps_its_date_and_its_job_and_is_below_an_outage(graph):
    graph.send_batch(flow("s.raw", "s.old", n * DAY + 9) for n in range(4))
    graph.send_batch(run("fill", writes=["s.raw"]).completed(n * DAY) for n in range(45))
    graph.send(run("other", writes=["s.x"]).failed(44 * DAY))
    found = broken(graph)
    assert [(e["kind"], e["run"]["job"]["name"]) for e in found] == [
        ("failed_run", "other"),
        ("stale", "s.raw>s.old"),
    ]
    assert found[1]["time"][:19] == instant(4 * DAY + 9)[:19]


def test_jobs_are_found_by_their_words_their_whole_name_and_their_owner(graph):
    graph.send(
        job_event("load.table_1", at=1, facets=owner("team:etl")),
        run("nightly.fetch_rates").started(1),
    )
    graph.send_batch(job_event(f"load.table_1{n}", at=2) for n in range(30))

    def search(text):
        return graph.client.get("/api/v1/graph/search", query_string={"q": text}).json

    assert search("load.table_1")["jobs"][0]["name"] == "load.table_1"
    assert [(e["name"], e["silent"]) for e in search("fetch rates")["jobs"]] == [
        ("nightly.fetch_rates", True)
    ]
    assert search("etl")["owners"] == ["team:etl"]
    assert graph.client.get("/api/v1/graph/jobs?owner=team:etl").json["total"] == 1


def test_the_past_has_its_own_columns_and_its_jobs_at_the_ends(graph):
    graph.send(run("fill", writes=["s.a"]).completed(10), flow("s.a", "s.b", 10))
    graph.send(
        run("export", ["s.b"]).completed(20), run("fill", writes=[having("s.a", "x")]).completed(30)
    )
    for at, columns, jobs in ((5, [], []), (15, [], ["fill"]), (35, ["x"], ["export", "fill"])):
        own = graph.answer("overview", "s.a", as_of=instant(at))["columns"]
        ends = graph.lineage("s.a", as_of=instant(at), include_jobs=True).get("end_jobs", [])
        assert ([each["name"] for each in own], [each["name"] for each in ends]) == (columns, jobs)
