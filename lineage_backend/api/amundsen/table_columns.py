"""A table's columns as its page shows them, with statistics and nested types."""

import re

from lineage_backend.amundsen.resources import LoadedNode, linked
from lineage_backend.catalog import shapes
from lineage_backend.catalog.loaded_resources import LoadedResource, loaded_resources
from lineage_backend.catalog.shapes import Stat, TypeMetadata
from lineage_backend.catalog.tables import Column, Table
from lineage_backend.core.times import SECOND
from lineage_backend.naming.keys import column_in_key, column_key
from lineage_backend.naming.names import column_identity
from lineage_backend.store.generations import View

_CAPITAL = re.compile("[A-Z]")
_DEEPEST_TYPE = 100


def shown_columns(view: View, table: Table) -> list[shapes.Column]:
    """The frontend puts a column's name into URLs unescaped, so it is spelled as in its key."""
    roots = [linked(column.links, "TYPE_METADATA")[:1] for column in table.columns]
    types = _nested_types(view, [node for root in roots for node in root])
    return [
        shapes.Column(
            name=column_in_key(column.name),
            key=column_key(table.key, column.name),
            description=column.notes.description,
            col_type=column.type or "",
            sort_order=position,
            stats=_stats(table, column),
            badges=shapes.badges_of(column.notes.badges),
            type_metadata=types.get(root[0].id) if root else None,
        )
        for position, (column, root) in enumerate(zip(table.columns, roots, strict=True))
    ]


def _stats(table: Table, column: Column) -> list[Stat]:
    stats = {stat.stat_type: stat for stat in _stated_stats(table, column)}
    for each in (node.properties for node in linked(column.links, "STAT")):
        if name := each.text("stat_type"):
            times = each.number("start_epoch"), each.number("end_epoch")
            stats[name] = Stat(name, each.text("stat_val"), *times, each.flag("is_metric"))
    return list(stats.values())


def _stated_stats(table: Table, column: Column) -> list[Stat]:
    if not table.events or not (place := table.events.profile.facets.get("dataQualityMetrics")):
        return []
    values: dict[str, object] = {}
    for name, value in table.events.about.column_metrics.get(
        column_identity(column.name), {}
    ).items():
        if name == "quantiles" and isinstance(value, dict):
            values |= {f"quantile {share}": each for share, each in value.items()}
        else:
            values[_CAPITAL.sub(r"_\g<0>", name).lower()] = value
    time = place.time // SECOND
    return [
        Stat(name, str(value), time, time)
        for name, value in sorted(values.items())
        if isinstance(value, int | float | str)
    ]


def _nested_types(view: View, roots: list[LoadedNode]) -> dict[str, TypeMetadata]:
    levels: list[list[LoadedResource]] = []
    seen: set[str] = set()
    nodes = roots
    while nodes and len(levels) < _DEEPEST_TYPE:
        seen |= {node.id for node in nodes}
        levels.append(loaded_resources(view, nodes))
        below = (node for each in levels[-1] for node in linked(each.links, "SUBTYPE"))
        nodes = [node for node in below if node.id not in seen]

    types: dict[str, TypeMetadata] = {}
    for node, links, notes in (each for level in reversed(levels) for each in level):
        children = [types[child.id] for child in linked(links, "SUBTYPE") if child.id in types]
        types[node.id] = TypeMetadata(
            kind=node.properties.text("kind") or "",
            name=node.properties.text("name") or "",
            key=node.key,
            description=notes.description,
            data_type=node.properties.text("data_type") or "",
            sort_order=node.properties.number("sort_order") or 0,
            badges=shapes.badges_of(notes.badges),
            children=sorted(children, key=lambda child: child.sort_order),
        )
    return types
