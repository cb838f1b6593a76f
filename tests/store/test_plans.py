"""Neo4j keeps a plan while the store grows, so one made on a small store must suit a large one."""

import re

import pytest

from lineage_backend.store.changes.pending import GROUPS
from lineage_backend.store.connection.cypher_files import (
    FOLDER,
    PLANNED_ONCE,
    cypher_with_hops,
    in_one_statement,
)
from tests.support.builders import run
from tests.support.plans import OUTPUT, failure, operators

pytestmark = pytest.mark.extended


def every_statement():
    typed = {"with_columns": False, "except": ["id"], "outputs": ["id"], "jobs": ["id"]}
    typed |= dict.fromkeys(["pair", "job", "dataset", "listing", "parent", "prefix"], "id")
    typed |= {"name": "Table", "tag": "1", "ids": ["id"], "listings": ["id"], "badges": ["id"]}
    typed |= {
        "namespace": "id",
        "after": "id",
        "wanted": {},
        "asked": {},
        "all": True,
        "audit": "id",
        "rule": "id",
        "unless": "id",
    }
    typed |= {"also": ["id"], "held_by": "id", "with_outputs": True, "generation": 1}
    typed |= dict.fromkeys(["since", "until", "limit", "offset", "sent"], 1)
    files = set(FOLDER.glob("*/*.cypher")) - {*FOLDER.glob("schema/*"), *FOLDER.glob("amundsen/*")}
    names = {f"{file.parent.name}/{file.stem}" for file in files}
    names -= {f"ingest/{step}" for group in GROUPS for step in group}
    sent = {name: (cypher_with_hops(name, 3), typed) for name in sorted(names)}
    return sent | {group: (in_one_statement("ingest", group), {"rows": {}}) for group in GROUPS}


def reads_too_much(step, statement):
    """A seek has lost its bounds if it asks only that a property exists, and the text asks more."""
    if "Seek" not in step["operatorType"]:
        return "Scan" in step["operatorType"]
    unbounded = re.findall(r"\S+ IS NOT NULL", step["args"]["Details"])
    return any(f".{condition}" not in statement for condition in unbounded)


@pytest.mark.slow
@pytest.mark.also_in_ci
@pytest.mark.parametrize(("successes", "failures"), [(0, 0), (1, 0), (20, 0), (0, 20)])
def test_every_statement_seeks_within_its_bounds_whatever_the_planner_knows(
    graph, session, successes, failures
):
    # The planner keeps its statistics of the empty store for a while after it has filled.
    session.run("CALL db.prepareForReplanning()").consume()
    graph.send_batch(run("load", ["a"], [OUTPUT]).completed(at=n) for n in range(successes))
    graph.send_batch(event for n in range(failures) for event in failure(n))
    wasteful = {}
    for name, (statement, parameters) in every_statement().items():
        explain = f"CYPHER replan=force EXPLAIN {statement.removeprefix(PLANNED_ONCE)}"
        for step in operators(session.run(explain, parameters).consume().plan):
            if reads_too_much(step, statement):
                wasteful[name] = step["args"]["Details"]
    assert wasteful == {}


def test_every_index_hint_asks_for_a_seek():
    """A plain hint allows a scan of the index, which the planner picks on stale statistics."""
    statements = "".join(file.read_text() for file in FOLDER.glob("*/*.cypher"))
    assert statements.count("USING INDEX") == statements.count("USING INDEX SEEK") > 0


def test_no_statement_aggregates_a_bound_of_its_seek_without_grouping():
    """The planner may then seek without that bound. Both cost it the same, so plans can hide it."""
    hint = re.compile(r"USING INDEX SEEK (\w+):\w+\(\S+, (\S+)\)")
    ungrouped = re.compile(r"(?:WITH|RETURN) (?:\w+\()*(?:min|max|collect|count)\((\w+)\.(\w+)\)")
    texts = {file.stem: file.read_text() for file in FOLDER.glob("*/*.cypher")}
    bounds = {name: set(hint.findall(text)) for name, text in texts.items()}
    assert any(bounds.values())
    assert [name for name in texts if bounds[name] & set(ungrouped.findall(texts[name]))] == []


def test_every_statement_names_its_version_of_cypher(database):
    """Neo4j reports the text of a running statement as it was sent."""
    show = "SHOW TRANSACTIONS YIELD currentQuery AS text WHERE text CONTAINS 'marker' RETURN text"
    sent = [
        database.run(show),
        database.run_within(10, show, {}),
        database.transact(lambda transaction: transaction.run(show)),
    ]
    assert sent == [[[f"CYPHER 5 {show}"]]] * 3
