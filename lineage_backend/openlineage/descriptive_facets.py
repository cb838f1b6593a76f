"""The shapes of the facets that describe a run, a job or a dataset, and make no edge."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from lineage_backend.core.times import parse_time
from lineage_backend.openlineage.facets.reading import Facets


class Documentation(Struct):
    description: str | None = None


class Owner(Struct):
    name: str
    type: str | None = None


class Ownership(Struct):
    owners: list[Owner] | None = None


class Tag(Struct):
    key: str
    value: str | bool | int | float | None = None
    field: str | None = None

    @property
    def name(self) -> str:
        """A value that only says that the tag is set is left out."""
        key, value = self.key.strip(), "" if self.value is None else str(self.value).strip()
        return key if value.lower() in ("", "true", key.lower()) else f"{key}={value}"


class Tags(Struct):
    tags: list[Tag] | None = None


class DataSource(Struct):
    name: str | None = None
    uri: str | None = None


class Sql(Struct):
    query: str | None = None


class SourceCodeLocation(Struct):
    url: str | None = None


class NominalTime(Struct, rename="camel"):
    nominal_start_time: str | None = None
    nominal_end_time: str | None = None

    @property
    def start(self) -> int | None:
        return _time(self.nominal_start_time)

    @property
    def end(self) -> int | None:
        return _time(self.nominal_end_time)


class ErrorMessage(Struct):
    message: str | None = None


class _Run(Struct, rename="camel"):
    run_id: str


class _Job(Struct):
    namespace: str
    name: str


class RunLink(Struct):
    """Another run, or only its job."""

    run: _Run | None = None
    job: _Job | None = None

    @property
    def run_id(self) -> str | None:
        return self.run.run_id.lower() if self.run and self.run.run_id.strip() else None


class Parent(RunLink):
    root: RunLink | None = None


class Dependency(RunLink):
    dependency_type: str | None = None
    sequence_trigger_rule: str | None = None
    status_trigger_rule: str | None = None


class JobDependencies(Struct):
    upstream: list[Dependency] | None = None
    downstream: list[Dependency] | None = None
    trigger_rule: str | None = None


class Statistics(Struct, rename="camel"):
    row_count: int | float | None = None
    size: int | float | None = None
    bytes: int | float | None = None
    file_count: int | float | None = None


class ColumnMetrics(Struct, rename="camel"):
    """A `dataQualityMetrics` facet."""

    column_metrics: dict[str, dict[str, Any] | None] | None = None


class DatasetType(Struct, rename="camel"):
    dataset_type: str | None = None


class Assertion(Struct):
    assertion: str | None = None
    success: bool | None = None
    column: str | None = None
    severity: Any = None


class Assertions(Struct):
    assertions: list[Assertion] | None = None


class Transformation(Struct, rename="camel"):
    transformation_type: Any = None
    transformation_description: Any = None


class Transformations(Struct):
    """A `columnLineage` facet."""

    fields: dict[str, Transformation | None] | None = None


ASSERTIONS = "dataQualityAssertions"
COUNTS = ("outputStatistics", "inputStatistics", "dataQualityMetrics")
_SHAPES: dict[str, type[Struct]] = {
    **dict.fromkeys(COUNTS, Statistics),
    ASSERTIONS: Assertions,
    "documentation": Documentation,
    "errorMessage": ErrorMessage,
    "jobDependencies": JobDependencies,
    "nominalTime": NominalTime,
    "ownership": Ownership,
    "sourceCodeLocation": SourceCodeLocation,
    "sql": Sql,
}


def warn_of_malformed(facets: Facets) -> None:
    """Check the facets that are read only when someone asks: by then nobody can be warned."""
    for name in facets.names:
        if name in _SHAPES:
            facets.shaped(name, _SHAPES[name])


def tags(facets: Facets) -> list[Tag]:
    listed = facets.read("tags", Tags, lambda facet: facet.tags) or []
    return [tag for tag in listed if tag.key.strip()]


def data_source(facets: Facets) -> tuple[str, str]:
    """Return the name and the URI. As in Marquez, a dataset that names none is in `default`."""
    source = facets.shaped("dataSource", DataSource) or DataSource()
    uri = (source.uri or "").strip()
    return (source.name or "").strip() or uri or "default", uri


def parent(facets: Facets) -> Parent | None:
    # Early Airflow integrations called it `parentRun`.
    return facets.shaped("parent", Parent) or facets.shaped("parentRun", Parent)


def _time(text: str | None) -> int | None:
    with suppress(ValueError):
        return parse_time(text or "")
    return None
