"""The rules of edges, applied as functions and with no store."""

import json

from lineage_backend.model.dataset_metadata import named_by
from lineage_backend.model.edges import PairSummary, revised
from lineage_backend.model.order import Order
from lineage_backend.model.runs import merge, resolve, summarise
from lineage_backend.model.siblings import with_first_siblings
from lineage_backend.model.statements import Revision, statement_of
from lineage_backend.naming.rules import DEFAULT_RULES
from lineage_backend.openlineage.parse import parse_value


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


class Story:
    """The edges of the events so far, which must be the same if those came backwards."""

    def __init__(self):
        self._events = []

    def send(self, *events):
        self._events += events

    def upstream(self, name, column=None, include_indirect=False):
        ends = self._edges(column, include_indirect)
        return {source for source, target in ends if target == _label(name, column)}

    def downstream(self, name, column=None, include_indirect=False):
        ends = self._edges(column, include_indirect)
        return {target for source, target in ends if source == _label(name, column)}

    def _edges(self, between_columns, include_indirect):
        pairs = pair_summaries(self._events)
        assert pair_summaries(self._events[::-1]) == pairs
        for pair, summary in pairs.items():
            if not between_columns:
                yield from ((source.name, pair.output.name) for source in summary.source_times())
            for edge in summary.column_edge_times() if between_columns else ():
                if include_indirect or not edge.indirect:
                    source = _label(edge.source.name, edge.source_column)
                    yield source, _label(pair.output.name, edge.target_column)


def _label(table, column):
    return f"{table}.{column}" if column else table
