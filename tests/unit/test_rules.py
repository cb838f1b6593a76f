"""The pure rules, held against the model on random histories."""

import json
import random
from collections import defaultdict
from functools import partial, reduce

from hypothesis import given, settings
from hypothesis import strategies as st

from lineage_backend.events.parse import canonical_text, parse_value
from lineage_backend.rules.edges import PairSummary, Revision, revised
from lineage_backend.rules.order import Order
from lineage_backend.rules.runs import merge, summarise
from lineage_backend.rules.statements import statement_of
from tests.support.histories import history, redelivered
from tests.support.model import Graph, Node

SEEDED = st.integers(0, 2**32).map(random.Random)


def parsed(values):
    events = [parse_value(value) for value in values]
    texts = {event.id: canonical_text(json.loads(event.text)) for event in events}
    return events, Order(texts.__getitem__)


def pair_summaries(values):
    """Apply events one by one."""
    events, order = parsed(values)
    runs, statements, pairs = {}, {}, defaultdict(PairSummary)
    for event in events:
        key = event.run_id or event.id
        runs[key] = merge(runs.get(key) or summarise(event), summarise(event), order)
        revision = Revision(statements.pop(key, None), statement_of(runs[key], order))
        for pair in {pair for said in revision if said for pair in said.lineage}:
            pairs[pair] = revised(
                pair, pairs[pair], [revision], order, lambda _: statements.values()
            )
        statements[key] = revision.new
    return {pair: summary for pair, summary in pairs.items() if summary != PairSummary()}


@settings(max_examples=300)
@given(SEEDED)
def test_a_run_adds_up_the_same_in_any_order(rng):
    values = [event | {"run": {"runId": "one"}} for event in history(rng) if "job" in event]

    def summary(sent):
        events, order = parsed(sent)
        return reduce(partial(merge, order=order), map(summarise, events)) if events else None

    assert summary(redelivered(values, rng)) == summary(values)


@settings(max_examples=500)
@given(SEEDED)
def test_any_order_and_any_duplicates_give_the_same_edges_and_times(rng):
    values = history(rng)
    assert pair_summaries(redelivered(values, rng)) == pair_summaries(values)


@settings(max_examples=1000)
@given(SEEDED)
def test_the_edges_are_the_models(rng):
    values = history(rng)
    every, direct = defaultdict(set), defaultdict(set)
    for (job, output), summary in pair_summaries(values).items():
        edges = [(Node(*s), Node(*output), False) for s in summary.sources.edge_times()]
        edges += [
            (Node(*e.source, e.source_column), Node(*output, e.target_column), e.indirect)
            for e in summary.column_edge_times()
        ]
        for source, target, indirect in edges:
            every[source, target].add(job)
            if not indirect:
                direct[source, target].add(job)
    model = Graph(values)
    assert (every, direct) == (model.jobs, model.direct)
