"""The lineage routes of Amundsen's metadata service."""

from collections import defaultdict
from operator import attrgetter
from typing import Any
from urllib.parse import quote

from flask import Response, request
from flask_smorest import Blueprint
from marshmallow import EXCLUDE, Schema, fields

from lineage_backend.amundsen.resources import Resource
from lineage_backend.api.amundsen.routing import COLUMN, TABLE
from lineage_backend.api.arguments import TimedJobSchema, WalkArguments, about
from lineage_backend.api.native.graph import question_about, walk_from
from lineage_backend.api.replies import json_reply, timed_job_reply
from lineage_backend.api.service import service
from lineage_backend.catalog.features import Reached, feature_lineage
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.catalog.shapes import badges_of
from lineage_backend.lineage.badges import NO_BADGES_OR_USAGE, badges_and_usage_of
from lineage_backend.lineage.edge_details import EdgeDetails
from lineage_backend.lineage.graph import Graph
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.badges_and_usage import BadgesAndUsage
from lineage_backend.store.graph import SIDES, Side

blueprint = Blueprint("Amundsen lineage", __name__, description="What the lineage tab asks for.")

_Item = dict[str, object]


class AmundsenArguments(WalkArguments):
    include_jobs = fields.Boolean(
        load_default=False,
        metadata=about("Add `jobs` and `origins` to each item, which Amundsen's schema rejects."),
    )


class AmundsenItemSchema(Schema):
    key = fields.String(required=True)
    level = fields.Integer(required=True)
    source = fields.String(required=True)
    badges = fields.List(fields.Dict(), required=True)
    usage = fields.Integer(required=True)
    parent = fields.String(required=True)
    in_amundsen = fields.Boolean(required=True)
    link = fields.String(metadata=about("Only of a feature."))
    jobs = fields.List(fields.Nested(TimedJobSchema))
    origins = fields.List(fields.String())


class AmundsenLineageSchema(Schema):
    key = fields.String(required=True)
    direction = fields.String(required=True)
    depth = fields.Integer(required=True)
    upstream_entities = fields.List(fields.Nested(AmundsenItemSchema), required=True)
    downstream_entities = fields.List(fields.Nested(AmundsenItemSchema), required=True)
    upstream_count = fields.Integer(required=True)
    downstream_count = fields.Integer(required=True)


@blueprint.route(f"{TABLE}/lineage")
@blueprint.arguments(AmundsenArguments(), location="query", error_status_code=400)
@blueprint.response(200, AmundsenLineageSchema)
def get_table_lineage(arguments: dict[str, Any], key: str) -> Response:
    """List the tables upstream and downstream of a table."""
    return _lineage_reply(DatasetReference(key=key), arguments)


@blueprint.route(f"{COLUMN}/lineage")
@blueprint.arguments(AmundsenArguments(), location="query", error_status_code=400)
@blueprint.response(200, AmundsenLineageSchema)
def get_column_lineage(arguments: dict[str, Any], key: str, name: str) -> Response:
    """List the columns upstream and downstream of a column."""
    return _lineage_reply(DatasetReference(key=key, column=name), arguments)


@blueprint.route("/feature/<path:key>/lineage")
@blueprint.arguments(WalkArguments, location="query", error_status_code=400)
@blueprint.response(200, AmundsenLineageSchema)
def get_feature_lineage(arguments: dict[str, Any], key: str) -> Response:
    """List the tables and features upstream and downstream of a feature."""
    question = question_about(DatasetReference(key=key), arguments)
    found = service().ask(feature_lineage, key, question, service().retention)
    items = {side: [_feature_item(each, key) for each in found[side]] for side in found}
    return _reply(key, arguments, items)


def no_lineage(key: str, column: str | None) -> Response:
    arguments = WalkArguments().load(request.args, unknown=EXCLUDE)
    return _reply(key if column is None else f"{key}/{column}", arguments, {})


def _lineage_reply(root: DatasetReference, arguments: dict[str, Any]) -> Response:
    graph = walk_from(root, arguments)
    marks = badges_and_usage_of(service().database, graph)
    items = {side: _items(graph, side, marks, arguments["include_jobs"]) for side in SIDES}
    return _reply(graph.nodes[0].key, arguments, items)


def _reply(key: str, arguments: dict[str, Any], items: dict[Side, list[_Item]]) -> Response:
    reply = {"key": key, "direction": arguments["direction"], "depth": arguments["depth"]}
    for side in SIDES:
        reply[f"{side}_entities"] = items.get(side, [])
        reply[f"{side}_count"] = len({item["key"] for item in items.get(side, [])})
    return json_reply(reply)


def _items(
    graph: Graph, side: Side, marks: dict[str, BadgesAndUsage], include_jobs: bool
) -> list[_Item]:
    """Give an item for each (key, parent). The frontend draws a key under its first parent."""
    is_upstream, level_of = side == "upstream", attrgetter(f"{side}_level")
    levels = {node.key: level for node in graph.nodes if (level := level_of(node)) is not None}
    parents: dict[str, list[tuple[int, str, EdgeDetails]]] = defaultdict(list)
    for edge in graph.edges:
        if side in edge.sides:
            key, parent = (edge.source, edge.target) if is_upstream else (edge.target, edge.source)
            parents[key].append((levels[parent], parent, edge.evidence))
    items = []
    for level, key in sorted((levels[key], key) for key in parents if levels[key] > 0):
        first = _item(key, level, "", marks.get(key, NO_BADGES_OR_USAGE))
        for _, parent, evidence in sorted(parents[key]):
            items.append(item := first | {"parent": parent})
            if include_jobs:
                item["jobs"] = list(map(timed_job_reply, evidence.jobs))
                item["origins"] = evidence.origins
    return items


def _item(key: str, level: int, parent: str, marks: BadgesAndUsage) -> _Item:
    return {
        "key": key,
        "level": level,
        "source": key.partition("://")[0],
        "badges": badges_of(marks.badges) if marks.badges else [],
        "usage": marks.usage,
        "parent": parent,
        "in_amundsen": True,
    }


def _feature_item(reached: Reached, root: str) -> _Item:
    """The frontend fails on a key unlike a table's, and follows `link` if there is one."""

    def shown(resource: Resource) -> str:
        if resource.label == "Table":
            return resource.key
        return table_key(DatasetName("feature", resource.key.replace("/", ".", 1)))

    level, resource, parent = reached
    item = _item(
        shown(resource), level, root if parent.key == root else shown(parent), NO_BADGES_OR_USAGE
    )
    return item if resource.label == "Table" else item | {"link": f"/feature/{quote(resource.key)}"}
