"""What the server does differently while events pour in."""

import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor

from lineage_backend.ingest.writer import LARGE_BODY, Writer
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.server.maintenance import Maintenance
from lineage_backend.store import search_index
from lineage_backend.store.generations import Reader, lock_store
from tests.support.builders import flow
from tests.support.programs import wait_until
from tests.support.stalling import await_blocked


def transactions(database):
    return database.run("MATCH (store:LineageStore) RETURN store.writes")[0][0]


def test_events_that_come_during_the_wait_for_the_lock_share_one_transaction(graph, database):
    writer, before = Writer(database), transactions(database)
    first, *later = (parse_value(flow("a", f"t{n}")) for n in range(6))

    def while_locked(held):
        lock_store(held)
        written = [pool.submit(writer.write, [first])]
        await_blocked(database)
        written += [pool.submit(writer.write, [event]) for event in [first, *later]]
        wait_until(lambda: len(writer._waiting) == 6)
        return written

    with ThreadPoolExecutor(7) as pool:
        assert [each.result() for each in database.transact(while_locked)] == [{}] * 7
    assert transactions(database) == before + 2
    assert len(graph.downstream("a")) == 6


def test_large_bodies_take_turns_and_a_refused_one_gives_its_turn_back(graph, app):
    def post(n):
        body = json.dumps(flow("a", f"t{n}") if n % 3 else {}).encode() + b" " * LARGE_BODY
        sent = gzip.compress(body) if n % 2 else body
        return app.test_client().post("/api/v1/lineage", data=sent).status_code

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(post, range(12))) == [400, 200, 200] * 4
    assert len(graph.downstream("a")) == 8


def test_indexing_stands_back_while_events_pour_in_and_then_catches_up(graph, database):
    def is_behind_after_a_step():
        maintenance.step()
        return Reader(database).read(lambda view: search_index.stale(view, 1))

    maintenance = Maintenance(database)
    maintenance.step()
    graph.send_batch(flow("a", f"t{n}") for n in range(50))
    # An idle upkeep looks once a second.
    time.sleep(1.1)
    assert is_behind_after_a_step()
    wait_until(lambda: not is_behind_after_a_step(), seconds=20)
