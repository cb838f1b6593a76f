"""A job's last success says what it reads, unless the job is known to take turns."""

import pytest

from tests.support.builders import NAMESPACE, derived, flow, having, instant, query, run, tagged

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


def doubts_of(graph, name, **query):
    reply = graph.answer("impact", name, **query)
    return reply["verdict"], {each["kind"] for each in reply["doubts"]}


IN_DOUBT = "cannot_tell", {"some_runs"}


@pytest.mark.parametrize(
    ("step", "every", "steps"),
    [(300, 450, 950), (DAY, 91, 200), (7 * DAY, 52, 110)],
    ids=["past its last 400 runs", "each quarter", "each year"],
)
def test_a_turn_is_seen_however_seldom_it_comes(graph, step, every, steps):
    def send(numbers, has_turns):
        reads = {n: ["orders", "archive"][: 1 + (has_turns and n % every == 0)] for n in numbers}
        graph.send_batch(
            run("load", names, ["report"]).completed(n * step - 5 * 365 * DAY)
            for n, names in reads.items()
        )

    send(range(steps), has_turns=True)
    assert doubts_of(graph, "archive") == IN_DOUBT
    send(range(steps, 4 * every), has_turns=False)
    assert doubts_of(graph, "archive") == ("no", set())


def test_a_job_with_a_run_for_each_of_many_tables_may_need_them_all(graph):
    for day in range(2):
        graph.send_batch(run("export", [f"t{n}"]).completed(day * DAY + n) for n in range(450))
    assert doubts_of(graph, "t3") == doubts_of(graph, "t440") == IN_DOUBT


@pytest.mark.parametrize("runs_a_day", [1, 4])
def test_a_job_with_the_date_in_its_name_takes_turns_too(graph, runs_a_day):
    def send(days):
        graph.send_batch(
            run(f"load_2026_03_{day + 1:02}", reads, ["report"]).completed(day * DAY + hour * 3600)
            for day in days
            for reads in [["orders", "archive"] if day % 7 == 0 else ["orders"]]
            for hour in range(runs_a_day)
        )

    send(range(7))
    assert impact(graph, "archive") == ("no", [])
    send(range(7, 10))
    assert impact(graph, "archive") == ("cannot_tell", [("load_2026_03_08", False)])
    send(day for day in range(10, 20) if day % 7)
    assert impact(graph, "archive") == ("no", [])


def test_a_turn_is_seen_although_its_other_inputs_differ_each_time(graph):
    graph.send_batch(
        run(
            "load", ["archive", f"week_{'ab'[day // 7]}"] if day % 7 == 0 else ["orders"], ["out"]
        ).completed(day * DAY)
        for day in range(10)
    )
    assert doubts_of(graph, "archive") == IN_DOUBT


def test_a_turn_that_fails_is_still_taken(graph):
    graph.send_batch(nights([day for day in range(20) if day != 14], ["report"]))
    graph.send(run("load", ["orders", "archive"], ["report"]).failed(14 * DAY))
    assert doubts_of(graph, "archive") == IN_DOUBT


def test_a_table_that_was_read_once_in_between_may_be_read_again_next_month(graph):
    def send(days):
        graph.send_batch(
            run("load", ["orders", "rates"][: 1 + (day == 5)], ["report"]).completed(day * DAY)
            for day in days
        )

    send(range(40))
    assert doubts_of(graph, "rates") == IN_DOUBT
    send(range(40, 55))
    assert doubts_of(graph, "rates") == ("no", set())


@pytest.mark.parametrize("history", ["aab" + "c" * 3, "a" + "b" * 20 + "aa", "aaBaa"])
def test_a_job_that_has_moved_on_or_was_rolled_back_casts_no_doubt(graph, history):
    """A capital stands for a run that failed."""
    graph.send_batch(
        run("load", [name.lower()], ["out"]).event(kind, day * DAY)
        for day, name in enumerate(history)
        for kind in ["FAIL" if name.isupper() else "COMPLETE"]
    )
    assert doubts_of(graph, "b") == ("no", set())


@pytest.mark.parametrize("job", ["load", "load_2026_03_{:02}"])
@pytest.mark.parametrize("more", ["", ", '2026-03-{:02}' as day"])
def test_a_column_that_is_read_once_a_week_may_be_needed(graph, job, more):
    orders = having("orders", "id refund spare")
    graph.send(run("make", writes=[orders]).completed(0))
    for day in range(1, 11):
        total = "refund" if day % 7 == 1 else "id"
        text = f"create table report as select {total} as total{more.format(day)} from orders"
        graph.send(query(job.format(day), text, [orders], ["report"]).completed(day * DAY))
    assert doubts_of(graph, "orders", column="refund") == IN_DOUBT
    assert doubts_of(graph, "orders", column="spare") == ("no", set())
    ends = {"from": "orders", "from_column": "refund", "to": "report", "to_column": "total"}
    assert graph.answer("path", **ends)["verdict"] == "cannot_tell"


@pytest.mark.parametrize(
    "weekly",
    [
        run("load", ["orders"], [derived("report", total=["orders.refund"])]),
        query("load", "create table report as select {{ x }} frm orders", ["orders"], ["report"]),
    ],
    ids=["by column lineage", "in SQL that is not understood"],
)
def test_a_column_may_be_needed_by_a_turn_with_no_sql_that_says_so(graph, weekly):
    usual = run("load", ["orders"], [derived("report", total=["orders.id"])])
    graph.send(run("make", writes=[having("orders", "id refund")]).completed(0))
    for day in range(1, 11):
        event = (weekly if day % 7 == 1 else usual).completed(day * DAY)
        graph.send(event | {"run": {"runId": f"run {day}"}})
    assert doubts_of(graph, "orders", column="refund") == IN_DOUBT


def test_a_tagged_column_that_is_exported_once_a_week_may_get_out(graph):
    graph.send(run("make", writes=[tagged("users", "email", "id")]).completed(0))
    for day in range(10):
        text = f"select {'email' if day % 7 == 0 else 'id'} from users"
        graph.send(query("export", text, ["users"]).completed(day * DAY))
    reply = graph.answer("tagged", tag="PII")
    assert (reply["verdict"], [each["kind"] for each in reply["doubts"]]) == (
        "cannot_tell",
        ["some_runs"],
    )


def test_prune_keeps_enough_to_show_a_turn(graph, cli):
    graph.send_batch(nights(range(31), ["report"]))
    assert cli("prune", "--older-than", instant(31 * DAY)).exit_code == 0
    assert (len(graph.exported()), doubts_of(graph, "archive")) == (4, IN_DOUBT)


def test_a_table_that_is_read_each_quarter_is_not_unused_in_between(graph):
    def unused():
        return {each["name"] for each in graph.answer("unused")["tables"]}

    graph.send_batch(run("load", writes=["t"]).completed(-day * DAY) for day in range(100, 200, 10))
    graph.send_batch(run("close", ["t"]).completed(-day * DAY) for day in (251, 160))
    assert unused() == set()
    graph.send_batch(run("load", writes=["t"]).completed(-day * DAY) for day in range(0, 100, 10))
    assert unused() == {"t"}
