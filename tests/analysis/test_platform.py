"""`status`, `checks` and `unused`."""

import pytest

from benchmarks import warehouse
from tests.support.builders import checking, flow, instant, owned, run, table

DAY = 86_400


def nights(source, target, days, at=0):
    return [flow(source, target, at=day * DAY + at) for day in days]


def causes(graph, **query):
    return [c for c in graph.answer("status", **query)["causes"] if c["kind"] != "no_events"]


def test_an_outage_is_one_row_with_its_reach_and_its_owners(graph):
    graph.send_batch([*nights("raw", "a", range(5)), *nights("x", "y", range(8))])
    graph.send_batch([*nights("a", "b", range(5), 10), *nights("b", "c", range(5), 20)])
    graph.send(run("raw>a", ["raw"], [table("a", **owned("ada"))]).failed(5 * DAY))
    [cause] = causes(graph)
    assert (cause["kind"], cause["dataset"]["name"]) == ("failed_run", "a")
    assert (cause["downstream"], cause["effect_count"], cause["owners"]) == (2, 2, ["ada"])
    assert [each["run"] for each in causes(graph, as_of=instant(7 * DAY))] == [cause["run"]]
    assert causes(graph, as_of=instant(4 * DAY + 100)) == []


def test_a_failed_job_that_writes_nothing_is_a_cause_unless_its_child_is(graph):
    dag = run("dag")
    task = run("task", ["a"], ["b"], about={"parent": dag.link})
    graph.send(task.failed(at=1), dag.failed(at=2), run("export", ["z"]).failed(at=3))
    assert [each["run"]["job"]["name"] for each in causes(graph)] == ["task", "export"]


def test_an_empty_store_is_not_healthy_but_unknown(graph):
    reply = graph.answer("status")
    assert (reply["causes"], reply["last_event"]) == ([], None)


def test_a_check_has_one_history_whichever_job_or_facet_reports_it(graph):
    failed = {"assertion": "unique", "name": "unique_id", "success": False, "actual": "3"}
    tests = {"test": {"tests": [{"name": "unique_id", "status": "pass"}]}}
    graph.send(flow("a", "b"), checking("one", "b", failed).completed(at=2))
    graph.send(checking("two", "b", failed).completed(at=3))
    [check] = graph.answer("checks", "b")["checks"]
    assert (check["state"], check["since"], check["severity"]) == ("failing", instant(2), "error")
    graph.send(run("three", ["b"], about=tests).completed(at=4))
    [check] = graph.answer("checks", "b")["checks"]
    assert (check["state"], check["since"]) == ("passing", instant(4))
    assert [(each["outcome"], each["actual"]) for each in check["history"]] == [
        ("passed", None),
        ("failed", "3"),
        ("failed", "3"),
    ]


def test_unused_lists_unread_tables_with_the_jobs_that_only_write_those(graph):
    days = range(0, 41, 5)
    test = checking("test", "unread", {"assertion": "unique", "success": True})
    graph.send_batch([*nights("a", "unread", days), test.completed(40 * DAY)])
    graph.send_batch(run("both", ["a"], ["read", "spare"]).completed(d * DAY) for d in days)
    graph.send_batch([run("export", ["read"]).completed(39 * DAY), *nights("a", "old", range(4))])
    reply = graph.answer("unused")
    tables = {each["name"]: [job["name"] for job in each["jobs"]] for each in reply["tables"]}
    assert tables == {"unread": ["a>unread"], "spare": []}
    assert [(j["name"], j["last_run"]) for j in reply["stopped_jobs"]] == [
        ("a>old", instant(3 * DAY))
    ]
    later = graph.answer("unused", since=instant(40 * DAY))["tables"]
    assert {each["name"]: len(each["jobs"]) for each in later} == dict.fromkeys(
        ["unread", "read", "spare"], 1
    )


@pytest.mark.extended
def test_the_workloads_random_row_counts_give_no_lead(graph):
    graph.send_batch(warehouse.events(tables=40, nights=12, seed=1, namespace="postgres://dwh"))
    for night in (4, 6, 12):
        morning = f"2026-01-{night:02}T06:00:00Z"
        assert graph.answer("status", as_of=morning)["causes"] == []
        assert graph.answer("why", warehouse.table_name(9, 0), as_of=morning)["findings"] == []


@pytest.mark.extended
def test_no_answer_about_the_workload_has_a_doubt(graph):
    graph.send_batch(warehouse.events(tables=40, nights=3, seed=1, namespace="postgres://dwh"))
    morning, tables = {"as_of": "2026-01-03T06:00:00Z"}, set(warehouse.roots(40, 12))
    answers = [graph.answer("unused", since="2026-01-02"), graph.answer("status", **morning)]
    for name in tables:
        answers += [graph.answer("impact", name), graph.answer("impact", name, column="col_3")]
        # Nothing writes the first layer, and `why` says so.
        answers += [] if "layer0" in name else [graph.answer("why", name, **morning)]
        answers += [graph.answer("path", **{"from": name, "to": min(tables - {name})})]
    assert [doubt for each in answers for doubt in each["doubts"]] == []
    assert {each["verdict"] for each in answers} == {"yes", "no"}


def test_a_job_that_writes_a_used_table_only_now_and_then_cannot_be_switched_off(graph):
    graph.send_batch(run("load", writes=["unread"]).completed(day * DAY) for day in range(41))
    graph.send(run("load", writes=["monthly"]).completed(20 * DAY + 1))
    graph.send(run("export", ["monthly"]).completed(39 * DAY))
    tables = graph.answer("unused")["tables"]
    assert [(each["name"], each["jobs"]) for each in tables] == [("unread", [])]
    [table] = graph.answer("unused", since=instant(25 * DAY))["tables"]
    assert [job["name"] for job in table["jobs"]] == ["load"]
