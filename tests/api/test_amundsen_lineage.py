import pytest
from amundsen_common.models.api.health_check import HealthCheckSchema
from amundsen_common.models.lineage import LineageSchema

from lineage_backend.api.amundsen.lineage import AmundsenLineage
from lineage_backend.api.schemas import schema_of
from tests.support.amundsen import key
from tests.support.builders import NAMESPACE, derived, flow, instant, run, table


def lineage(graph, path, **query):
    """Ask as the frontend does, and load the reply with Amundsen's own schema."""
    reply = graph.client.get(f"/table/{path}/lineage", query_string=query)
    assert reply.status_code == 200, reply.text
    assert schema_of(AmundsenLineage)().validate(reply.json) == {}
    return LineageSchema().load(reply.json)


def items(entities):
    return [(item.key[-1], item.level, item.parent[-1]) for item in entities]


def test_there_is_one_item_for_each_key_and_parent_and_none_for_the_root(graph):
    graph.send_batch(flow(f"s.{a}", f"s.{b}") for a, b in ("rz", "rb", "za", "ba", "az", "ar"))
    found = lineage(graph, key("r"), direction="downstream", depth=0)
    assert items(found.downstream_entities) == [
        ("b", 1, "r"),
        ("z", 1, "r"),
        ("z", 1, "a"),
        ("a", 2, "b"),
        ("a", 2, "z"),
    ]
    assert (found.downstream_count, found.upstream_count, found.upstream_entities) == (3, 0, [])


def test_the_default_is_one_hop_both_ways(graph):
    graph.send_batch(flow(f"s.{a}", f"s.{b}") for a, b in ("xa", "ar", "rb"))
    found = lineage(graph, key("r"))
    assert (found.key, found.direction, found.depth) == (key("r"), "both", 1)
    assert items(found.upstream_entities + found.downstream_entities) == [
        ("a", 1, "r"),
        ("b", 1, "r"),
    ]
    assert found.upstream_entities[0].source == "postgres"


def test_a_columns_key_is_its_tables_and_its_name(graph):
    graph.send(run("load", writes=[derived("s.c", total=["s.a.Net Price"])]).completed(at=1))
    [item] = lineage(graph, f"{key('c')}/column/total").upstream_entities
    assert (item.key, item.parent) == (f"{key('a')}/Net Price", f"{key('c')}/total")


@pytest.mark.parametrize(
    ("namespace", "name"),
    [
        ("s3://my.lake", "raw/day=2026-03-01/part 1.parquet"),
        ("kafka://a:9092,b:9092", "clicks"),
        ("file", "/"),
        ("arn:aws:glue:eu-west-1:1", "table/db/t"),
        (NAMESPACE, "s.what? #1 at 100%"),
        (NAMESPACE, "s.lineage"),
        (NAMESPACE, "s.column"),
    ],
)
@pytest.mark.parametrize("column", ["lineage", "a/b.c?"])
def test_every_key_in_a_reply_leads_back_to_its_node(graph, namespace, name, column):
    output = table(name, namespace, **derived(name, **{column: ["s.a.id"]})["facets"])
    graph.send(run("load", writes=[output]).completed(at=1))

    [item] = lineage(graph, key("a")).downstream_entities
    assert lineage(graph, item.key).upstream_entities[0].key == key("a")
    [item] = lineage(graph, f"{key('a')}/column/id").downstream_entities
    path = "/column/".join(item.key.rsplit("/", 1))
    assert lineage(graph, path).upstream_entities[0].key == f"{key('a')}/id"


def test_jobs_are_listed_on_request(graph):
    graph.send(run("load", ["s.a"], ["s.c"]).failed(at=5))
    reply = graph.client.get(f"/table/{key('c')}/lineage?include_jobs=true").json
    assert reply["upstream_entities"][0]["jobs"] == [
        {"namespace": "jobs", "name": "load", "state": "FAIL", "time": instant(5)}
    ]


@pytest.mark.parametrize("path", [key("nothing"), "not-a-key"])
def test_an_unknown_key_is_a_404(graph, path):
    reply = graph.client.get(f"/table/{path}/lineage")
    assert reply.status_code == 404
    assert path in reply.json["message"]


def test_the_health_check_has_amundsens_shape(graph):
    assert HealthCheckSchema().load(graph.client.get("/healthcheck").json).status == "ok"
