"""Keys and roles, other sites' pages, and passwords."""

import re

import pytest

from lineage_backend.api.settings import AppSettings
from lineage_backend.core.roles import Role, keys_of
from tests.support import amundsen as rows
from tests.support.builders import derived, field, flow, run, table
from tests.support.graph import finish_replay

KEYS = {role: f"{role.name}-0123456789abcdef" for role in Role}
OPEN = {
    "/",
    "/page/x",
    "/docs",
    "/docs/",
    "/docs/x",
    "/docs/dist/x",
    "/openapi.json",
    "/healthcheck",
    "/livez",
    "/readyz",
}
READING_POSTS = (
    "/v2/search",
    "/api/v1/sql/check",
    "/api/v1/graph/trouble",
    "/api/v1/alerts/dry-run",
)
ADMINS = re.compile(
    "/api/v1/(events|replay|prune|purge|set-aside|backup|restore|forwarding|names/dry-run)"
)


@pytest.fixture(scope="module")
def guarded(app_with):
    return app_with(AppSettings(keys=keys_of({r: [k] for r, k in KEYS.items()})))


def needed(method, path):
    if ADMINS.match(path):
        return Role.ADMIN
    return Role.READ if method == "GET" or path in READING_POSTS else Role.WRITE


def test_every_route_takes_its_role_and_no_lesser_one(guarded, database, empty_store):
    client, wrong = guarded.test_client(), []
    for rule in guarded.url_map.iter_rules():
        path = re.sub("<[^>]*>", "x", re.sub("<table_key:key>", "d://c.s/t", rule.rule))
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            for role, key in [(None, ""), (None, KEYS[Role.ADMIN][:-1]), *KEYS.items()]:
                headers = {"Authorization": f"Bearer {key}"} if key else {}
                with client.open(path, method=method, headers=headers) as reply:
                    refusal = reply.status_code if reply.status_code in (401, 403) else None
                expected = 401 if role is None else 403 if role < needed(method, path) else None
                if refusal != (None if path in OPEN else expected):
                    wrong.append((method, path, role, refusal))
    finish_replay(database)
    assert wrong == []
    assert client.get("/nothing").headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://evil.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:3000", "Host": "localhost:5002"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "rebound.example:5002", "Origin": "http://rebound.example:5002"}, 403),
        ({"Host": "127.0.0.1.evil.example"}, 403),
        ({"Host": "localhost:5002", "Origin": "http://localhost:5002"}, 200),
        ({"Host": "[::1]:5002", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "127.0.0.1:5002"}, 200),
        ({"Host": "host.docker.internal:5002"}, 200),
    ],
)
def test_a_page_on_another_site_can_neither_write_nor_read(graph, headers, status):
    written = graph.client.post("/api/v1/lineage", json=flow("a", "b"), headers=headers)
    read = graph.client.get("/api/v1/namespaces", headers=headers)
    assert (written.status_code, read.status_code) == (status, status)
    assert len(graph.exported()) == (status == 200)
    assert "Access-Control-Allow-Origin" not in read.headers


def test_a_link_from_another_site_and_a_listed_host_are_let_in(app_with, empty_store):
    client = app_with(AppSettings(hosts=("lineage.example",))).test_client()
    link = {"Host": "Lineage.example", "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/api/v1/namespaces", headers=link).status_code == 200
    assert client.post("/api/v1/lineage", json=flow("a", "b"), headers=link).status_code == 403


def test_a_password_is_in_the_raw_event_and_in_no_other_answer(graph, catalog, amundsen):
    leaky = "postgres://ada:hunter2@db:5432"
    source = table("s.a", leaky, dataSource={"name": leaky, "uri": "jdbc:x://db?password=hunter2"})
    output = derived("s.b", id=[field("s.a.id") | {"namespace": leaky}])
    about = {"errorMessage": {"message": f"could not reach {leaky}"}}
    facets = {"sourceCodeLocation": {"url": "https://ci:hunter2@git.example/x"}}
    graph.send(run(f"copy {leaky}", [source], [output], about=about, facets=facets).completed(at=1))
    amundsen.load(rows.loaded_table(rows.key("a"), description=f"From {leaky}"))

    answers = catalog.every_answer() | {"404": graph.ask(find=f"{leaky}/x").data}
    assert [url for url, body in answers.items() if b"hunter2" in body] == [
        "/api/v1/events/lineage"
    ]
    assert amundsen.found("hunter2") == []
    assert graph.downstream("s.a") == graph.downstream("s.a", namespace=leaky) == {"s.b"}
