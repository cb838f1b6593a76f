"""Rows for what SQL says of a table, and for a pair's column edges from SQL."""

from msgspec.structs import replace

from lineage_backend.model.sql_columns import SqlEdge
from lineage_backend.model.sql_schemas import SqlPair
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, by_identity, column_identity
from lineage_backend.sql.rows import UNKNOWN, TableColumns
from ..connection import packing
from ..graph.sql_states import SqlStates
from .catalog import set_dataset
from .pending import Changes


def set_sql_pair(changes: Changes, pair: Pair, old: SqlPair, new: SqlPair) -> None:
    if old == new:
        return
    ids, node = changes.ids, changes.ids.pair(pair)

    def ends(edge: SqlEdge) -> tuple[str, str]:
        source = ids.column(edge.source, column_identity(edge.source_column))
        return source, ids.column(pair.output, column_identity(edge.target_column))

    if new == SqlPair():
        changes.add("remove_sql_nodes", node)
    else:
        named = ((t, each) for t, names in new.columns.filters.items() for each in names)
        filters = sorted({ids.outermost_column(ids.dataset(t), each) for t, each in named})
        understood = list(map(ids.dataset, new.understood))
        changes.add("merge_sql_pairs", [node, packing.SQL_PAIR.pack(new), filters, understood])
    before, after = set(old.columns.edges), set(new.columns.edges)
    for edge in before - after:
        changes.add("remove_sql_edges", [*ends(edge), node])
    for edge in after - before:
        changes.add("add_sql_edges", [*ends(edge), node, edge.seen, edge.indirect, edge.expression])


def set_sql_table(changes: Changes, name: DatasetName, states: SqlStates) -> None:
    table, stored, node = states.tables[name], states.packed[name], changes.ids.dataset(name)
    if not (table.pairs or table.named):
        if stored:
            changes.add("remove_sql_nodes", node)
    elif not stored or packing.SQL_TABLE.unpack(stored) != table:
        changes.add("merge_sql_tables", [node, packing.SQL_TABLE.pack(table)])
    if not (dataset := states.datasets[name]):
        return
    # Events never take back a column that they have named, so those need no second mention.
    declared, named = (
        by_identity(states.declared[name].names),
        dataset.named.columns if dataset.named else {},
    )
    names, is_complete = table.known.columns if table.pairs else UNKNOWN
    listed = tuple(each for each in names if column_identity(each) not in declared)
    only_sql = (s for i, s in by_identity([*table.named, *listed]).items() if i not in named)
    from_sql = TableColumns(listed, is_complete) if listed else UNKNOWN
    lacks = bool(table.pairs and table.known.wanted)
    new = replace(dataset, named_by_sql=(*only_sql,), listed_by_sql=from_sql, lacks_columns=lacks)
    set_dataset(changes, dataset, new)
