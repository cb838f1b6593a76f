"""The pure rules, held against the model on random histories."""

import random
from collections import defaultdict
from functools import partial, reduce

from hypothesis import given, settings
from hypothesis import strategies as st

from lineage_backend.model.runs import merge
from tests.support.histories import history, redelivered
from tests.support.model import Graph, Node
from tests.support.rules import pair_summaries, parsed, summary_of

SEEDED = st.integers(0, 2**32).map(random.Random)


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
