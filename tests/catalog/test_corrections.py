"""What people correct, and that it lasts."""

import pytest

from lineage_backend.naming.key_rules import KeyRule
from lineage_backend.naming.rules import Rules
from tests.support import amundsen as rows
from tests.support.builders import (
    NAMESPACE,
    derived,
    drop,
    flow,
    having,
    instant,
    owned,
    query,
    run,
    table,
)
from tests.support.graph import finish_replay

SHEET = {"namespace": "gsheets://finance", "name": "budget"}


def correct(graph, status=200, **body):
    reply = graph.client.post("/api/v1/corrections", json=body)
    assert reply.status_code == status, reply.text
    return reply.json


def edge(source, target, action="add"):
    return {"source": source, "target": target, "action": action}


def about(graph, name):
    shown = graph.answer("overview", name)
    return shown["description"], shown["owners"], shown["tags"], shown["edited"]


def test_an_added_edge_is_marked_outlasts_a_drop_and_can_be_undone(graph):
    graph.send(flow("a", "b"))
    listed = correct(graph, edges=[edge(SHEET, "b") | {"note": "by hand"}])["edges"]
    assert [(e["source"]["name"], e["action"], e["note"]) for e in listed] == [
        ("budget", "add", "by hand")
    ]
    graph.send(drop("b", at=5), flow("a", "b", at=6))
    added = graph.edges("b")["budget", "b"]
    assert (added["origins"], added["jobs"]) == (["manual"], [])
    assert [each["name"] for each in graph.answer("impact", "budget")["affected"]] == ["b"]
    assert graph.answer("status")["last_event"] == instant(6)
    for action, sources in (("undo", {"a"}), ("add", {"a", "budget"}), ("undo", {"a"})):
        correct(graph, edges=[edge(SHEET, "b", action)])
        assert graph.upstream("b") == sources


def test_a_hidden_edge_is_in_no_answer_whatever_later_runs_say(graph):
    sql = "create table c as select y from a where x > 0"
    graph.send(run("j", ["a", "wrong"], [derived("b", x=["a.x", "wrong.x"])]).completed(at=1))
    graph.send(query("k", sql, [having("a", "x y")], ["c"]).completed(at=1))
    correct(graph, edges=[edge("wrong", "b", "hide"), edge("a", "c", "hide")])
    graph.send(run("j", ["a", "wrong"], [derived("b", x=["a.x", "wrong.x"])]).completed(at=9))
    assert graph.upstream("b") == graph.upstream("b", as_of=instant(5)) == {"a"}
    assert graph.upstream("b", column="x") == {"a.x"}
    assert graph.downstream("wrong") == set()
    assert graph.verdicts("a", "x") == {"b": True}
    correct(graph, edges=[edge("wrong", "b", "undo")])
    assert graph.upstream("b") == {"a", "wrong"}


def test_a_list_is_the_whole_list_and_null_shows_what_events_say_again(graph):
    graph.send(run("j", writes=[table("t", **owned("ada", "bo"))]).completed(at=1))
    correct(graph, datasets=[{"name": "t", "description": "Sales.", "owners": ["bo", "cy"]}])
    assert about(graph, "t") == ("Sales.", ["bo", "cy"], [], ["description", "owners"])
    assert graph.answer("datasets", owner="cy")["total"] == 1
    owners = graph.client.get(
        f"/api/v1/namespaces/{NAMESPACE.replace('/', '%2F')}/datasets/t"
    ).json["owners"]
    assert [each["name"] for each in owners] == ["bo", "cy"]
    correct(graph, datasets=[{"name": "t", "owners": None}])
    assert about(graph, "t") == ("Sales.", ["ada", "bo"], [], ["description"])


def test_what_leaves_a_file_is_undone_and_the_same_file_changes_nothing(graph):
    graph.send(run("j", ["a"], [having("b", "email")]).completed(at=1))
    whole = {
        "edges": [edge(SHEET, "b"), edge("a", "b", "hide")],
        "datasets": [
            {"name": SHEET, "owners": ["ada"]},
            {"name": "b", "column": "email", "tags": ["PII"]},
        ],
    }
    correct(graph, file="mine", **whole)
    events = graph.exported()
    correct(graph, file="mine", **whole)
    correct(graph, file="theirs")
    assert (graph.exported(), graph.upstream("b"), about(graph, "budget")[1]) == (
        events,
        {"budget"},
        ["ada"],
    )
    assert graph.answer("overview", "b")["columns"][0]["tags"] == ["PII"]
    assert correct(graph, file="mine")["edges"] == []
    assert (graph.upstream("b"), about(graph, "budget")[1]) == ({"a"}, [])
    assert graph.answer("overview", "b")["columns"][0]["tags"] == []


@pytest.mark.parametrize(
    ("wrong", "status", "words"),
    [
        ({"edges": [edge("nothing", "b")]}, 404, "nothing"),
        ({"edges": [edge(SHEET, "a", "hide")]}, 404, "budget"),
        ({"edges": [edge("b", "b")]}, 400, "both the source and the target"),
        ({"datasets": [{"name": "b", "column": "none", "tags": []}]}, 404, "no column"),
        ({"datasets": [{"name": "b", "owner": ["ada"]}]}, 400, "unknown field `owner`"),
    ],
)
def test_one_wrong_correction_changes_nothing(graph, wrong, status, words):
    graph.send(flow("a", "b"))
    body = wrong | {"edges": [edge("b", "a"), *wrong.get("edges", [])]}
    assert words in correct(graph, status, **body)["message"]
    assert graph.upstream("a") == set()


def test_corrections_survive_a_replay_and_a_restore(graph, database, empty_store):
    graph.send(flow("a", "b"))
    datasets = [{"name": "b", "tags": ["gold"]}]
    listed = correct(graph, edges=[edge(SHEET, "b"), edge("a", "b", "hide")], datasets=datasets)
    finish_replay(database)
    assert graph.upstream("b") == {"budget"}
    _, *records, _ = graph.client.get("/api/v1/backup").data.splitlines()
    events = graph.exported()
    empty_store()
    assert graph.client.put("/api/v1/restore?under_way=true").status_code < 300
    edits = [each for each in records if not each.startswith(b'{"event"')]
    assert graph.client.post("/api/v1/restore", data=b"[%s]" % b",".join(edits)).status_code < 300
    graph.client.post("/api/v1/lineage/batch", data=f"[{','.join(events)}]")
    finish_replay(database)
    assert (graph.upstream("b"), about(graph, "b")[2]) == ({"budget"}, ["gold"])
    assert graph.client.get("/api/v1/corrections").json == listed


def test_deleting_a_namespace_hides_it_and_its_members_until_an_event_names_one(graph):
    graph.send(run("j", [table("x", "test")], ["b"]).completed(at=1))

    def hidden():
        listed = graph.client.get("/api/v1/namespaces").json["namespaces"]
        return {each["name"] for each in listed if each["isHidden"]}

    for name in ("test", "jobs"):
        assert graph.client.delete(f"/api/v1/namespaces/{name}").json["isHidden"]
    assert (hidden(), graph.upstream("b"), graph.answer("jobs")["total"]) == (
        {"test", "jobs"},
        set(),
        0,
    )
    assert graph.answer("datasets")["total"] == 1
    graph.send(run("new", writes=["b"]).completed(at=2))
    assert hidden() == {"test"}


def test_a_hidden_edge_shows_in_no_answer(graph, catalog):
    nights = range(0, 40 * 86_400, 86_400)
    graph.send_batch(run("make", writes=["wrong"]).completed(at) for at in nights)
    graph.send(run("load", ["a"], ["b"]).completed(at=1))
    text = "select a.id, w.x from a join wrong w on a.id = w.id"
    graph.send(query("load", text, ["a", "wrong"], ["b"]).completed(at=nights[-1]))
    hide = {"edges": [{"source": "wrong", "target": "b", "action": "hide"}]}
    assert graph.client.post("/api/v1/corrections", json=hide).status_code == 200
    answers = [
        graph.answer("diff", "b", **{"from": instant(2)}),
        graph.answer("job", "load") | {"sql": "", "latest": ""},
        catalog.job("load")["inputs"],
        [node["id"] for node in catalog.get("lineage", nodeId="job:jobs:load")["graph"]],
    ]
    assert ["wrong" in str(answer) for answer in answers] == [False] * 4
    assert (graph.dataset("wrong")["readers"], graph.answer("impact", "wrong")["verdict"]) == (
        [],
        "no",
    )
    assert [each["name"] for each in graph.answer("unused")["tables"]] == ["b", "wrong"]


def test_a_hidden_edge_takes_databuilders_column_edges_out_of_impact(graph, amundsen):
    graph.send(run("j", writes=[derived("s.b", x=["s.a.x"])]).completed(at=1))
    graph.send(run("k", writes=[derived("s.c", y=["s.b.x"])]).completed(at=1))
    ends = rows.key("a"), rows.key("c")
    amundsen.load(rows.feeds(*ends), rows.feeds(f"{ends[0]}/x", f"{ends[1]}/z", "Column"))

    def columns():
        listed = graph.answer("impact", "s.a")["affected"]
        return next(each["columns"] for each in listed if each["name"] == "s.c")

    assert columns() == ["y", "z"]
    correct(graph, edges=[edge("s.a", "s.c", "hide")])
    assert columns() == ["y"]


@pytest.mark.parametrize(
    ("home", "can_be_named"),
    [
        ("bigquery://project.s", True),
        ("delta://lake.catalog.s", True),
        ("hive://gold.s", False),
        ("snowflake://db.s", False),
    ],
)
def test_a_table_that_only_databuilder_knows_takes_corrections(graph, amundsen, home, can_be_named):
    def below_a():
        return [each["id"] for each in graph.ask(key=a, direction="downstream").json["nodes"][1:]]

    a, b, c = (f"{home}/{name}" for name in "abc")
    amundsen.load(*map(rows.loaded_table, (a, b, c)), rows.feeds(a, b))
    [hidden] = correct(graph, edges=[edge(a, b, "hide")])["edges"]
    assert (hidden["source"]["key"], hidden["target"]["key"], below_a()) == (a, b, [])
    reply = correct(graph, 200 if can_be_named else 400, edges=[edge(a, c)])
    assert below_a() == [c] if can_be_named else "key rule" in reply["message"]
    correct(graph, edges=[edge(a, b, "undo")], datasets=[{"name": b, "description": "Checked."}])
    assert (b in below_a(), amundsen.table(b).description) == (True, "Checked.")


def test_with_a_key_rule_an_edge_can_be_added_between_loaded_tables(graph, amundsen, database):
    a, b = "hive://gold.s/a", "hive://gold.s/b"
    amundsen.load(rows.loaded_table(a), rows.loaded_table(b))
    finish_replay(database, Rules([KeyRule(namespace="hive://metastore:9083", cluster="gold")]))
    correct(graph, edges=[edge(a, b)])
    assert [each["id"] for each in graph.ask(key=a).json["nodes"]] == [a, b]
