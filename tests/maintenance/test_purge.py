"""After a purge, the graph is as if those events had never come."""

import json
import random

import pytest

from lineage_backend.maintenance.purge import Selection, purge
from lineage_backend.search import indexing
from tests.support.builders import NAMESPACE, dataset_event, flow, instant, run, table
from tests.support.graph import catch_up, finish_replay
from tests.support.histories import history
from tests.support.programs import command, listening


def purged(graph, **query):
    reply = graph.client.post("/api/v1/purge", query_string=query)
    assert reply.status_code == 200, reply.text
    last = json.loads(reply.text.splitlines()[-1])
    assert last["phase"] == "done"
    return last["events"]


@pytest.mark.parametrize("seed", range(3))
def test_every_answer_is_that_of_a_store_that_never_had_them(graph, catalog, empty_store, seed):
    events = history(random.Random(seed), lifecycle=True)
    job = next(event["job"] for event in events if "job" in event)
    kept = [event for event in events if event.get("job", {}).get("name") != job["name"]]
    graph.send_batch(kept)
    without = catalog.every_answer()
    empty_store()
    graph.send_batch(events)
    assert purged(graph, namespace=job["namespace"], job=job["name"]) > 0
    assert catalog.every_answer() == without


def test_an_event_from_2099_goes_and_the_job_can_be_deleted_again(graph, app, catalog, limited):
    wrong = run("load", ["old"], ["b"]).completed(at=1) | {"eventTime": "2099-01-01T00:00:00Z"}
    limited(future_hours=10**6).send(wrong, run("load", ["new"], ["b"]).completed(at=2))
    with listening(app) as url:
        advice = command("doctor", "--url", url).stdout.partition("To see them: lineage-backend ")
        arguments = [*advice[2].split("\n")[0].split(), "--url", url]
        shown = command(*arguments).stdout
        assert ("2099-01-01T00:00:00Z  jobs  load" in shown, graph.upstream("b")) == (True, {"old"})
        arguments.remove("--dry-run")
        assert command(*arguments).stdout.endswith("Removed 1 event.\n")
        assert command("doctor", "--url", url).returncode == 0
        assert command("purge", "--url", url).returncode == 2
    assert graph.upstream("b") == {"new"}
    catalog.delete_job("load")
    assert graph.upstream("b") == set()


def test_conditions_choose_runs_namespaces_and_times(graph, database):
    leaky = run("load", about={"env": {"secret": "hunter2"}})
    graph.send(leaky.started(at=1), leaky.completed(at=2), flow("a", "b", at=3))
    graph.send(dataset_event(table("c"), at=4))
    assert purged(graph, namespace="jobs", dry_run=True) == 3
    assert purged(graph, namespace=NAMESPACE, dry_run=True) == 1
    assert purged(graph, after=instant(2), before=instant(4), dry_run=True) == 2
    assert purged(graph, run_id=leaky.id.upper()) == 2
    assert database.run("MATCH (e:Event) RETURN count(e)") == [[2]]
    assert "hunter2" not in "".join(graph.exported())


@pytest.mark.parametrize("query", [{}, {"job": "load"}, {"namespace": "jobs", "jbo": "load"}])
def test_a_condition_that_is_missing_or_misspelled_removes_nothing(graph, query):
    graph.send(flow("a", "b"))
    assert graph.client.post("/api/v1/purge", query_string=query).status_code == 400
    assert len(graph.exported()) == 1


def test_a_replay_finishes_a_purge_that_was_left_and_keeps_what_was_sent_again(
    graph, waits, database
):
    graph.send(again := flow("a", "b"), flow("a", "c"))
    catch_up(waits)
    graph.client.post("/api/v1/replay")
    next(purge(waits, Selection(namespace="jobs"), indexing.write_some, print, dry_run=False))
    assert graph.client.get("/api/v1/doctor").json["write_path"]["purging"]
    graph.send(again)
    catch_up(waits)
    finish_replay(database)
    assert (graph.downstream("a"), len(graph.exported())) == ({"b"}, 1)
    assert not graph.client.get("/api/v1/doctor").json["write_path"]["purging"]
