"""What goes over the wire to a team's own service. tests/amundsen/ has the stock one behind it."""

import json
import threading

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from lineage_backend.api.settings import AppSettings
from tests.support.amundsen import key
from tests.support.builders import flow


@pytest.fixture
def echo():
    @Request.application
    def application(request):
        server.seen.append((request, request.get_data()))
        return Response(server.body, server.status, [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")])

    server = make_server("127.0.0.1", 0, application)
    server.seen, server.status, server.body = [], 418, "theirs"
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()


@pytest.fixture
def client(app_with, echo, graph):
    graph.send(flow("s.a", "s.b"))
    url = f"http://ada:secret@127.0.0.1:{echo.port}/base/"
    return app_with(AppSettings(amundsen_metadata_url=url)).test_client(use_cookies=False)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/tags/"),
        ("PUT", "/user/ada/follow/table/hive://gold.s/t"),
        ("PUT", "/table/hive://gold.s/a%20b%3F/tag/x"),
        ("POST", "/a/route/of/their/own"),
    ],
)
def test_a_request_and_its_reply_pass_through_whole(client, echo, method, path):
    reply = client.open(f"{path}?q=a%26b", method=method, data=b"\xff", headers={"X-User": "ada"})
    assert (reply.status_code, reply.text) == (418, "theirs")
    assert reply.headers.getlist("Set-Cookie") == ["a=1", "b=2"]
    [(request, body)] = echo.seen
    assert (request.method, body, request.headers["X-User"]) == (method, b"\xff", "ada")
    assert request.environ["RAW_URI"] == f"/base{path}?q=a%26b"


def test_their_edges_are_merged_with_ours_unless_they_fail(client, echo):
    def upstream():
        reply = client.get(f"/table/{key('b')}/lineage?depth=2").json
        return [(e["key"][-1], e["level"], e["parent"][-1]) for e in reply["upstream_entities"]]

    assert upstream() == [("a", 1, "b")]
    edges = (("x", 1, "b"), ("a", 2, "x"), ("y", 2, "x"))
    items = [{"key": key(k), "level": level, "parent": key(p)} for k, level, p in edges]
    echo.status, echo.body = 200, json.dumps({"key": key("b"), "upstream_entities": items})
    assert upstream() == [("a", 1, "b"), ("x", 1, "b"), ("y", 2, "x")]


def test_events_and_search_are_never_passed_on(client, echo):
    assert client.post("/api/v1/lineage", json=flow("a", "b")).status_code == 200
    assert client.post("/v2/search", json={"query_term": "a"}).status_code == 200
    assert client.get("/api/v1/nothing").status_code == client.get("/../x").status_code == 404
    assert echo.seen == []


@pytest.mark.parametrize(("theirs", "ours"), [(404, 200), (500, 500)])
def test_a_table_is_ours_only_if_they_say_that_they_lack_it(client, echo, theirs, ours):
    echo.status = theirs
    assert client.get(f"/table/{key('a')}").status_code == ours
    assert client.put(f"/table/{key('a')}/tag/x").status_code == ours


def test_an_outage_and_a_loop_are_named_without_the_password(client, echo):
    assert "itself" in client.get("/tags/", headers={"Via": "1.1 lineage-backend"}).json["message"]
    echo.shutdown(), echo.server_close()
    reply = client.get("/tags/")
    assert (reply.status_code, "--amundsen-metadata-url" in reply.text) == (502, True)
    report = client.get("/api/v1/doctor")
    assert "no answer" in report.json["own_service"]["problem"]
    assert "secret" not in reply.text + report.text
    assert client.get(f"/table/{key('b')}/lineage").status_code == 200
