"""What Marquez's routes share: its spelling of fields and parameters, and its small shapes."""

from typing import Any
from uuid import UUID

from marshmallow import Schema, fields, validate
from msgspec import Struct

from ..routes import Routes
from .paths import PREFIX


def marquez_routes(name: str, prefix: str = "") -> Routes:
    # The order of a facet's keys would depend on which copy of its event came first.
    return Routes(name, "Marquez's read API.", PREFIX + prefix, sort_keys=True)


class Word(fields.String):
    """One of a few words, in any letter case."""

    def __init__(self, *words: str, **details: Any) -> None:
        super().__init__(validate=validate.OneOf(words), **details)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **_: Any) -> str:
        return str(value).lower()


def count_field(default: int) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(0, 2**31 - 1))


class CamelArguments(Schema):
    def on_bind_field(self, field_name: str, field_obj: fields.Field) -> None:
        first, *others = field_name.split("_")
        field_obj.data_key = first + "".join(map(str.capitalize, others))


class PageArguments(CamelArguments):
    limit = count_field(100)
    offset = count_field(0)


class Camel(Struct, rename="camel"):
    """A reply whose fields go out in camel case."""


class Name(Camel):
    namespace: str
    name: str


class VersionId(Name):
    version: UUID
