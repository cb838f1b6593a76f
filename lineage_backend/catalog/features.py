"""Features, which only databuilder knows, and their lineage to tables and to each other."""

from typing import NamedTuple

from lineage_backend.amundsen.resources import LoadedNode, Resource, linked
from lineage_backend.catalog import shapes
from lineage_backend.catalog.annotations import programmatic_descriptions
from lineage_backend.catalog.loaded_resources import LoadedResource, resource_with_key
from lineage_backend.catalog.users import users_called
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.lineage.graph import LineageQuery, graph_around
from lineage_backend.store import loaded, lookup
from lineage_backend.store.generations import View
from lineage_backend.store.graph import EdgeFilter, Side
from lineage_backend.store.ids import resource_id

_LINKS: dict[Side, str] = {"upstream": "HAS_UPSTREAM", "downstream": "HAS_DOWNSTREAM"}


class Reached(NamedTuple):
    level: int
    resource: Resource
    parent: Resource


def feature_summary(feature: LoadedResource) -> dict[str, object]:
    node, links, notes = feature
    groups = (group.properties.text("name") or group.key for group in linked(links, "GROUPED_BY"))
    stores = (store.properties.text("name") for store in linked(links, "FEATURE_AVAILABLE_IN"))
    return {
        "key": node.key,
        "name": node.properties.text("name") or node.key,
        "version": node.properties.text("version") or "",
        "feature_group": next(groups, ""),
        **{field: node.properties.text(field) for field in ("status", "entity", "data_type")},
        **{f: node.properties.number(f) for f in ("created_timestamp", "last_updated_timestamp")},
        "availability": list(filter(None, stores)),
        "description": notes.description,
        "badges": shapes.badges_of(notes.badges),
        "tags": shapes.tags_of(notes.tags),
    }


def feature_page(view: View, key: str) -> dict[str, object]:
    feature = resource_with_key(view, "Feature", key)
    return feature_summary(feature) | {
        "owners": list(users_called(view, sorted(feature.notes.owners)).values()),
        "programmatic_descriptions": programmatic_descriptions(feature.links),
        "watermarks": [
            {
                "key": mark.key,
                "watermark_type": mark.key.rpartition("/")[2],
                "time": mark.properties.text("timestamp") or mark.properties.text("time") or "",
            }
            for mark in linked(feature.links, "WATERMARK")
        ],
    }


def generation_code(view: View, key: str) -> dict[str, str | None]:
    for code in linked(resource_with_key(view, "Feature", key).links, "GENERATION_CODE"):
        text, source = code.properties.text("text"), code.properties.text("source")
        return {"key": code.key, "text": text or "", "source": source}
    raise UnknownName(f"key: the feature {key!r} has no generation code.")


def feature_lineage(
    view: View, key: str, question: LineageQuery, retention: RetentionSettings
) -> dict[Side, list[Reached]]:
    """Give each side's resources once for each parent, by rising level."""
    root = resource_with_key(view, "Feature", key).node
    sight = EdgeFilter(
        question.limit, include_indirect=False, hidden_until=question.hidden_until(retention)
    )
    return {side: _walk(view, root, side, question.depth, sight) for side in question.sides}


def _walk(view: View, root: LoadedNode, side: Side, depth: int, sight: EdgeFilter) -> list[Reached]:
    """Go on through the tables' own lineage, a level at a time."""
    start = Resource("Feature", root.key)
    levels, parents = {start: 0}, set[tuple[Resource, Resource]]()
    frontier, level = [start], 0
    while frontier and (depth == 0 or level < depth) and len(levels) <= sight.limit:
        level += 1
        steps = _loaded_steps(view, frontier, side) | _table_steps(view, frontier, side, sight)
        parents |= steps
        frontier = sorted({resource for resource, _ in steps} - levels.keys())
        levels |= dict.fromkeys(frontier, level)
    found = [Reached(levels[r], r, parent) for r, parent in parents if r != start]
    return sorted(found, key=lambda each: (each.level, each.resource, levels[each.parent], each))


def _loaded_steps(view: View, starts: list[Resource], side: Side) -> set[tuple[Resource, Resource]]:
    """Follow the links that have a feature at one end at least."""
    by_id = {resource_id(start): start for start in starts}
    steps: set[tuple[Resource, Resource]] = set()
    for node, links in loaded.links(view.runner, by_id, [_LINKS[side]]).items():
        start = by_id[node]
        steps |= {
            (Resource("Feature", n.key), start) for n in linked(links, _LINKS[side], "Feature")
        }
        if start.label == "Feature":
            tables = lookup.with_keys(view, (n.key for n in linked(links, _LINKS[side], "Table")))
            steps |= {(Resource("Table", table.key), start) for table in tables}
    return steps


def _table_steps(
    view: View, starts: list[Resource], side: Side, sight: EdgeFilter
) -> set[tuple[Resource, Resource]]:
    roots = [view.ids.key(start.key) for start in starts if start.label == "Table"]
    edges = graph_around(view, roots, [side], 1, sight, columns=False).edges if roots else []
    ends = ((Resource("Table", edge.source), Resource("Table", edge.target)) for edge in edges)
    return {(a, b) if side == "upstream" else (b, a) for a, b in ends}
