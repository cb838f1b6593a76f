import re

import pytest
from openapi_spec_validator import validate

from lineage_backend.errors import LineageError
from lineage_backend.store.migrations import FORMAT, migrate, stored_format


def test_the_openapi_document_is_valid_and_lists_every_route(graph, app):
    document = graph.client.get("/openapi.json").json
    validate(document)
    routes = {re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule) for rule in app.url_map.iter_rules()}
    assert set(document["paths"]) == {
        r for r in routes if not re.match("/(docs|openapi.json|$)", r)
    }


def test_the_example_in_the_document_is_accepted(graph):
    body = graph.client.get("/openapi.json").json["paths"]["/api/v1/lineage"]["post"]["requestBody"]
    assert graph.send(body["content"]["application/json"]["example"]) == []


def test_the_page_needs_nothing_from_another_host(graph):
    page = graph.client.get("/", follow_redirects=True).text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert "/openapi.json" in page
    assert assets
    for asset in assets:
        assert asset.startswith("/docs/")
        with graph.client.get(asset) as reply:
            assert reply.status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/nothing", {}, 404),
        ("PUT", "/api/v1/lineage", {}, 405),
        ("POST", "/api/v1/lineage", {"Content-Encoding": "br"}, 415),
    ],
)
def test_every_error_is_json(graph, method, path, headers, status):
    reply = graph.client.open(path, method=method, headers=headers)
    assert reply.status_code == status
    assert reply.json["message"]


def test_a_migration_that_was_cut_short_can_run_again(database):
    database.run("MATCH (store:LineageStore) REMOVE store.format")
    migrate(database)
    assert stored_format(database) == FORMAT


def test_a_newer_store_is_refused(database):
    set_format = "MATCH (store:LineageStore) SET store.format = $number"
    database.run(set_format, number=FORMAT + 1)
    try:
        with pytest.raises(LineageError, match="Upgrade lineage-backend"):
            migrate(database)
    finally:
        database.run(set_format, number=FORMAT)
