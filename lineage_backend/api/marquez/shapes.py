"""What the catalog's schemas are made of. They dump what `queries/catalog/` returns."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from flask import Response
from marshmallow import Schema, fields, validate

_Field = TypeVar("_Field", bound=fields.Field)
_Source = str | Callable[[Any], object] | None
_MOST = 2**31 - 1


class Word(fields.String):
    """One of a few, in any letter case."""

    def __init__(self, *words: str, **details: Any) -> None:
        super().__init__(validate=validate.OneOf(words), **details)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **_: Any) -> str:
        return str(value).lower()


class CamelCase(Schema):
    def on_bind_field(self, field_name: str, field_obj: fields.Field) -> None:
        first, *others = field_name.split("_")
        field_obj.data_key = first + "".join(map(str.capitalize, others))

    def get_attribute(self, obj: Any, attr: str, default: Any) -> Any:
        source = self.fields[attr].metadata["source"] or attr
        if callable(source):
            return source(obj)
        for step in source.split("."):
            if obj is not None:
                obj = obj[step] if isinstance(obj, dict) else getattr(obj, step)
        return obj


def always(field: _Field, source: _Source = None) -> _Field:
    """Dump a dotted path of attributes or a function's result; by default, the field's name."""
    field.required = True
    field.metadata = {**field.metadata, "source": source}
    return field


def maybe(field: _Field, source: _Source = None) -> _Field:
    """As `always`, for a field that can be null."""
    field.allow_none = True
    return always(field, source)


def many(schema: type[Schema]) -> fields.List:
    return fields.List(fields.Nested(schema))


def texts() -> fields.List:
    return fields.List(fields.String())


def count(default: int) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(0, _MOST))


class PageArguments(CamelCase):
    limit = count(100)
    offset = count(0)


class NameSchema(CamelCase):
    namespace = always(fields.String())
    name = always(fields.String())


class OwnerSchema(CamelCase):
    name = always(fields.String())
    type = maybe(fields.String())


def dumped(schema: type[Schema], answer: object) -> Response:
    return sorted_reply(schema().dump(answer))


def sorted_reply(body: object) -> Response:
    """Keys are sorted: their order in a facet depends on which copy of its event came first."""
    return Response(msgspec.json.encode(body, order="sorted"), mimetype="application/json")
