"""`schema`: a dataset's columns. A nested one is named `parent.child`."""

from typing import Any, NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import by_identity, column_identity, unquoted
from .reading import Facet, Warn, short_digest


class SchemaField(Struct):
    name: str
    type: Any = None
    description: Any = None
    fields: "list[SchemaField] | None" = None


class DatasetSchema(NamedTuple):
    """`columns` maps each lower-case name to its spelling. It includes the nested columns.

    `digest` is of their names and types.
    """

    top_level: tuple[str, ...]
    columns: dict[str, str]
    is_typed: bool = False
    digest: int = 0


class _Shape(Struct):
    fields: list[SchemaField] | None = None


def _schema(facet: _Shape, _: Warn) -> DatasetSchema:
    top_level = tuple(name for field in facet.fields or [] if (name := unquoted(field.name)))
    every, is_typed = _flattened(facet.fields), all(field.type for field in facet.fields or [])
    digest = short_digest({column_identity(field.name): field.type for field in every})
    return DatasetSchema(top_level, by_identity(field.name for field in every), is_typed, digest)


def _flattened(fields: list[SchemaField] | None, prefix: str = "") -> list[SchemaField]:
    listed = []
    for field in fields or []:
        if name := unquoted(field.name):
            listed.append(SchemaField(prefix + name, field.type, field.description))
            if field.fields:
                listed += _flattened(field.fields, f"{prefix}{name}.")
    return listed


SCHEMA = Facet("schema", _Shape, _schema, on=["dataset"])
SCHEMA_FIELDS = Facet("schema", _Shape, lambda facet, _: _flattened(facet.fields), absent=[])
