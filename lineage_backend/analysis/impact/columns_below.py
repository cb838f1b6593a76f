"""The columns that are affected if a whole table changes.

That is most of the columns below it. So they are followed a table at a time, through the lists of
each job, and not one relationship at a time.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from more_itertools import map_reduce

from lineage_backend.core.walk import Path, walk
from lineage_backend.naming.names import column_identity, is_nested_with
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.table_edges import TableEdge, table_edges

# The columns of the target that each column of one source acts on. All are identities.
_Uses = dict[str, set[str]]
# A table's key, and how many of its columns are reached. It is visited again when that grows.
_Visit = tuple[str, int]


def columns_below(
    view: View, root: str, tables: Iterable[str], without_pairs: Collection[str]
) -> dict[str, set[str]]:
    """Return by key the columns of the tables that any use of any column of the root reaches."""
    edges = table_edges(view, map(view.ids.key, tables), "downstream", with_charts=False)
    counted = (edge for edge in edges if edge.pair not in without_pairs)
    users, reached = defaultdict(list), defaultdict[str, set[str]](set)
    for (_, target), own in map_reduce(counted, lambda edge: (edge.pair, edge.target_key)).items():
        for source, uses in _uses_by_source(own).items():
            users[source].append((target, uses))
    reached[root].update(column for _, uses in users[root] for column in uses)

    def spread(table: str) -> Iterator[_Visit]:
        columns = frozenset(reached[table])
        has_fields = "." in "".join(columns)
        for target, uses in users[table]:
            used = uses.keys() & columns
            if has_fields or "." in "".join(uses):
                used = {each for each in uses if any(is_nested_with(each, c) for c in columns)}
            reached[target].update(*map(uses.__getitem__, used))
            if used:
                yield target, len(reached[target])

    def visits_after(visits: list[_Visit], _: int) -> dict[_Visit, list[_Visit]]:
        once_each = {visit[0]: visit for visit in visits}
        return {
            visit: list(spread(table)) for table, visit in view.guard.watching(once_each.items())
        }

    walk([Path((root, len(reached[root])))], visits_after)
    return reached


def _uses_by_source(edges: list[TableEdge]) -> dict[str, _Uses]:
    """Take the edges of one pair. A query's filters act on every column that it writes."""
    first, sql = edges[0], edges[0].sql
    by_name = {edge.source: defaultdict[str, set[str]](set) for edge in edges}
    by_key: dict[str, _Uses] = {edge.source_key: by_name[edge.source] for edge in edges}
    for source, column, target, _ in first.summary.column_edge_times() if first.summary else ():
        if source in by_name:
            by_name[source][column].add(target)
    for source, column, target, *_ in sql.edges:
        if source in by_name:
            by_name[source][column_identity(column)].add(column_identity(target))
    for key, target, column in first.loaded:
        by_key.setdefault(key, defaultdict(set))[column].add(target)
    written = set(map(column_identity, sql.filtered))
    for source in by_name.keys() & sql.filters.keys():
        uses = by_name[source]
        for column in map(column_identity, sql.filters[source]):
            uses[column] = written | uses[column] if column in uses else written
    return by_key
