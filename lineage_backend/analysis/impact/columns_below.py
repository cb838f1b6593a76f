"""The columns that are affected if a whole table changes.

That is most of the columns below it. So they are followed a table at a time, through the lists of
each job, and not one relationship at a time.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from more_itertools import map_reduce

from lineage_backend.core.walk import sources_first
from lineage_backend.naming.names import column_identity, is_nested_with
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.table_edges import TableEdge, table_edges


def columns_below(
    view: View, root: str, tables: Iterable[str], without_pairs: Collection[str]
) -> dict[str, set[str]]:
    """Return by key the columns of the tables that any use of any column of the root reaches."""
    edges = table_edges(view, map(view.ids.key, tables), "downstream", with_charts=False)
    counted = (edge for edge in edges if edge.pair not in without_pairs)
    pairs = map_reduce(counted, lambda edge: (edge.target_key, edge.pair))
    readers = defaultdict(set)
    for pair, own in pairs.items():
        for each in (*own, *own[0].loaded):
            readers[each.source_key].add(pair)
    places = sources_first((source, pair[0]) for source in readers for pair in readers[source])
    in_order = sorted(pairs, key=lambda pair: places.get(pair[0], len(places)))
    reached, stale = _Reached(root), set(readers[root])
    # Only a cycle needs a second pass.
    while stale:
        for pair in view.guard.watching(each for each in in_order if each in stale):
            stale.remove(pair)
            if reached.add(pair[0], _acted_on(pairs[pair], reached)):
                stale |= readers[pair[0]]
    return reached.columns


class _Reached:
    """Holds identities by table key. A struct and the fields inside it stand for each other."""

    def __init__(self, root: str) -> None:
        self._root, self.columns = root, defaultdict[str, set[str]](set)
        self._outermost = defaultdict[str, set[str]](set)

    def has(self, table: str, column: str) -> bool:
        if table == self._root or column in self.columns[table]:
            return True
        return column.partition(".")[0] in self._outermost[table] and any(
            is_nested_with(column, each) for each in self.columns[table]
        )

    def add(self, table: str, columns: Iterable[str]) -> bool:
        """Return whether any of them is new."""
        new = set(columns) - self.columns[table]
        self.columns[table] |= new
        self._outermost[table].update(each.partition(".")[0] for each in new)
        return bool(new)


def _acted_on(edges: list[TableEdge], reached: _Reached) -> Iterator[str]:
    """Take the edges of one pair. A query's filters act on every column that it writes."""
    first, sql, keys = edges[0], edges[0].sql, {edge.source: edge.source_key for edge in edges}
    filters = ((keys[t], name) for t, names in sql.filters.items() if t in keys for name in names)
    if any(reached.has(key, column_identity(name)) for key, name in filters):
        yield from map(column_identity, sql.filtered)
    for source, column, target, _ in first.summary.column_edge_times() if first.summary else ():
        if source in keys and reached.has(keys[source], column):
            yield target
    for source, column, target, *_ in sql.edges:
        if source in keys and reached.has(keys[source], column_identity(column)):
            yield column_identity(target)
    yield from (target for key, target, column in first.loaded if reached.has(key, column))
