"""Fetches facets from the stored events, and reads what they say."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

from lineage_backend.model.facet_locations import FacetLocation, FacetLocations
from lineage_backend.naming.names import column_identity
from lineage_backend.openlineage import descriptive_facets as shapes
from lineage_backend.openlineage.dataset_facets import schema_fields
from lineage_backend.openlineage.events import ColumnEdge
from lineage_backend.openlineage.facets.reading import Facets
from lineage_backend.openlineage.lineage_facets import masked_edges
from lineage_backend.openlineage.mentions import facets_at
from lineage_backend.openlineage.parse import shown_value
from lineage_backend.store import event_log
from lineage_backend.store.generations import View


class Field(NamedTuple):
    """A column of a schema; a nested one is `parent.child`."""

    name: str
    type: object
    description: object
    tags: list[str]


class Description:
    """Empty until its `FacetLoader` has loaded. `facets` are as they came."""

    def __init__(self) -> None:
        self.facets: dict[str, Any] = {}

    @property
    def text(self) -> str | None:
        facet = self._read.shaped("documentation", shapes.Documentation)
        return facet.description if facet else None

    @property
    def owners(self) -> list[shapes.Owner]:
        return self._read.read("ownership", shapes.Ownership, lambda facet: facet.owners) or []

    @property
    def owner_names(self) -> list[str]:
        """OpenLineage suggests `user:ada@example.com` where Amundsen has the address alone."""
        names = {owner.name.strip().removeprefix("user:").strip() for owner in self.owners}
        return sorted(names - {""})

    @property
    def masked_edges(self) -> set[ColumnEdge]:
        return masked_edges(self._read)

    @property
    def tags(self) -> list[str]:
        return self._tags_by_column.get("", [])

    @property
    def source(self) -> str:
        return shapes.data_source(self._read)[0]

    @property
    def sql(self) -> str | None:
        return self._read.read("sql", shapes.Sql, lambda facet: facet.query)

    @property
    def location(self) -> str | None:
        return self._read.read("sourceCodeLocation", shapes.SourceCodeLocation, lambda f: f.url)

    @property
    def processing_type(self) -> object:
        return self.facets.get("jobType", {}).get("processingType")

    @property
    def error(self) -> str | None:
        return self._read.read("errorMessage", shapes.ErrorMessage, lambda facet: facet.message)

    @cached_property
    def nominal(self) -> shapes.NominalTime:
        return self._read.shaped("nominalTime", shapes.NominalTime) or shapes.NominalTime()

    @cached_property
    def parent(self) -> shapes.Parent | None:
        return shapes.parent(self._read)

    @property
    def dependencies(self) -> shapes.JobDependencies | None:
        return self._read.shaped("jobDependencies", shapes.JobDependencies)

    @cached_property
    def statistics(self) -> shapes.Statistics:
        """Take each count from the first facet that has it."""
        found = list(filter(None, (self._read.shaped(n, shapes.Statistics) for n in shapes.COUNTS)))

        def first(*fields: str) -> Any:
            counts = (getattr(facet, field) for facet in found for field in fields)
            return next((count for count in counts if count is not None), None)

        return shapes.Statistics(
            first("row_count"), first("size", "bytes"), None, first("file_count")
        )

    @cached_property
    def column_metrics(self) -> dict[str, dict[str, Any]]:
        facet = self._read.shaped("dataQualityMetrics", shapes.ColumnMetrics)
        listed = (facet and facet.column_metrics) or {}
        return {column_identity(name): metrics for name, metrics in listed.items() if metrics}

    @property
    def is_view(self) -> bool:
        kind = self._read.read("datasetType", shapes.DatasetType, lambda f: f.dataset_type)
        return (kind or "").upper().endswith("VIEW")

    @property
    def assertions(self) -> list[shapes.Assertion]:
        return self._read.read(shapes.ASSERTIONS, shapes.Assertions, lambda f: f.assertions) or []

    def fields(self, schema: "Description") -> list[Field]:
        tags = self._tags_by_column
        return [
            Field(name, field.type, field.description, tags.get(column_identity(name), []))
            for name, field in schema_fields(schema._read)
        ]

    @cached_property
    def transformations(self) -> dict[str, shapes.Transformation]:
        """What `columnLineage` says of each column as a whole."""
        listed = self._read.read("columnLineage", shapes.Transformations, lambda f: f.fields) or {}
        return {column_identity(name): said for name, said in listed.items() if said}

    @cached_property
    def _tags_by_column(self) -> dict[str, list[str]]:
        names = defaultdict(set)
        for tag in shapes.tags(self._read):
            names[column_identity(tag.field or "")].add(tag.name)
        return {column: sorted(tags) for column, tags in names.items()}

    @cached_property
    def _read(self) -> Facets:
        return Facets(self.facets, "", [])


class FacetLoader:
    """Gathers what a reply needs, so that each event is fetched once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._wanted: dict[str, list[tuple[Description, str, FacetLocation]]] = defaultdict(list)

    def describe(self, places: FacetLocations, only: Collection[str] | None = None) -> Description:
        description = Description()
        for name, place in places.items():
            if only is None or name in only:
                self._wanted[place.event_id].append((description, name, place))
        return description

    def load(self) -> None:
        for event_id, text in event_log.texts_of(self._view.runner, self._wanted):
            event = shown_value(text)
            for description, name, place in self._wanted[event_id]:
                facet = facets_at(event, place.section, place.position)[name]
                if facet.get("_deleted") is not True:
                    description.facets[name] = facet
