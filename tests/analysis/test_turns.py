"""A job's last success says what it reads, unless the job is known to take turns."""

import pytest

from tests.support.builders import NAMESPACE, flow, having, instant, query, run

DAY = 86_400


def impact(graph, name, **query):
    reply = graph.answer("impact", name, **query)
    jobs = [(row["name"], row["certain"]) for row in reply["affected"] if row["kind"] == "job"]
    return reply["verdict"], jobs


def nights(days, writes):
    """It reads `archive` too on every seventh."""
    reads = (["orders", "archive"] if day % 7 == 0 else ["orders"] for day in days)
    return [run("load", r, writes).completed(day * DAY) for day, r in zip(days, reads, strict=True)]


@pytest.mark.parametrize("writes", [[], ["report"]])
def test_a_table_that_is_read_once_a_week_may_be_needed_until_that_stops(graph, writes):
    graph.send_batch(nights(range(7), writes))
    assert impact(graph, "archive") == ("no", [])
    graph.send_batch(nights(range(7, 10), writes))
    assert impact(graph, "archive") == ("cannot_tell", [("load", False)])
    reasons = {each["kind"]: each["reason"] for each in graph.answer("impact", "archive")["doubts"]}
    assert reasons == {
        "some_runs": f"load: only some of its runs read archive, the last on {instant(7 * DAY)}"
    }
    graph.send_batch(nights([day for day in range(10, 20) if day % 7], writes))
    assert impact(graph, "archive") == ("no", [])


def test_a_job_with_a_run_for_each_table_may_need_them_all(graph, cli):
    for day in range(2):
        graph.send_batch(run("export", [n]).completed(day * DAY + at) for at, n in enumerate("abc"))
    graph.send(flow("raw", "a"), flow("x", "y"))
    assert impact(graph, "b") == ("cannot_tell", [("export", False)])
    assert impact(graph, "c") == ("yes", [("export", True)])
    assert impact(graph, "raw", kind="dashboard")[0] == "cannot_tell"
    assert graph.answer("path", **{"from": "b", "to": "y"})["verdict"] == "cannot_tell"
    assert cli("impact", "b", "--fail-if-any").exit_code == 3


def test_a_job_whose_edges_all_stand_casts_no_doubt(graph):
    for at, name in enumerate("ababab"):
        text = f"insert into {name}_copy select id from {name}"
        graph.send(query("copy", text, [name], [f"{name}_copy"]).completed(at))
    reply = graph.answer("impact", "a", column="other")
    assert (reply["verdict"], reply["doubts"]) == ("no", [])


def test_a_table_that_a_job_has_given_up_casts_no_doubt(graph):
    graph.send_batch(run("load", [n], ["out"]).completed(at) for at, n in enumerate("aaabbb"))
    assert impact(graph, "a") == ("no", [])


@pytest.mark.parametrize("prefix", ["create table report as ", ""])
def test_a_column_that_a_full_refresh_leaves_out_may_still_be_needed(graph, cli, tmp_path, prefix):
    orders = having("orders", "id changed_at spare")
    graph.send(run("make", writes=[orders]).completed(0))
    for day, is_full in enumerate([False, True, False, False, True]):
        text = f"{prefix}select id from orders{'' if is_full else ' where changed_at > now()'}"
        graph.send(query("load", text, [orders], ["report"] * bool(prefix)).completed(day * DAY))
    assert impact(graph, "orders", column="changed_at") == ("cannot_tell", [("load", False)])
    assert impact(graph, "orders", column="spare") == ("no", [])
    reply = graph.answer("impact", "orders", column="id")
    assert (reply["verdict"], reply["doubts"]) == ("yes", [])
    (change := tmp_path / "change.sql").write_text("alter table orders drop column changed_at")
    result = cli("check", str(change), "--namespace", NAMESPACE, "--fail-if-any")
    assert (result.exit_code, "only some of its runs read changed_at" in result.output) == (3, True)
