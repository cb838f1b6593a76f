"""The contract of the routes that answer questions."""

from typing import Any, get_args

from marshmallow import Schema, fields, validate

from lineage_backend.analysis import diff, impact, reach
from lineage_backend.analysis.why import checks, findings
from lineage_backend.api.arguments import (
    DatasetArguments,
    Instant,
    WalkArguments,
    about,
    as_of,
    filled_text,
    limit_field,
)


def _depth(default: int) -> fields.Integer:
    return fields.Integer(
        load_default=default, validate=validate.Range(min=0), metadata=about("0 is no limit.")
    )


def _text(*words: str, null: bool = False) -> fields.String:
    return fields.String(
        required=True, allow_none=null, validate=validate.OneOf(words) if words else None
    )


def _texts(description: str = "") -> fields.List:
    return fields.List(fields.String(), required=True, metadata=about(description))


def _one(schema: type[Schema], **details: Any) -> fields.Nested:
    return fields.Nested(schema, required=True, **details)


def _many(schema: type[Schema]) -> fields.List:
    return fields.List(fields.Nested(schema), required=True)


class ImpactArguments(DatasetArguments):
    column = filled_text("Follow one column, with its indirect uses.")
    limit = limit_field(reach.DEFAULT_LIMIT)


class WhyArguments(DatasetArguments):
    depth = _depth(0)
    limit = limit_field(findings.DEFAULT_LIMIT)
    as_of = as_of()
    since = Instant(load_default=None, metadata=about("Changes count from then on."))


class DiffArguments(DatasetArguments):
    start = Instant(required=True, data_key="from")
    end = Instant(load_default=None, data_key="to", metadata=about("By default, now."))
    depth = _depth(1)
    direction = WalkArguments().fields["direction"]


class PathArguments(WalkArguments):
    class Meta:
        exclude = ("direction", "depth")

    start = filled_text("A key, or a name that only one namespace has.", required=True)
    start.data_key = "from"
    to = filled_text("As `from`.", required=True)
    from_column = filled_text("With `to_column`.")
    to_column = filled_text("With `from_column`.")


class TaggedArguments(Schema):
    tag = filled_text("In any letter case.", required=True)
    limit = limit_field(reach.DEFAULT_LIMIT)


class OverviewArguments(DatasetArguments):
    as_of = as_of()


class MatchArguments(Schema):
    q = fields.String(load_default="")
    limit = limit_field(20, most=200)
    include_deleted = fields.Boolean(load_default=False)


class NamedSchema(Schema):
    key = _text()
    namespace = _text()
    name = _text()
    column = _text(null=True)


class JobRefSchema(Schema):
    namespace = _text()
    name = _text()


class ActSchema(Schema):
    time = fields.DateTime(required=True)
    job = _one(JobRefSchema, allow_none=True)
    run_id = _text(null=True)
    state = _text(null=True)


class AffectedSchema(NamedSchema):
    kind = _text(*get_args(impact.Kind))
    key = _text(null=True)
    certain = fields.Boolean(required=True, metadata=about("False: it may be affected."))
    distance = fields.Integer(required=True)
    owners = _texts()
    last_used = fields.DateTime(required=True, allow_none=True)
    path = _texts("One shortest way from the root.")
    columns = _texts("Those of a dataset that are known to be affected.")


class ImpactSchema(Schema):
    root = _one(NamedSchema)
    affected = _many(AffectedSchema)
    truncated = fields.Boolean(required=True)


class FindingSchema(Schema):
    kind = _text(*get_args(checks.FindingKind))
    time = fields.DateTime(required=True)
    message = _text()
    dataset = _one(NamedSchema)
    distance = fields.Integer(required=True)
    run = _one(ActSchema)
    path = _texts("From the dataset to the root.")


class ExplanationSchema(Schema):
    root = _one(NamedSchema)
    findings = _many(FindingSchema)
    checked = fields.Integer(required=True, metadata=about("Datasets."))
    since = fields.DateTime(required=True)
    truncated = fields.Boolean(required=True)


class ChangeSchema(Schema):
    kind = _text(*get_args(diff.Kind))
    change = _text("added", "removed", "retyped")
    target = _one(NamedSchema)
    by = _one(ActSchema)
    source = _one(NamedSchema, allow_none=True)
    indirect = fields.Boolean(required=True)
    type_before = _text(null=True)
    type_after = _text(null=True)


class DiffSchema(Schema):
    root = _one(NamedSchema)
    start = fields.DateTime(required=True)
    end = fields.DateTime(required=True)
    changes = _many(ChangeSchema)
    truncated = fields.Boolean(required=True)


class CarrierSchema(NamedSchema):
    distance = fields.Integer(required=True)
    path = _texts("From a tagged column.")


class TaggedSchema(Schema):
    tag = _text()
    columns = _many(CarrierSchema)
    masked = _many(CarrierSchema)
    unknown = _many(CarrierSchema)
    truncated = fields.Boolean(required=True)


class ColumnFactsSchema(Schema):
    name = _text()
    type = _text(null=True)
    description = _text(null=True)
    tags = _texts()


class VersionFactsSchema(Schema):
    by = _one(ActSchema)
    change = _text(null=True)
    rows = fields.Float(required=True, allow_none=True)


class RunFactsSchema(Schema):
    by = _one(ActSchema)
    error = _text(null=True)


class QuerySchema(Schema):
    job = _one(JobRefSchema)
    text = _text()


class OverviewSchema(Schema):
    dataset = _one(NamedSchema)
    description = _text(null=True)
    owners = _texts()
    tags = _texts()
    columns = _many(ColumnFactsSchema)
    versions = _many(VersionFactsSchema)
    runs = _many(RunFactsSchema)
    sql = _many(QuerySchema)


class MatchesSchema(Schema):
    datasets = _many(NamedSchema)
