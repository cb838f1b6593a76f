"""The pure rules, held against the model on random histories."""

import json
import random
from collections import defaultdict
from functools import partial, reduce

from hypothesis import given, settings
from hypothesis import strategies as st

from lineage_backend.model.dataset_metadata import named_by
from lineage_backend.model.edges import PairSummary, revised
from lineage_backend.model.order import Order
from lineage_backend.model.runs import merge, resolve, summarise
from lineage_backend.model.siblings import with_first_siblings
from lineage_backend.model.statements import Revision, statement_of
from lineage_backend.naming.rules import DEFAULT_RULES
from lineage_backend.openlineage.parse import parse_value
from tests.support.histories import history, redelivered
from tests.support.model import Graph, Node

SEEDED = st.integers(0, 2**32).map(random.Random)


def parsed(values):
    events = [parse_value(value) for value in values]
    texts = {event.id: json.dumps(json.loads(event.text), sort_keys=True) for event in events}
    return events, Order(texts.__getitem__)


def summary_of(event):
    return summarise(event, named_by(event), DEFAULT_RULES)


def with_revision(known, revision, others, order):
    """As the store does it, but with every other statement at hand."""

    def marked(revisions):
        return [new for _, new in with_first_siblings(known.pair, revisions, [])]

    def history(query):
        left_out = {new.stamp for _, new in revisions}
        stored = marked([Revision(None, each) for each in [*others, *filter(None, [revision.old])]])
        within = (each for each in stored if query.since <= each.stamp.time <= query.until)
        return [each for each in within if each.stamp not in left_out and each.run != old_run]

    old_run = revision.old and revision.old.run
    revisions = with_first_siblings(known.pair, [revision], others)
    return revised(known, revisions, order, history)


def pair_summaries(values):
    """Apply events one by one."""
    events, order = parsed(values)
    runs, statements, pairs = {}, {}, {}
    for event in events:
        key = event.run_id or event.id
        runs[key] = merge(runs.get(key) or summary_of(event), summary_of(event), order)
        revision = Revision(statements.pop(key, None), statement_of(resolve(runs[key], {}), order))
        for pair in {pair for stated in revision if stated for pair in stated.lineage}:
            known = pairs.get(pair) or PairSummary(pair)
            pairs[pair] = with_revision(known, revision, list(statements.values()), order)
        statements[key] = revision.new
    return {pair: summary for pair, summary in pairs.items() if summary != PairSummary(pair)}


@settings(max_examples=300)
@given(SEEDED)
def test_a_run_adds_up_the_same_in_any_order(rng):
    values = [e | {"run": {"runId": "one"}} for e in history(rng, lifecycle=True) if "job" in e]

    def summary(sent):
        events, order = parsed(sent)
        return reduce(partial(merge, order=order), map(summary_of, events)) if events else None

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
    for (_, output), summary in pair_summaries(values).items():
        job = summary.job
        edges = [(Node(*s), Node(*output), False) for s in summary.source_times()]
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
