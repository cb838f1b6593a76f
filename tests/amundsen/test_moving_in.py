"""An old Neo4j that stock databuilder has filled, and that people have edited."""

import pytest

from tests.amundsen.conftest import JOBS, flask_service, frontend_on
from tests.amundsen.old_neo4j import old_neo4j
from tests.support.builders import flow
from tests.support.programs import command, http, serving

pytestmark = pytest.mark.slow

ORDERS, SALES = "postgres://shop.raw/orders", "hive://gold.pos/sales"
BOARD, CY = "mode_dashboard://gold.finance/7", "cy@example.com"
EDITS = {
    f"table/{ORDERS}/description": {"description": "Größe, by a person"},
    f"table/{SALES}/column/amount/description": {"description": "In cents"},
    f"table/{ORDERS}/tag/gold": None,
    f"table/{SALES}/badge/alpha?category=table_status": None,
    f"table/{SALES}/owner/{CY}": None,
    f"user/{CY}/follow/table/{ORDERS}": None,
    f"dashboard/{BOARD}/description": {"description": "For Tuesdays"},
}


@pytest.fixture(scope="module", params=["3.5.35", "4.4.44"])
def old(request, databuilder, metadata_programs, tmp_path_factory):
    """The URLs of its Neo4j and of its metadata service."""
    with old_neo4j(request.param, tmp_path_factory.mktemp("old")) as port:
        done = databuilder("everything", f"bolt://127.0.0.1:{port}")
        assert done.returncode == 0, done.stderr
        settings = {"PROXY_HOST": "bolt://127.0.0.1", "PROXY_PORT": str(port)}
        with flask_service(metadata_programs, JOBS / "metadata_on_neo4j.py", settings) as url:
            for path, body in EDITS.items():
                assert (reply := http.put(f"{url}/{path}", json=body or {})).ok, reply.text
            yield f"bolt://127.0.0.1:{port}", url


def lacking(theirs, ours, place=""):
    """List what the first reply has and the second lacks, in any order."""
    if isinstance(theirs, dict):
        return [
            each
            for name, value in theirs.items()
            for each in lacking(value, (ours or {}).get(name), f"{place}.{name}")
        ]
    if isinstance(theirs, list):
        closest = (
            min((lacking(item, own, place) for own in ours or [None]), key=len) for item in theirs
        )
        return [each for found in closest for each in found]
    # The old service also lists each join as one of a column with itself.
    is_void = theirs in (None, "") or place.endswith(".joined_on_column")
    return [] if is_void or str(theirs) == str(ours) else [(place, theirs, ours)]


def test_every_page_has_what_the_old_service_gave_and_no_load_erases_it(
    old, server, graph, databuilder, tmp_path
):
    def copy():
        done = command(
            "import", "amundsen", old[0], "--url", server.url, env={"XDG_STATE_HOME": str(tmp_path)}
        )
        assert done.stdout.endswith(f", {len(EDITS)} edits; 0 could not be copied.\n"), done.stderr
        return graph.client.get("/api/v1/backup").text

    def missing():
        pages = f"table/{ORDERS}", f"table/{SALES}", f"dashboard/{BOARD}", f"user/{CY}/follow/"
        return [
            lacking(*(http.get(f"{url}/{page}").json() for url in (old[1], server.url)))
            for page in pages
        ]

    assert copy() == copy()
    assert missing() == [[]] * 4
    assert databuilder("everything", server.url, job_publish_tag="2").returncode == 0
    assert missing() == [[]] * 4


def test_in_front_of_the_old_service_its_lineage_is_merged_with_ours(
    old, address, graph, frontend_programs, tmp_path
):
    graph.send(flow("shop.raw.new", "shop.raw.orders"))
    rule = '[{"namespace": "postgres://db:5432"}]'
    with (
        serving(
            address, "--workers", 1, "--amundsen-metadata-url", old[1], "--key-rules", rule
        ) as server,
        frontend_on(frontend_programs, server.url) as frontend,
    ):
        # Its first answer takes a cold Neo4j longer than the frontend waits.
        http.get(f"{old[1]}/table/{ORDERS}/lineage?direction=both&depth=1", json={})
        assert [item["key"] for item in frontend.upstream(ORDERS)] == [
            SALES,
            "postgres://shop.raw/new",
        ]
