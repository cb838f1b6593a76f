"""`columnLineage`: the input columns that each column of an output is made from."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import (
    DatasetName,
    by_identity,
    column_identity,
    dataset_name,
    unquoted,
)
from .reading import Facet, Facets, Identifier, Warn


class ColumnEdge(NamedTuple):
    """An edge into a column of some output."""

    source: DatasetName
    source_column: str
    target_column: str
    indirect: bool


class ColumnLineage(Struct, frozen=True, dict=True):
    """The columns that a facet lists and the edges into them, spelled as the facet has them."""

    columns: tuple[str, ...] = ()
    edges: tuple[ColumnEdge, ...] = ()

    @cached_property
    def between_identities(self) -> frozenset[ColumnEdge]:
        names = {name for edge in self.edges for name in edge[1:3]}
        if all(name == column_identity(name) for name in names):
            return frozenset(self.edges)
        return frozenset(
            ColumnEdge(source, column_identity(source_column), column_identity(target), indirect)
            for source, source_column, target, indirect in self.edges
        )

    @cached_property
    def targets(self) -> dict[str, str]:
        """Their spellings, by identity."""
        return by_identity(self.columns)

    @cached_property
    def sources(self) -> dict[DatasetName, dict[str, str]]:
        columns = defaultdict(set)
        for edge in self.edges:
            columns[edge.source].add(edge.source_column)
        return {source: by_identity(spellings) for source, spellings in columns.items()}


class ColumnTransformation(Struct, frozen=True, rename="camel"):
    """How a whole column was made, as early versions of the facet describe it."""

    transformation_type: Any = None
    transformation_description: Any = None


class _Transformation(Struct):
    type: str | None = None
    masking: Any = None


class _Source(Identifier):
    field: str | None = None
    transformations: list[_Transformation] | None = None

    @property
    def is_indirect(self) -> bool:
        steps = self.transformations
        return all(step.type == "INDIRECT" for step in steps) if steps else False


class _Column(ColumnTransformation, frozen=True):
    input_fields: list[_Source] | None = None
    inputs: list[_Source] | None = None


class LineageShape(Identifier):
    """Also the shape of a dataset's `lineage` facet, and of each entry of a job's."""

    inputs: list[_Source] | None = None
    fields: dict[str, _Column | None] | None = None
    dataset: list[_Source] | None = None


def column_lineage(facet: LineageShape, warn: Warn) -> ColumnLineage | None:
    def source_columns(sources: list[_Source] | None) -> list[tuple[DatasetName, str, bool]]:
        return [
            (dataset, field, source.is_indirect)
            for source in sources or []
            if source.type != "JOB"
            and (field := unquoted(source.field or ""))
            and (dataset := source.to_dataset(warn))
        ]

    shared = source_columns(facet.dataset)
    columns, edges = [], []
    for spelling, column in (facet.fields or {}).items():
        if not (target := unquoted(spelling)):
            warn("skipped: a column with an empty name", ".fields")
            continue
        columns.append(target)
        own = source_columns(column.input_fields or column.inputs) if column else []
        edges += [ColumnEdge(source, field, target, flag) for source, field, flag in own]
        edges += [ColumnEdge(source, field, target, True) for source, field, _ in shared]
    return ColumnLineage(tuple(columns), tuple(edges))


def masking(facet: LineageShape, _: Warn) -> list[tuple[ColumnEdge, bool]]:
    """List the direct edges, with lower-case columns, and whether each masks its values."""
    edges = []
    for target, column in (facet.fields or {}).items():
        for source in (column.input_fields or column.inputs or []) if column else []:
            if (
                column
                and source.namespace
                and source.name
                and source.field
                and not source.is_indirect
            ):
                read, made = (column_identity(unquoted(each)) for each in (source.field, target))
                edge = ColumnEdge(dataset_name(source.namespace, source.name), read, made, False)
                marks = [
                    t.masking is True for t in source.transformations or [] if t.type != "INDIRECT"
                ]
                edges.append(
                    (edge, all(marks) if marks else column.transformation_type == "MASKED")
                )
    return edges


class _Transformations(Struct):
    fields: dict[str, ColumnTransformation | None]


def _transformations(facet: _Transformations, _: Warn) -> dict[str, ColumnTransformation]:
    return {column_identity(unquoted(name)): found for name, found in facet.fields.items() if found}


COLUMN_LINEAGE = Facet("columnLineage", LineageShape, column_lineage, on=["dataset"])
COLUMN_MASKING = Facet("columnLineage", LineageShape, masking, absent=[])
COLUMN_TRANSFORMATIONS = Facet("columnLineage", _Transformations, _transformations, absent={})


def transformation_of(facets: Facets, column: str) -> ColumnTransformation:
    return facets[COLUMN_TRANSFORMATIONS].get(column_identity(column)) or ColumnTransformation()
