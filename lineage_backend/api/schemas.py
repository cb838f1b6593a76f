"""Documents a reply from its struct, so that its shape is written down once."""

from functools import cache, partial
from typing import Any, cast

import msgspec
from marshmallow import Schema, fields, validate
from msgspec import Struct, inspect

_SIMPLE: dict[type[inspect.Type], type[fields.Field]] = {
    inspect.BoolType: fields.Boolean,
    inspect.FloatType: fields.Float,
    inspect.IntType: fields.Integer,
    inspect.StrType: fields.String,
    inspect.UUIDType: fields.UUID,
    inspect.AnyType: fields.Raw,
    inspect.DictType: fields.Dict,
}


@cache
def schema_of(struct: type[Struct]) -> type[Schema]:
    """Every field is required, unless its default leaves it out of the reply."""
    described, made = cast(inspect.StructType, inspect.type_info(struct)), {}
    for field in described.fields:
        is_unset = field.default is field.default_factory is msgspec.NODEFAULT
        is_optional = not field.required and (is_unset or struct.__struct_config__.omit_defaults)
        made[field.encode_name] = _field(field.type, required=not is_optional)
    return Schema.from_dict(dict(made), name=struct.__name__)


def _field(kind: inspect.Type, **options: Any) -> fields.Field:
    match kind:
        case inspect.Metadata(extra_json_schema={"format": "date-time"}):
            return fields.DateTime(**options)
        case inspect.Metadata():
            return _field(kind.type, metadata=kind.extra_json_schema, **options)
        case inspect.UnionType(includes_none=True):
            [other] = (each for each in kind.types if not isinstance(each, inspect.NoneType))
            return _field(other, allow_none=True, **options)
        case inspect.LiteralType():
            choices = [*kind.values, None] if options.get("allow_none") else kind.values
            return fields.String(validate=validate.OneOf(choices), **options)
        case inspect.StructType():
            return fields.Nested(partial(schema_of, kind.cls), **options)
        case inspect.CollectionType():
            return fields.List(_field(kind.item_type), **options)
        case inspect.AnyType():
            options["allow_none"] = True
    return _SIMPLE[type(kind)](**options)
