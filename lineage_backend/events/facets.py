"""Reads the facets that lineage depends on. A malformed one is skipped with a warning."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from lineage_backend.events.model import (
    ColumnEdge,
    ColumnLineage,
    DeclaredLineage,
    JobMention,
    JobType,
    Mention,
)
from lineage_backend.events.names import DatasetName, JobName, dataset_name


class _Transformation(Struct):
    type: str | None = None


class _Source(Struct):
    namespace: str | None = None
    name: str | None = None
    type: str | None = None
    field: str | None = None
    transformations: list[_Transformation] | None = None


class _FieldSources(Struct, rename="camel"):
    input_fields: list[_Source] | None = None
    inputs: list[_Source] | None = None


class _Lineage(Struct):
    """A `columnLineage` facet, a dataset's `lineage` facet, or an entry of a job's."""

    namespace: str | None = None
    name: str | None = None
    type: str | None = None
    inputs: list[_Source] | None = None
    fields: dict[str, _FieldSources | None] | None = None
    dataset: list[_Source] | None = None


class _JobLineage(Struct):
    entries: list[_Lineage] | None = None


class _SchemaField(Struct):
    name: str
    fields: "list[_SchemaField] | None" = None


class _Schema(Struct):
    fields: list[_SchemaField] | None = None


class _EmissionPattern(Struct, rename="camel"):
    event_content_mode: str | None = None


class _JobType(Struct, rename="camel"):
    processing_type: str | None = None
    emission_pattern: _EmissionPattern | None = None


_Shape = TypeVar("_Shape", bound=Struct)
_Meaning = TypeVar("_Meaning")


class _Malformed(Exception):
    """A facet has the right shape, and lacks something that its meaning needs."""


class Facets:
    """One object of facets, such as `outputs[0].facets`."""

    def __init__(self, facets: object, path: str, warnings: list[str]) -> None:
        self._path, self._warnings = path, warnings
        self._facets: dict[str, Any] = {}
        if isinstance(facets, dict):
            for name, facet in facets.items():
                if isinstance(facet, dict):
                    self._facets[name] = facet
                elif facet is not None:
                    self._skip(name, "a facet must be an object")
        elif facets is not None:
            warnings.append(f"{path}: skipped: facets must be an object")

    def of_dataset(self, dataset: DatasetName) -> Mention:
        return Mention(
            dataset=dataset,
            schema=self._read("schema", _Schema, lambda s: tuple(_column_names(s.fields))) or (),
            column_lineage=self._read("columnLineage", _Lineage, self._column_lineage),
            lineage=self._read("lineage", _Lineage, self._declared),
            lineage_deleted=self._deleted("lineage"),
        )

    def of_job(self, job: JobName) -> JobMention:
        job_type = self._read("jobType", _JobType, _job_type)
        return JobMention(
            name=job,
            job_type=JobType() if self._deleted("jobType") else job_type,
            lineage=self._read("lineage", _JobLineage, self._declared_by_job) or {},
            lineage_deleted=self._deleted("lineage"),
        )

    def _column_lineage(self, facet: _Lineage) -> ColumnLineage:
        return self._fields(facet, "columnLineage")

    def _declared_by_job(self, facet: _JobLineage) -> dict[DatasetName, DeclaredLineage]:
        return {
            output: self._declared(entry)
            for entry in facet.entries or []
            if _is_dataset(entry) and (output := self._dataset(entry, "lineage"))
        }

    def _declared(self, entry: _Lineage) -> DeclaredLineage:
        named = (self._dataset(s, "lineage") for s in entry.inputs or [] if _is_dataset(s))
        fields = self._fields(entry, "lineage") if entry.fields else None
        return DeclaredLineage(frozenset(filter(None, named)), fields)

    def _fields(self, facet: _Lineage, name: str) -> ColumnLineage:
        shared = self._source_columns(facet.dataset, name)
        columns, edges = [], []
        for spelling, entry in (facet.fields or {}).items():
            if not (target := spelling.strip()):
                self._skip(f"{name}.fields", "a column with an empty name")
                continue
            columns.append(target)
            own = self._source_columns(entry.input_fields or entry.inputs, name) if entry else []
            edges += [ColumnEdge(source, field, target, flag) for source, field, flag in own]
            edges += [ColumnEdge(source, field, target, True) for source, field, _ in shared]
        return ColumnLineage(tuple(columns), tuple(edges))

    def _source_columns(
        self, sources: list[_Source] | None, facet: str
    ) -> list[tuple[DatasetName, str, bool]]:
        return [
            (dataset, field, _is_indirect(source))
            for source in sources or []
            if (field := (source.field or "").strip()) and (dataset := self._dataset(source, facet))
        ]

    def _dataset(self, reference: _Source | _Lineage, facet: str) -> DatasetName | None:
        if reference.namespace is None or reference.name is None:
            raise _Malformed("a dataset in it lacks `namespace` or `name`")
        if reference.namespace.strip() and reference.name.strip():
            return dataset_name(reference.namespace, reference.name)
        self._warnings.append(
            f"{self._path}.{facet}: a dataset with an empty name or namespace is skipped"
        )
        return None

    def _read(
        self, name: str, shape: type[_Shape], interpret: Callable[[_Shape], _Meaning]
    ) -> _Meaning | None:
        if not self._facets.get(name) or self._deleted(name):
            return None
        try:
            return interpret(msgspec.convert(self._facets[name], shape))
        except (msgspec.ValidationError, _Malformed) as error:
            self._skip(name, str(error))
            return None

    def _deleted(self, name: str) -> bool:
        return name in self._facets and self._facets[name].get("_deleted") is True

    def _skip(self, name: str, cause: str) -> None:
        self._warnings.append(f"{self._path}.{name}: skipped: {cause}")


def _job_type(facet: _JobType) -> JobType:
    pattern = facet.emission_pattern or _EmissionPattern()
    return JobType(
        streaming=facet.processing_type in ("STREAMING", "SERVICE"),
        snapshots=pattern.event_content_mode == "COMPLETE_SNAPSHOT",
    )


def _is_dataset(entry: _Source | _Lineage) -> bool:
    if entry.type is None:
        # Passing over it would read as "no sources", and remove edges.
        raise _Malformed("an entry or an input lacks `type`")
    return entry.type == "DATASET"


def _is_indirect(source: _Source) -> bool:
    steps = source.transformations
    return all(step.type == "INDIRECT" for step in steps) if steps else False


def _column_names(fields: list[_SchemaField] | None, prefix: str = "") -> list[str]:
    """List a schema's columns; a nested field is `parent.child`."""
    names = []
    for field in fields or []:
        if name := field.name.strip():
            names.append(prefix + name)
            if field.fields:
                names += _column_names(field.fields, f"{prefix}{name}.")
    return names
