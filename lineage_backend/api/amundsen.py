"""The lineage routes of Amundsen's metadata service."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields
from werkzeug.routing import BaseConverter

from lineage_backend.api.graph import walk_from
from lineage_backend.api.graph_schemas import TimedJobSchema, WalkArguments, about
from lineage_backend.api.replies import json_reply, timed_job_reply
from lineage_backend.events.keys import TABLE_KEY_PATTERN
from lineage_backend.queries.lineage import SIDES, Graph
from lineage_backend.queries.lookup import Reference
from lineage_backend.store.graph import Side

blueprint = Blueprint("Amundsen", __name__, description="What Amundsen's lineage tab asks for.")

_DELETED = {"badge_name": "deleted", "category": "table_status"}


class TableKeyConverter(BaseConverter):
    """Takes exactly one key, so a table may be called `column` or `lineage`."""

    regex = TABLE_KEY_PATTERN
    part_isolating = False


class AmundsenArguments(WalkArguments):
    include_jobs = fields.Boolean(
        load_default=False,
        metadata=about("Add `jobs` to each item. Amundsen's own schema rejects that field."),
    )


class AmundsenItemSchema(Schema):
    key = fields.String(required=True)
    level = fields.Integer(required=True)
    source = fields.String(required=True)
    badges = fields.List(fields.Dict(), required=True)
    usage = fields.Integer(required=True)
    parent = fields.String(required=True)
    in_amundsen = fields.Boolean(required=True)
    jobs = fields.List(fields.Nested(TimedJobSchema))


class AmundsenLineageSchema(Schema):
    key = fields.String(required=True)
    direction = fields.String(required=True)
    depth = fields.Integer(required=True)
    upstream_entities = fields.List(fields.Nested(AmundsenItemSchema), required=True)
    downstream_entities = fields.List(fields.Nested(AmundsenItemSchema), required=True)
    upstream_count = fields.Integer(required=True)
    downstream_count = fields.Integer(required=True)


@blueprint.route("/table/<table_key:key>/lineage")
@blueprint.arguments(AmundsenArguments, location="query", error_status_code=400)
@blueprint.response(200, AmundsenLineageSchema)
def get_table_lineage(arguments: dict[str, Any], key: str) -> Response:
    """List the tables upstream and downstream of a table."""
    return _lineage_reply(Reference(key=key), arguments)


@blueprint.route("/table/<table_key:key>/column/<path:name>/lineage")
@blueprint.arguments(AmundsenArguments, location="query", error_status_code=400)
@blueprint.response(200, AmundsenLineageSchema)
def get_column_lineage(arguments: dict[str, Any], key: str, name: str) -> Response:
    """List the columns upstream and downstream of a column."""
    return _lineage_reply(Reference(key=key, column=name), arguments)


def _lineage_reply(root: Reference, arguments: dict[str, Any]) -> Response:
    graph = walk_from(root, arguments)
    reply = {
        "key": graph.nodes[0].key,
        "direction": arguments["direction"],
        "depth": arguments["depth"],
    }
    for side in SIDES:
        items = _items(graph, side, arguments["include_jobs"])
        reply[f"{side}_entities"] = items
        reply[f"{side}_count"] = len({item["key"] for item in items})
    return json_reply(reply)


def _items(graph: Graph, side: Side, include_jobs: bool) -> list[dict[str, object]]:
    """Give an item for each (key, parent). The frontend draws a key under its first parent."""
    levels = {node.key: node.levels[side] for node in graph.nodes if side in node.levels}
    deleted = {node.key for node in graph.nodes if node.deleted}
    ranked = {}
    for edge in graph.edges:
        key, parent = (
            (edge.source, edge.target) if side == "upstream" else (edge.target, edge.source)
        )
        if side in edge.sides and levels[key] > 0:
            item: dict[str, object] = {
                "key": key,
                "level": levels[key],
                "source": key.partition("://")[0],
                "badges": [_DELETED] if key in deleted else [],
                "usage": 0,
                "parent": parent,
                "in_amundsen": True,
            }
            if include_jobs:
                item["jobs"] = [timed_job_reply(job) for job in edge.jobs]
            ranked[levels[key], key, levels[parent], parent] = item
    return [ranked[rank] for rank in sorted(ranked)]
