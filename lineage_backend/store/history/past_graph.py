"""The edges near a root as they were, from the statements of the pairs that a walk meets."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lineage_backend.model.edges import PairSummary
from lineage_backend.model.sql_columns import SqlEdge
from lineage_backend.model.statements import Pair, Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import ColumnEdge
from ..connection.generations import View
from ..graph.sql_states import Queries
from ..graph.subgraph import (
    DATABUILDER,
    Adjacency,
    EdgeFilter,
    NodeName,
    PairEdge,
    PairStatus,
    Side,
    Subgraph,
)
from .past import Past, Period
from .past_columns import ColumnsOverTime
from .past_pairs import as_linked_at, pairs_at


class PastSubgraph(Subgraph):
    """Reads one hop at a time. Databuilder's edges have no history, so they are today's."""

    def __init__(self, view: View, edge_filter: EdgeFilter, until: int, include_retired: bool):
        super().__init__(view, edge_filter)
        self._until, self._include_retired, self._past = until, include_retired, Past(view)
        self._today = Subgraph(view, edge_filter._replace(hidden_until=None))
        self._pairs: set[Pair] = set()
        self._sql = ColumnsOverTime(self._past)
        self._read: set[tuple[Side, str]] = set()
        # A column that only earlier SQL has named has no node.
        self._spellings: dict[str, tuple[DatasetName, str]] = {}
        self._all: dict[Side, Adjacency] = {"upstream": {}, "downstream": {}}

    def fetch(self, sides: Sequence[Side], starts: list[str], hops: int) -> None:
        today = self._today
        today.fetch(sides, starts, 1)
        self.is_claimed, self.has_loads_or_edits = today.is_claimed, today.has_loads_or_edits
        self.live, self.hidden_edges = today.live, today.hidden_edges
        datasets = {today.names[each].dataset or each for each in starts if each in today.names}
        # The root may be a column that has no node today.
        datasets.update(filter(None, [self.edge_filter.shown] * self._columns))
        for side in sides:
            unread = [dataset for dataset in datasets if (side, dataset) not in self._read]
            self._read.update((side, dataset) for dataset in unread)
            self._add_pairs(self._past.pairs(side, unread) - self._pairs)
        found = {(side, start): self._edges_from(side, start) for side in sides for start in starts}
        self._name({*starts, *(other for edges in found.values() for other in edges)})
        for (side, start), edges in found.items():
            named = {other: s for other, s in edges.items() if other in self.names}
            self.edges[side][start] = self._shown(side, start, named)

    def _edges_from(self, side: Side, start: str) -> dict[str, list[PairEdge]]:
        edges = dict(self._all[side].get(start, {}))
        for other, known in self._today.edges[side][start].items():
            if loaded := [stated for stated in known if stated.pair == DATABUILDER]:
                edges[other] = edges.get(other, []) + loaded
        # What still stands says all that there is to say of an edge.
        return {other: [s for s in some if not s.retired] or some for other, some in edges.items()}

    def _add_pairs(self, pairs: set[Pair]) -> None:
        if not pairs:
            return
        self._pairs |= pairs
        ever = (
            self._past.turning_points(pairs, Period(self._until)) if self._include_retired else {}
        )
        found = pairs_at(self._past, pairs, self._until)
        if self._columns:
            self._sql.at(self._until).read_for(each.summary for each in found.values())
        for pair, (summary, job) in found.items():
            node = self._view.ids.pair(pair)
            before = [
                s for e in ever.get(pair, []) for s in as_linked_at(self._past, [e], e.stamp.time)
            ]
            self.statuses[node] = PairStatus(None, job.status if job else None)
            only_in_sql = summary.sources_only_in_sql
            for edge, seen, retired in self._edges(summary, before):
                self._add_edge(edge, pair, seen, "" if edge in only_in_sql else None, retired)
            for edge, from_sql, seen, retired in (
                self._sql_edges(summary, before) if self._columns else ()
            ):
                source, target, _ = self._ends(edge, pair.output)
                self._spellings[source] = edge.source, from_sql.source_column
                self._spellings[target] = pair.output, from_sql.target_column
                self._add_edge(edge, pair, seen, from_sql.expression, retired)

    def _add_edge(
        self, edge: DatasetName | ColumnEdge, pair: Pair, seen: int, sql: str | None, retired: bool
    ) -> None:
        source, target, indirect = self._ends(edge, pair.output)
        if (self.edge_filter.include_indirect or not indirect) and self.edge_filter.is_recent(seen):
            stated = PairEdge(self._view.ids.pair(pair), seen, indirect, sql, retired)
            self._all["upstream"].setdefault(target, {}).setdefault(source, []).append(stated)
            self._all["downstream"].setdefault(source, {}).setdefault(target, []).append(stated)

    def _sql_edges(
        self, summary: PairSummary, ever: list[Statement]
    ) -> Iterator[tuple[ColumnEdge, SqlEdge, int, bool]]:
        """Each query is bound to the columns of its time."""
        pair, latest = summary.pair, summary.queries.last_seen or 0

        def edges_of(queries: Queries, time: int) -> dict[ColumnEdge, SqlEdge]:
            with_filters = self.edge_filter.include_indirect
            return self._sql.at(time).column_edges(queries, pair.output, with_filters=with_filters)

        standing = edges_of(summary.query_times(), self._until)
        yield from (
            (e, each, latest if each.seen is None else each.seen, False)
            for e, each in standing.items()
        )
        stated = {
            edge: (each, statement.stamp.time)
            for statement in ever
            if (lineage := statement.lineage.get(pair))
            for edge, each in edges_of(dict.fromkeys(lineage.queries), statement.stamp.time).items()
        }
        yield from ((edge, *each, True) for edge, each in stated.items() if edge not in standing)

    def _edges(
        self, summary: PairSummary, ever: list[Statement]
    ) -> Iterator[tuple[DatasetName | ColumnEdge, int, bool]]:
        standing = summary.column_edge_times() if self._columns else summary.source_times()
        stated = {
            edge: statement.stamp.time
            for statement in ever
            if (lineage := statement.lineage.get(summary.pair))
            for edge in (lineage.columns if self._columns else lineage.sources)
        }
        yield from ((edge, seen, False) for edge, seen in standing.items())
        yield from ((edge, seen, True) for edge, seen in stated.items() if edge not in standing)

    def _ends(self, edge: DatasetName | ColumnEdge, output: DatasetName) -> tuple[str, str, bool]:
        ids = self._view.ids
        if isinstance(edge, ColumnEdge):
            source = ids.column(edge.source, edge.source_column)
            return source, ids.column(output, edge.target_column), edge.indirect
        return ids.dataset(edge), ids.dataset(output), False

    def _name(self, nodes: set[str]) -> None:
        today = self._today.names
        if unknown := list(nodes.difference(today)):
            self._today.fetch([], unknown, 1)
        new = {node: today[node] for node in nodes.difference(self.names) if node in today}
        gone = {n: self._spellings[n] for n in nodes.difference(today) if n in self._spellings}
        for node, (dataset, column) in gone.items():
            key, owner = self._view.ids.rules.key(dataset), self._view.ids.dataset(dataset)
            new[node] = today[node] = NodeName(node, key, *dataset, None, owner, column)
        datasets = {node: DatasetName(name.namespace, name.name) for node, name in new.items()}
        lifecycles = self._past.drops(set(datasets.values()), self._until) if new else {}
        for node, name in new.items():
            lifecycle = lifecycles.get(datasets[node])
            self._add_name(replace(name, dropped=lifecycle.deleted_at if lifecycle else None))
