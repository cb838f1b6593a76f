"""Search is written beside the graph, without its lock, and misses no change."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from lineage_backend.amundsen.resources import Resource
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.search import indexing
from lineage_backend.store.catalog import search_index
from lineage_backend.store.connection.database import Transaction
from lineage_backend.store.connection.generations import (
    Generation,
    View,
    lock_store,
    read_generations,
)
from tests.support.amundsen import key, link, node
from tests.support.builders import NAMESPACE, flow, instant, run, table
from tests.support.graph import catch_up
from tests.support.stalling import await_blocked, stalled

OWNED = Resource("Table", table_key(DatasetName(NAMESPACE, "s.b")))


def test_search_catches_up_while_the_graph_is_locked(graph, amundsen, database, address, waits):
    owned = table("s.b", ownership={"owners": [{"name": "ada"}]})
    graph.send(run("load", ["s.a"], [owned]).completed(at=1))
    catch_up(waits)
    database.run("MATCH (document:Entry) DELETE document")
    view = View(database, read_generations(database).answering())
    with stalled(address):
        search_index.mark_stale(view, [OWNED])
        while indexing.write_some(database, view.generation):
            pass
        assert amundsen.found("") == ["b"]
        assert database.run("MATCH (user:Entry {label: 'User'}) RETURN user.key") == [["ada"]]


@pytest.mark.parametrize("step", ["stale", "replace", "unmark"])
def test_a_mark_that_is_being_committed_is_not_lost(empty_store, database, session, step):
    # The projector leaves this generation alone.
    view = View(database, Generation(9999, None))
    search_index.mark_stale(view, [OWNED])
    listed = search_index.stale(view, 1)
    given = {"stale": [1], "replace": [listed, {OWNED: None}], "unmark": [listed]}[step]
    with ThreadPoolExecutor() as pool, session.begin_transaction() as marking:
        lock_store(held := Transaction(marking))
        search_index.mark_stale(View(held, view.generation), [OWNED])
        done = pool.submit(getattr(search_index, step), view, *given)
        await_blocked(database)
        marking.commit()
        done.result()
    assert search_index.stale(view, 1)[OWNED].marked > listed[OWNED].marked


def test_a_deadline_waits_until_search_has_its_tables(graph, waits, slow_search):
    rule = {"name": "r", "names": ["mart"], "written_by": "07:00", "within_hours": 1}
    graph.send(flow("raw", "mart", 0))
    asked = {"rules": [rule], "as_of": instant(8 * 3600), "open": []}
    [sent] = graph.client.post("/api/v1/alerts/dry-run", json=asked).json["sent"]
    assert sent["cause"]["kind"] == "missed_deadline"


def test_a_dashboard_is_found_by_its_title_as_soon_as_it_is_loaded(graph, amundsen, slow_search):
    graph.send(flow("s.a", "s.b"))
    board = "Dashboard", "mode_dashboard://gold.sales/weekly"
    shows = link(board, "DASHBOARD_WITH_TABLE/TABLE_OF_DASHBOARD", ("Table", key("b")))
    amundsen.load([node(*board, name="Sales"), shows])
    assert graph.client.get("/api/v1/graph/why?find=Sales").status_code == 200
