"""Adds databuilder's tables, columns and edges to the graph, so that a walk sees them."""

from collections.abc import Iterable

from lineage_backend.amundsen.resources import LoadedNode, Resource, TablePart, standing_nodes
from lineage_backend.model.columns import joined_names
from lineage_backend.naming.databuilder_keys import parts_of, shown_key
from lineage_backend.naming.keys import dataset_of
from lineage_backend.naming.names import column_identity
from lineage_backend.store.catalog import loaded, search_index
from lineage_backend.store.changes import saved_work
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import Ids, resource_id

_NODES_PER_PAGE = 1000


def add_to_graph(view: View, tables: Iterable[Resource]) -> None:
    """Make these tables what databuilder's nodes now say. The caller holds the write lock."""
    keys = {resource_id(table): table.joining_key for table in tables}
    if not keys:
        return
    stored = loaded.lineage(view.runner, keys)
    rows = [_table_row(view.ids, key, stored[table]) for table, key in keys.items()]
    edges = {
        (*(ends if near.is_downstream else ends[::-1]), near.time)
        for parts in stored.values()
        for node, neighbours in parts
        for near in neighbours
        if all(ends := (_id_of(view.ids, node), _id_of(view.ids, near.node)))
    }
    changed = loaded.replace_in_graph(view, rows, sorted(edges))
    saved_work.add_from_load(view, changed if view.ids.rules.reads_sql else ())


def add_page_to_graph(view: View, after: str) -> str | None:
    """Bring the resources after an id into a generation. Return where to go on, unless done."""
    resources, are_last = loaded.resources_after(view.runner, after, _NODES_PER_PAGE)
    add_to_graph(view, (resource for resource in resources if resource.label == "Table"))
    search_index.mark_stale(view, resources)
    return None if are_last else resource_id(resources[-1])


def _table_row(ids: Ids, key: str, parts: list[TablePart]) -> dict[str, object]:
    # The last decides how a key or a column is spelled.
    nodes = sorted(standing_nodes(parts), key=lambda n: (n.is_loaded, n.label == "Table", n.key))
    named = [found for node in nodes if (found := node.table_and_column)]
    row: dict[str, object] = {"id": ids.key(key), "key": key, "loose_key": ids.loose(key)}
    if not (named and (key_parts := parts_of(key))):
        return row | {"loaded": None, "columns": [], "in_order": None}
    # Corrections and `check` go by name, so it must lead back to the key.
    name = ids.rules.keys.name_of(key) or dataset_of(key) or key_parts.dataset
    columns = {column_identity(column): column.strip() for _, column in named if column}
    declared = (node for node in nodes if node.is_loaded and node.label == "Column")
    in_order = sorted(declared, key=lambda node: node.properties.number("sort_order") or 0)
    names = (found[1] for node in in_order if (found := node.table_and_column))
    return row | {
        "in_order": list(joined_names(name.strip() for name in names if name)) or None,
        "loaded": [shown_key(named[-1][0]), *name, ids.loose(name.name)],
        "columns": [[ids.column_of(ids.key(key), i), spelling] for i, spelling in columns.items()],
    }


def _id_of(ids: Ids, node: LoadedNode) -> str | None:
    if not (found := node.table_and_column):
        return None
    table, column = ids.key(found[0]), found[1]
    return ids.column_of(table, column_identity(column)) if column else table
