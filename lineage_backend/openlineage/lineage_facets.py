"""The facets that say what feeds what: `columnLineage`, `lineage` and `jobType`."""

from functools import partial
from typing import Any

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, column_identity, dataset_name
from lineage_backend.openlineage.events import ColumnEdge, ColumnLineage, DeclaredLineage, JobType
from lineage_backend.openlineage.facets.reading import Facets, Identifier, Malformed


class _Transformation(Struct):
    type: str | None = None
    masking: Any = None


class _Source(Identifier):
    field: str | None = None
    transformations: list[_Transformation] | None = None


class _FieldSources(Struct, rename="camel"):
    input_fields: list[_Source] | None = None
    inputs: list[_Source] | None = None
    transformation_type: Any = None


class _Lineage(Identifier):
    """A `columnLineage` facet, a dataset's `lineage` facet, or an entry of a job's."""

    inputs: list[_Source] | None = None
    fields: dict[str, _FieldSources | None] | None = None
    dataset: list[_Source] | None = None


class _JobLineage(Struct):
    entries: list[_Lineage] | None = None


class _EmissionPattern(Struct, rename="camel"):
    event_content_mode: str | None = None


class _JobType(Struct, rename="camel"):
    processing_type: str | None = None
    emission_pattern: _EmissionPattern | None = None


def column_lineage(facets: Facets) -> ColumnLineage | None:
    return facets.read("columnLineage", _Lineage, partial(_fields, facets, "columnLineage"))


def masked_edges(facets: Facets) -> set[ColumnEdge]:
    """Return the direct edges, between identities, on which every way is marked as masking."""
    is_masked: dict[ColumnEdge, bool] = {}
    for name in ("columnLineage", "lineage"):
        for target, entry in (facets.read(name, _Lineage, lambda f: f.fields) or {}).items():
            for source in (entry.input_fields or entry.inputs or []) if entry else []:
                if source.namespace and source.name and source.field and not _is_indirect(source):
                    columns = column_identity(source.field), column_identity(target)
                    edge = ColumnEdge(dataset_name(source.namespace, source.name), *columns, False)
                    is_masked[edge] = is_masked.get(edge, True) and _masks(source, entry)
    return {edge for edge, masked in is_masked.items() if masked}


def declared_by_dataset(facets: Facets) -> DeclaredLineage | None:
    return facets.read("lineage", _Lineage, partial(_declared, facets))


def declared_by_job(facets: Facets) -> tuple[tuple[DatasetName, DeclaredLineage], ...]:
    def entries(facet: _JobLineage) -> tuple[tuple[DatasetName, DeclaredLineage], ...]:
        return tuple(
            (output, _declared(facets, entry))
            for entry in facet.entries or []
            if _is_dataset(entry) and (output := facets.dataset(entry, "lineage"))
        )

    return facets.read("lineage", _JobLineage, entries) or ()


def job_type(facets: Facets) -> JobType | None:
    if facets.is_deleted("jobType"):
        return JobType()
    if (facet := facets.shaped("jobType", _JobType)) is None:
        return None
    pattern = facet.emission_pattern or _EmissionPattern()
    return JobType(
        streaming=facet.processing_type in ("STREAMING", "SERVICE"),
        snapshots=pattern.event_content_mode == "COMPLETE_SNAPSHOT",
    )


def _declared(facets: Facets, entry: _Lineage) -> DeclaredLineage:
    named = (facets.dataset(s, "lineage") for s in entry.inputs or [] if _is_dataset(s))
    fields = _fields(facets, "lineage", entry) if entry.fields else None
    return DeclaredLineage(frozenset(filter(None, named)), fields)


def _fields(facets: Facets, name: str, facet: _Lineage) -> ColumnLineage:
    def source_columns(sources: list[_Source] | None) -> list[tuple[DatasetName, str, bool]]:
        return [
            (dataset, field, _is_indirect(source))
            for source in sources or []
            if (field := (source.field or "").strip()) and (dataset := facets.dataset(source, name))
        ]

    shared = source_columns(facet.dataset)
    columns, edges = [], []
    for spelling, entry in (facet.fields or {}).items():
        if not (target := spelling.strip()):
            facets.skip(f"{name}.fields", "a column with an empty name")
            continue
        columns.append(target)
        own = source_columns(entry.input_fields or entry.inputs) if entry else []
        edges += [ColumnEdge(source, field, target, flag) for source, field, flag in own]
        edges += [ColumnEdge(source, field, target, True) for source, field, _ in shared]
    return ColumnLineage(tuple(columns), tuple(edges))


def _is_dataset(entry: Identifier) -> bool:
    if entry.type is None:
        # Passing over it would read as "no sources", and remove edges.
        raise Malformed("an entry or an input lacks `type`")
    return entry.type == "DATASET"


def _is_indirect(source: _Source) -> bool:
    steps = source.transformations
    return all(step.type == "INDIRECT" for step in steps) if steps else False


def _masks(source: _Source, column: _FieldSources | None) -> bool:
    """Early versions of the facet marked the whole column."""
    if direct := [step for step in source.transformations or [] if step.type != "INDIRECT"]:
        return all(step.masking is True for step in direct)
    return bool(column and column.transformation_type == "MASKED")
