"""The query parameters that several routes share."""

import re
from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.times import parse_time
from lineage_backend.lineage.graph import DEFAULT_LIMIT, LineageQuery
from lineage_backend.store.graph.subgraph import SIDES

FOUND_BY = "A key, a name, a unique end of a name, or a job's name."
_SPACED_OFFSET = re.compile(r"(T[\d:.]+) ")


class Instant(fields.DateTime):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **_: Any) -> Any:
        try:
            # In a query string, the `+` of an offset arrives as a space unless it was escaped.
            return parse_time(_SPACED_OFFSET.sub(r"\1+", str(value)))
        except ValueError:
            raise ValidationError("Not an ISO 8601 time such as 2026-03-01T02:00:00Z.") from None


def described(description: str) -> dict[str, str]:
    return {"description": description}


def filled_text(description: str, *, required: bool = False) -> fields.String:
    filled = validate.Regexp(r"\s*\S", error="Must not be empty.")
    return fields.String(required=required, validate=filled, metadata=described(description))


def filled_texts(description: str) -> fields.List:
    return fields.List(filled_text(""), metadata=described(f"{description} It may be repeated."))


def limit_field(default: int, most: int = 2**31 - 1) -> fields.Integer:
    nearest = described("The most to return; the nearest are kept.")
    return fields.Integer(load_default=default, validate=validate.Range(1, most), metadata=nearest)


def depth_field(default: int) -> fields.Integer:
    return fields.Integer(
        load_default=default,
        validate=validate.Range(min=0),
        metadata=described("Hops; 0 is no limit."),
    )


def flag(description: str) -> fields.Boolean:
    return fields.Boolean(load_default=False, metadata=described(description))


def time_field(description: str, **options: Any) -> Instant:
    return Instant(load_default=None, metadata=described(description), **options)


def as_of() -> Instant:
    return time_field("Count only what was stated by then.")


class ListArguments(Schema):
    limit = fields.Integer(load_default=50, validate=validate.Range(1, 1000))
    offset = fields.Integer(load_default=0, validate=validate.Range(0, 2**30))


def sort_field(names: object) -> fields.Field:
    """`names` is a Literal."""
    return fields.String(load_default=None, validate=validate.OneOf(get_args(names)))


class WalkArguments(Schema):
    direction = fields.String(load_default="both", validate=validate.OneOf([*SIDES, "both"]))
    depth = depth_field(1)
    limit = limit_field(DEFAULT_LIMIT)
    include_indirect = flag("Also follow filters, joins and sorts between columns.")
    include_deleted = flag("Show deleted datasets, and bridge none.")
    as_of = as_of()
    since = time_field("Leave out edges not confirmed since then.")
    include_retired = flag("Add every edge that was ever stated.")


class DatasetArguments(Schema):
    namespace = filled_text("With `name`, or with `find`.")
    name = filled_text("With `namespace`.")
    key = filled_text("An Amundsen key, of a table or of a column.")
    find = filled_text(FOUND_BY)

    @validates_schema
    def _names_one_dataset(self, given: dict[str, Any], **_: object) -> None:
        given_as = [name for name in ("name", "key", "find") if name in given]
        if len(given_as) > 1:
            raise ValidationError(f"Give either this or `{given_as[0]}`.", given_as[1])
        if (("name" in given) != ("namespace" in given) and "find" not in given) or not given_as:
            missing = "namespace" if "name" in given else "name"
            raise ValidationError("Missing; give `namespace` and `name`, or `key` alone.", missing)


def reference_in(arguments: dict[str, Any]) -> DatasetReference:
    return DatasetReference(*map(arguments.get, DatasetReference._fields))


def query_in(arguments: dict[str, Any], root: DatasetReference | None = None) -> LineageQuery:
    """What a route takes no argument for stays at its default."""
    given = {name: arguments[name] for name in LineageQuery._fields[1:] if name in arguments}
    return LineageQuery(root or reference_in(arguments), **given)
