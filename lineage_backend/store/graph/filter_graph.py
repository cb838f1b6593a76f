"""Adds the column edges that are not stored as relationships: those of filters and nested fields.

A query's filter has an edge into every column that it writes. A join of a few wide tables would
make thousands of those, so the pair keeps just the two lists.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lineage_backend.naming.dashboards import is_dashboard
from lineage_backend.naming.names import column_identity, is_nested_with
from ..catalog.lookup import JobStatus
from ..connection import packing
from ..connection.generations import View
from .subgraph import EdgeFilter, NodeName, PairEdge, PairStatus, Side, Subgraph


class SubgraphWithFilters(Subgraph):
    """Reads one hop at a time."""

    def __init__(self, view: View, edge_filter: EdgeFilter, unless_behind: bool = False) -> None:
        super().__init__(view, edge_filter, unless_behind)
        # Each kind of thing that has been asked for, with the ids that it was asked for.
        self._asked: dict[str, set[str]] = defaultdict(set)
        self._pairs: set[str] = set(edge_filter.without_pairs)
        self._nested: dict[str, set[str]] = defaultdict(set)
        # For each column, the pairs with the columns at the other end of their filter edges.
        self._filters: dict[tuple[Side, str], dict[str, list[str]]] = defaultdict(dict)
        self._met: set[str] = set()

    def fetch(self, sides: Sequence[Side], starts: list[str], hops: int) -> None:
        super().fetch(sides, starts, 1)
        found = sorted(start for start in starts if start in self.names)
        if not (sides and found):
            return
        self._read([self.names[each] for each in found], sides)
        relatives = {each: self._relatives(each) for each in found}
        known = {side: dict(self.edges[side]) for side in sides} if any(relatives.values()) else {}
        if known:
            super().fetch(sides, sorted(set().union(*relatives.values())), 1)
        for side in sides:
            edges = {each: self._edges_from(side, [each, *relatives[each]]) for each in found}
            if unnamed := set().union(*edges.values()).difference(self.names):
                super().fetch([], sorted(unnamed), 1)
            # A relative is still to be fetched for itself, if the walk comes to it.
            for each in self.edges[side].keys() - known[side].keys() if known else ():
                del self.edges[side][each]
            for each, out in edges.items():
                named = {far: e for far, e in out.items() if far in self.names}
                self.edges[side][each] = self._shown(side, each, named)

    def _edges_from(self, side: Side, columns: list[str]) -> dict[str, list[PairEdge]]:
        out: dict[str, list[PairEdge]] = defaultdict(list)
        for column in columns:
            for far, edges in self.edges[side].get(column, {}).items():
                out[far] += edges
            for pair, ends in self._filters[side, column].items():
                if pair not in self._met and self._is_wanted(
                    edge := PairEdge(pair, None, True, "")
                ):
                    for far in ends:
                        out[far] += [edge] * (far != column)
                    self._met.update([pair] * self.edge_filter.finds_reach)
        return {far: edges for far, edges in out.items() if edges}

    def _relatives(self, column: str) -> list[str]:
        name = self.names[column]
        if not (self.edge_filter.finds_reach and name.dataset and name.column):
            return []
        own = column_identity(name.column)
        above = {own[:end] for end, character in enumerate(own) if character == "."}
        others = {each for each in self._nested[name.dataset] if is_nested_with(own, each)}
        return [
            self._view.ids.column_of(name.dataset, each)
            for each in sorted((above | others) - {own})
        ]

    def _unasked(self, kind: str, ids: Iterable[str]) -> list[str]:
        new = sorted(set(ids) - self._asked[kind])
        self._asked[kind].update(new)
        return new

    def _read(self, found: list[NodeName], sides: Sequence[Side]) -> None:
        ids, filtered = self._view.ids, sides if self.edge_filter.include_indirect else ()
        tables = {
            ids.outermost_column(each.dataset, each.column): each.dataset
            for each in found
            if each.dataset and each.column
        }
        # No query reads a dashboard.
        shown = {each.dataset for each in found if is_dashboard((each.namespace, each.name))}
        read = (column for column, table in tables.items() if table not in shown)
        filters = self._unasked("columns", read if "downstream" in filtered else ())
        reaching = tables.values() if self.edge_filter.finds_reach else ()
        wanted = {
            "written": self._unasked("written", tables.values() if "upstream" in filtered else ()),
            "read": list({tables[each] for each in filters}),
            "columns": dict.fromkeys(filters, True),
            "nested": self._unasked("nested", reaching),
        }
        if not any(wanted.values()):
            return
        [[pairs, nested]] = self._view.run("sql/list_near", wanted=wanted)
        for dataset, name in nested:
            self._nested[dataset].add(column_identity(name))
        for pair, packed, output, seen, *job in pairs:
            if pair in self._pairs or not packed:
                continue
            self._pairs.add(pair)
            status = PairStatus(None, JobStatus(*job) if job[0] else None, seen)
            self.statuses.setdefault(pair, status)
            columns = packing.SQL_PAIR.unpack(packed).columns
            targets = [ids.column_of(output, column_identity(each)) for each in columns.filtered]
            sources = [
                ids.column(table, column_identity(each))
                for table, names in columns.filters.items()
                for each in names
            ]
            for source in sources:
                self._filters["downstream", source][pair] = targets
            for target in targets:
                self._filters["upstream", target][pair] = sources


def subgraph_for(view: View, edge_filter: EdgeFilter, unless_behind: bool = False) -> Subgraph:
    needs_more = edge_filter.columns and (edge_filter.include_indirect or edge_filter.finds_reach)
    return (SubgraphWithFilters if needs_more else Subgraph)(view, edge_filter, unless_behind)
