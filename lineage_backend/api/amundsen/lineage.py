"""The lineage routes of Amundsen's metadata service."""

from collections import defaultdict
from operator import attrgetter
from time import monotonic
from typing import Any
from urllib.parse import quote

from flask import Response, request
from marshmallow import EXCLUDE
from msgspec import UNSET, Struct

from lineage_backend.amundsen.resources import Resource
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.lineage.badges import NO_BADGES_OR_USAGE, badges_and_usage_of
from lineage_backend.lineage.edge_details import EdgeDetails
from lineage_backend.lineage.feature_graph import Reached, feature_lineage
from lineage_backend.lineage.graph import Graph
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.readable_keys import readable_key
from lineage_backend.store.catalog.badges_and_usage import BadgesAndUsage
from lineage_backend.store.graph.subgraph import SIDES, Side
from ..arguments import WalkArguments, flag, query_in
from ..native.graph import timed_jobs
from ..routes import Routes, json_reply
from ..service import service
from .common import COLUMN, TABLE, badges_of
from .lineage_items import AmundsenItem, with_their_items
from .notices import health_badges

routes = Routes("Amundsen lineage", "What the lineage tab asks for.")


class AmundsenArguments(WalkArguments):
    include_jobs = flag("Add `jobs` and `origins` to each item, which Amundsen's schema rejects.")


class AmundsenLineage(Struct):
    key: str
    direction: str
    depth: int
    upstream_entities: list[AmundsenItem]
    upstream_count: int
    downstream_entities: list[AmundsenItem]
    downstream_count: int


@routes.endpoint(f"{TABLE}/lineage", f"{COLUMN}/lineage", query=AmundsenArguments)
def get_lineage(key: str, name: str | None = None, **arguments: Any) -> AmundsenLineage:
    """List the tables upstream and downstream of a table, or the columns of a column."""
    asked = monotonic()
    graph = service().lineage(query_in(arguments, DatasetReference(key=key, column=name)))
    known, writes = badges_and_usage_of(service().database, graph)
    if writes is not None:
        health = service().health.at(writes, asked)
        for table, (usage, badges) in known.items():
            if shown := health_badges(health, table):
                known[table] = BadgesAndUsage(usage, shown | badges)
    root, include_jobs = readable_key(graph.nodes[0].key), arguments["include_jobs"]
    items = {side: _items(graph, side, known, include_jobs) for side in SIDES}
    if upstream := service().metadata_service:
        items = with_their_items(items, root, upstream.lineage(request), arguments["depth"])
    if not include_jobs:
        items = {side: _drawn(listed, side) for side, listed in items.items()}
    return _reply(root, arguments, items)


@routes.endpoint("/feature/<path:key>/lineage", query=WalkArguments)
def get_feature_lineage(key: str, **arguments: Any) -> AmundsenLineage:
    """List the tables and features upstream and downstream of a feature."""
    query = query_in(arguments, DatasetReference(key=key))
    found = service().ask(feature_lineage, key, query)
    items = {side: [_feature_item(each, key) for each in found[side]] for side in found}
    return _reply(key, arguments, items)


def no_lineage(key: str, column: str | None) -> Response:
    arguments = WalkArguments().load(request.args, unknown=EXCLUDE)
    return json_reply(_reply(key if column is None else f"{key}/{column}", arguments, {}))


def _reply(
    key: str, arguments: dict[str, Any], items: dict[Side, list[AmundsenItem]]
) -> AmundsenLineage:
    up, down = (
        (each, len({item.key for item in each})) for each in (items.get(s, []) for s in SIDES)
    )
    return AmundsenLineage(key, arguments["direction"], arguments["depth"], *up, *down)


def _drawn(items: list[AmundsenItem], side: Side) -> list[AmundsenItem]:
    """The list has a row for each item. Upstream, the graph gives level 1 only the root."""
    firsts = {item.key: item for item in reversed(items)}
    if service().one_item_a_table:
        return [item for item in items if item is firsts[item.key]]
    return [i for i in items if i is firsts[i.key] or side == "downstream" or i.level > 1]


def _items(
    graph: Graph, side: Side, known: dict[str, BadgesAndUsage], include_jobs: bool
) -> list[AmundsenItem]:
    """Give an item for each (key, parent). The frontend draws a key under its first parent."""
    is_upstream, level_of = side == "upstream", attrgetter(f"{side}_level")
    levels = {node.key: level for node in graph.nodes if (level := level_of(node)) is not None}
    parents: dict[str, list[tuple[int, str, EdgeDetails]]] = defaultdict(list)
    for edge in graph.edges:
        if side in edge.sides:
            key, parent = (edge.source, edge.target) if is_upstream else (edge.target, edge.source)
            parents[key].append((levels[parent], parent, edge.details))
    items = []
    for level, key in sorted((levels[key], key) for key in parents if levels[key] > 0):
        usage, categories = known.get(key, NO_BADGES_OR_USAGE)
        shown = readable_key(key)
        source, badges = shown.partition("://")[0], badges_of(categories) if categories else []
        for _, parent, details in sorted(parents[key]):
            items.append(
                item := AmundsenItem(shown, level, source, badges, usage, readable_key(parent))
            )
            if include_jobs:
                item.jobs, item.origins = timed_jobs(details.jobs), details.origins
    return items


def _feature_item(reached: Reached, root: str) -> AmundsenItem:
    """The frontend fails on a key unlike a table's, and follows `link` if there is one."""

    def shown(resource: Resource) -> str:
        if resource.label == "Table":
            return readable_key(resource.key)
        return table_key(DatasetName("feature", resource.key.replace("/", ".", 1)))

    level, resource, parent = reached
    key, above = shown(resource), root if parent.key == root else shown(parent)
    link = UNSET if resource.label == "Table" else f"/feature/{quote(resource.key)}"
    return AmundsenItem(key, level, key.partition("://")[0], [], 0, above, link=link)
