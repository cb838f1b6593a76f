"""Where the values of tagged tables and columns go."""

from tests.support import amundsen as rows
from tests.support.builders import derived, drop, field, flow, query, run, schema, table
from tests.support.graph import label

PII = {"tags": [{"key": "PII", "value": "email", "field": "email"}]}
SOURCE = table("a", schema=schema("email", "id"), tags=PII)


def carriers(graph, tag):
    reply = graph.answer("tagged", tag=tag)
    return [[label(each) for each in reply[part]] for part in ("columns", "masked", "unknown")]


def test_a_tag_follows_values_and_stops_at_masking(graph):
    hashed = field("b.mail") | {"transformations": [{"type": "DIRECT", "masking": True}]}
    graph.send(
        run("copy", [SOURCE], [derived("b", mail=["a.email"], id=["a.id"])]).completed(at=1),
        run("hash", ["b"], [derived("c", filters=["b.mail"], hash=[hashed])]).completed(at=1),
        run("onward", ["c"], [derived("d", hash=["c.hash"])]).completed(at=1),
        flow("b", "opaque"),
    )
    assert carriers(graph, "pii") == [["a.email", "b.mail"], ["c.hash"], ["opaque"]]
    graph.send(run("leak", ["b"], [derived("c", hash=["b.mail"])]).completed(at=2))
    assert carriers(graph, "pii") == [["a.email", "b.mail", "c.hash", "d.hash"], [], ["opaque"]]
    assert graph.client.get("/api/v1/graph/tagged?tag=secret").status_code == 404


def test_a_badge_set_in_amundsen_is_a_tag_too(graph, amundsen):
    source = table("s.a", schema=schema("x"))
    graph.send(run("copy", [source], [derived("s.b", y=["s.a.x"])]).completed(at=1))
    amundsen.put(f"/table/{rows.key('a')}/column/x/badge/pii", category="column")
    assert carriers(graph, "PII") == [["s.a.x", "s.b.y"], [], []]


def test_a_table_tagged_as_a_whole_counts_but_for_the_columns_that_deny_it(graph):
    tags = [{"key": "PII", "value": "true"}, {"key": "PII", "value": "false", "field": "id"}]
    source = table("a", schema=schema("email", "id"), tags={"tags": tags})
    graph.send(run("copy", [source], [derived("b", mail=["a.email"], id=["a.id"])]).completed(1))
    reply = graph.answer("tagged", tag="PII")
    assert [label(each) for each in reply["tables"]] == ["a"]
    assert [(label(each), len(each["tags"])) for each in reply["columns"]] == [
        ("a.email", 1),
        ("b.mail", 1),
    ]


def test_a_job_that_reads_a_tagged_column_and_names_no_output_is_listed(graph):
    graph.send(
        query("to_vendor", "select email from a", [SOURCE]).completed(at=1),
        query("count", "select max(id) from a", ["a"]).completed(at=1),
        run("opaque", ["a"]).completed(at=1),
    )
    exports = graph.answer("tagged", tag="PII")["exports"]
    assert [(each["name"], each["tags"], bool(each["reason"])) for each in exports] == [
        ("to_vendor", ["PII=email"], False),
        ("opaque", ["PII=email"], True),
    ]


def test_a_deleted_jobs_table_keeps_the_values_until_it_is_dropped(graph):
    graph.send(
        run("copy", [SOURCE], [derived("b", mail=["a.email"])]).completed(at=1),
        run("onward", ["b"], [derived("c", mail=["b.mail"])]).completed(at=2),
    )
    assert graph.client.delete("/api/v1/namespaces/jobs/jobs/copy").status_code == 200
    assert carriers(graph, "PII")[0] == ["a.email", "b.mail", "c.mail"]
    graph.send(drop("b", at=3))
    assert "b.mail" not in carriers(graph, "PII")[0]


def test_the_answer_names_its_blind_spots(graph):
    graph.send(flow("vendor_feed", "b"), run("load", ["b"], [SOURCE]).completed(at=1))
    reply = graph.answer("tagged", tag="PII")
    assert [each["name"] for each in reply["blind_spots"]] == ["vendor_feed"]
