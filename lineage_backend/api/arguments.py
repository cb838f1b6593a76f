"""The contract of the graph routes."""

import re
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from lineage_backend.core.times import format_optional_time, parse_time
from lineage_backend.lineage.graph import DEFAULT_LIMIT

_STATES = ["RUNNING", "COMPLETE", "ABORT", "FAIL", None]
_SPACED_OFFSET = re.compile(r"(T[\d:.]+) ")


class Instant(fields.DateTime):
    def _serialize(self, value: Any, attr: str | None, obj: Any, **_: Any) -> str | None:
        return format_optional_time(value)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **_: Any) -> Any:
        try:
            # In a query string, the `+` of an offset arrives as a space unless it was escaped.
            return parse_time(_SPACED_OFFSET.sub(r"\1+", str(value)))
        except ValueError:
            raise ValidationError("Not an ISO 8601 time such as 2026-03-01T02:00:00Z.") from None


def about(description: str) -> dict[str, str]:
    return {"description": description}


def filled_text(description: str, *, required: bool = False) -> fields.String:
    filled = validate.Regexp(r"\s*\S", error="Must not be empty.")
    return fields.String(required=required, validate=filled, metadata=about(description))


def limit_field(default: int, most: int = 2**31 - 1, **details: Any) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(min=1, max=most), **details)


def as_of() -> Instant:
    return Instant(load_default=None, metadata=about("Count only what was stated by then."))


class WalkArguments(Schema):
    direction = fields.String(
        load_default="both", validate=validate.OneOf(["upstream", "downstream", "both"])
    )
    depth = fields.Integer(
        load_default=1, validate=validate.Range(min=0), metadata=about("Hops; 0 is no limit.")
    )
    limit = limit_field(
        DEFAULT_LIMIT, metadata=about("The most nodes to return; nearer ones are kept.")
    )
    include_indirect = fields.Boolean(
        load_default=False, metadata=about("Also follow filters, joins and sorts between columns.")
    )
    include_deleted = fields.Boolean(
        load_default=False, metadata=about("Show deleted datasets, and bridge none.")
    )
    as_of = as_of()
    since = Instant(load_default=None, metadata=about("Leave out edges not confirmed since then."))
    include_retired = fields.Boolean(
        load_default=False, metadata=about("Add every edge that was ever stated.")
    )


class DatasetArguments(Schema):
    namespace = filled_text("With `name`.")
    name = filled_text("With `namespace`.")
    key = filled_text("An Amundsen key, of a table or of a column.")
    find = filled_text("A key, or a name that only one namespace has.")

    @validates_schema
    def _names_one_dataset(self, given: dict[str, Any], **_: object) -> None:
        ways = [way for way in ("name", "key", "find") if way in given]
        if len(ways) > 1:
            raise ValidationError(f"Give either this or `{ways[0]}`.", ways[1])
        if ("name" in given) != ("namespace" in given) or not ways:
            missing = "namespace" if "name" in given else "name"
            raise ValidationError("Missing; give `namespace` and `name`, or `key` alone.", missing)


class LineageArguments(DatasetArguments, WalkArguments):
    column = filled_text("Makes the root one of the dataset's columns.")


class JobSchema(Schema):
    namespace = fields.String(required=True)
    name = fields.String(required=True)
    state = fields.String(
        required=True,
        allow_none=True,
        validate=validate.OneOf(_STATES),
        metadata=about("Of the job's latest run; null if it has had none."),
    )


class TimedJobSchema(JobSchema):
    time = fields.DateTime(required=True, allow_none=True)


class NodeSchema(Schema):
    id = fields.String(required=True, metadata=about("Opaque."))
    key = fields.String(required=True, metadata=about("Amundsen's key."))
    namespace = fields.String(required=True)
    name = fields.String(required=True)
    column = fields.String(required=True, allow_none=True)
    upstream_level = fields.Integer(required=True, allow_none=True)
    downstream_level = fields.Integer(required=True, allow_none=True)
    deleted = fields.Boolean(required=True)


class EdgeSchema(Schema):
    source = fields.String(required=True)
    target = fields.String(required=True)
    jobs = fields.List(fields.Nested(JobSchema), required=True)
    origins = fields.List(
        fields.String(validate=validate.OneOf(["events", "databuilder"])), required=True
    )
    via = fields.List(
        fields.String(), required=True, metadata=about("Keys of the deleted datasets bridged.")
    )
    last_seen = fields.DateTime(required=True)
    indirect = fields.Boolean(metadata=about("Only between columns."))
    retired = fields.Boolean(metadata=about("Only with `include_retired`."))


class GraphSchema(Schema):
    root = fields.String(required=True)
    nodes = fields.List(fields.Nested(NodeSchema), required=True)
    edges = fields.List(fields.Nested(EdgeSchema), required=True)
    truncated = fields.Boolean(required=True)


class DatasetSchema(Schema):
    key = fields.String(required=True)
    namespace = fields.String(required=True)
    name = fields.String(required=True)
    columns = fields.List(fields.String(), required=True)
    readers = fields.List(fields.Nested(TimedJobSchema), required=True)
    writers = fields.List(fields.Nested(TimedJobSchema), required=True)
