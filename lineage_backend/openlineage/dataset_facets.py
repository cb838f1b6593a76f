"""The facets that say which dataset is meant, what it holds and what became of it."""

from typing import Any, NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, by_identity, is_location
from lineage_backend.openlineage.events import DatasetSchema, LifecycleChange
from lineage_backend.openlineage.facets.reading import Facets, Identifier, Malformed


class SchemaField(Struct):
    name: str
    type: Any = None
    description: Any = None
    fields: "list[SchemaField] | None" = None


class _Schema(Struct):
    fields: list[SchemaField] | None = None


class _Symlinks(Struct):
    identifiers: list[Identifier] | None = None


class _Change(Struct, rename="camel"):
    lifecycle_state_change: str
    previous_identifier: Identifier | None = None


class Identity(NamedTuple):
    dataset: DatasetName
    claims: tuple[DatasetName, ...]
    other_names: frozenset[DatasetName]


def identity(given: DatasetName, facets: Facets) -> Identity:
    """A location that comes with a table is that table, which claims the locations named."""

    def typed_links(facet: _Symlinks) -> list[tuple[DatasetName, str | None]]:
        named = facet.identifiers or []
        return [(link, i.type) for i in named if (link := facets.dataset(i, "symlinks"))]

    links = facets.read("symlinks", _Symlinks, typed_links) or []
    names = dict.fromkeys([given, *(link for link, _ in links)])
    tables = (link for link, kind in links if kind == "TABLE" and not is_location(link))
    dataset = next(tables, given) if is_location(given) else given
    claims = () if is_location(dataset) else tuple(filter(is_location, names))
    return Identity(dataset, claims, frozenset(names.keys() - {dataset}))


def change(facets: Facets) -> LifecycleChange | None:
    def interpret(facet: _Change) -> LifecycleChange:
        state, previous = facet.lifecycle_state_change.strip().upper(), facet.previous_identifier
        if not state:
            raise Malformed("`lifecycleStateChange` is empty")
        if state == "RENAME" and previous and (previous.namespace or previous.name):
            return LifecycleChange(state, facets.dataset(previous, "lifecycleStateChange"))
        return LifecycleChange(state, None)

    return facets.read("lifecycleStateChange", _Change, interpret)


def schema(facets: Facets) -> DatasetSchema | None:
    if facets.is_deleted("schema"):
        return DatasetSchema((), {})
    if (facet := facets.shaped("schema", _Schema)) is None:
        return None
    top_level = tuple(name for field in facet.fields or [] if (name := field.name.strip()))
    return DatasetSchema(top_level, by_identity(name for name, _ in _flattened(facet.fields)))


def schema_fields(facets: Facets) -> list[tuple[str, SchemaField]]:
    """List a schema's fields with their column names; a nested one is `parent.child`."""
    return facets.read("schema", _Schema, lambda facet: _flattened(facet.fields)) or []


def _flattened(fields: list[SchemaField] | None, prefix: str = "") -> list[tuple[str, SchemaField]]:
    listed = []
    for field in fields or []:
        if name := field.name.strip():
            listed.append((prefix + name, field))
            if field.fields:
                listed += _flattened(field.fields, f"{prefix}{name}.")
    return listed
