"""A DROP ends a table's edges, and says nothing of whether the job that wrote it will run again."""

from tests.support.builders import drop, flow, having, instant, query, run, tagged

DAY = 86_400


def impact(graph, name, **query):
    reply = graph.answer("impact", name, **query)
    jobs = {row["name"]: row["certain"] for row in reply["affected"] if row["kind"] == "job"}
    return reply["verdict"], jobs, [each["kind"] for each in reply["doubts"]]


def staged(source, days):
    """A table is made, sent away and dropped."""
    for at in range(0, days * DAY, DAY):
        stage = query("stage", "create table tmp as select email from users", [source], ["tmp"])
        yield stage.completed(at + 1)
        yield query("unload", "select email from tmp", ["tmp"]).completed(at + 2)
        yield drop("tmp", at=at + 3)


def test_the_jobs_of_a_staging_table_are_affected_until_it_is_no_longer_made(graph):
    graph.send_batch(staged(having("users", "email spare"), 3))
    both = "yes", {"stage": True, "unload": True}, []
    assert impact(graph, "users") == impact(graph, "users", column="email") == both
    assert impact(graph, "users", column="spare") == ("no", {}, [])
    graph.send(flow("x", "y", at=6 * DAY))
    assert impact(graph, "users") == ("no", {}, [])


def test_tagged_values_have_got_out_although_their_staging_table_is_dropped(graph):
    graph.send_batch(staged(tagged("users", "email"), 1))
    reply = graph.answer("tagged", tag="PII")
    assert (reply["verdict"], [each["name"] for each in reply["exports"]]) == ("yes", ["unload"])


def test_a_job_whose_output_is_dropped_may_be_affected_until_it_is_dormant(graph):
    graph.send_batch(run("load", ["a"], ["b"]).completed(day * DAY) for day in range(2))
    graph.send(drop("b", at=DAY + 5), flow("x", "y"))
    assert impact(graph, "a") == ("cannot_tell", {"load": False}, ["dropped_output"])
    assert graph.answer("path", **{"from": "a", "to": "y"})["verdict"] == "no"
    graph.send(flow("x", "y", at=5 * DAY))
    assert impact(graph, "a") == ("no", {}, [])


def test_a_job_that_is_deleted_or_has_run_once_ends_with_its_output(graph):
    graph.send_batch(run("load", ["a"], ["b"]).completed(day * DAY) for day in range(2))
    graph.send(flow("a", "once", at=DAY), drop("once", at=DAY + 5), drop("b", at=DAY + 5))
    assert graph.client.delete("/api/v1/namespaces/jobs/jobs/load").status_code == 200
    assert impact(graph, "a") == ("no", {}, [])


def test_a_weekly_job_may_be_affected_although_its_table_is_made_anew_each_night(graph):
    for day in range(10):
        graph.send(drop("t", at=day * DAY), run("daily", ["a"], ["t"]).completed(day * DAY + 1))
    graph.send_batch(run("weekly", ["b"], ["t"]).completed(day * DAY + 2) for day in (0, 7))
    assert impact(graph, "b") == ("cannot_tell", {"weekly": False}, ["dropped_output"])
    assert graph.answer("impact", "b")["doubts"][0]["reason"] == (
        f"weekly: it read b on {instant(7 * DAY + 2)}, and may run again although t has since been "
        "dropped or rebuilt"
    )
    assert graph.answer("path", **{"from": "b", "to": "t"})["verdict"] == "cannot_tell"
