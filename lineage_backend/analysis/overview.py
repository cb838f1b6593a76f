"""A dataset's schema, versions, runs and SQL, for the page's side panel."""

from msgspec import Struct

from lineage_backend.catalog.annotations import Annotations
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import dataset_with_key
from lineage_backend.catalog.lookup import DatasetReference, find_root
from lineage_backend.catalog.runs import brief_runs
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.facets import ERROR_MESSAGE, SQL
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period
from .observations import Observation, observations, with_schemas
from .references import JobReference, NodeReference, RunReference

_SHOWN = 30


class ColumnFacts(Struct, frozen=True):
    name: str
    type: str | None
    description: str | None
    tags: list[str]


class VersionFacts(Struct, frozen=True):
    by: RunReference
    change: str | None
    rows: float | None
    # The partitions, files or shards that were written.
    paths: list[str]


class RunFacts(Struct, frozen=True):
    by: RunReference
    error: str | None


class Query(Struct, frozen=True):
    job: JobReference
    text: str


class Overview(Struct, frozen=True):
    """Versions and runs come newest first."""

    dataset: NodeReference
    description: str | None
    owners: list[str]
    tags: list[str]
    columns: list[ColumnFacts]
    versions: list[VersionFacts]
    runs: list[RunFacts]
    sql: list[Query]


def overview_of(view: View, reference: DatasetReference, as_of: int | None) -> Overview:
    table, past = dataset_with_key(view, find_root(view, reference).dataset.key), Past(view)
    name, period = table.name, Period(END_OF_TIME if as_of is None else as_of)
    seen = observations(past, [name], period, _SHOWN)[name]
    of_writers = past.of_jobs(past.users([name])[name].writers, period, _SHOWN).values()
    writes = (s for some in of_writers for s in some if name in s.writes or not s.writes)
    latest = sorted(writes, key=lambda s: s.stamp, reverse=True)[:_SHOWN]
    runs = brief_runs(view, latest, only=[SQL, ERROR_MESSAGE], with_job_facets=True)
    queries = {job: sql for r in runs[::-1] if (job := r.statement.job) and (sql := r.facets[SQL])}
    return Overview(
        dataset=NodeReference.to(table.key, name),
        description=table.annotations.description,
        owners=sorted(table.annotations.owners),
        tags=sorted(table.annotations.shown_tags),
        columns=_columns(table, [] if as_of is None else with_schemas(past, name, seen)),
        versions=[
            _version(each, name) for each in reversed(seen) if name in each.statement.versions
        ][:_SHOWN],
        runs=[
            RunFacts(RunReference.of(run.statement), run.facets[ERROR_MESSAGE])
            for run in runs
            if run.statement.state
        ],
        sql=[Query(JobReference(*job), text) for job, text in sorted(queries.items())],
    )


def _version(seen: Observation, name: DatasetName) -> VersionFacts:
    statement = seen.statement
    paths = [part.name for part in statement.run.parts_written().get(name, ())]
    return VersionFacts(RunReference.of(statement), statement.versions[name], seen.rows, paths)


def _columns(table: Dataset, past_schemas: list[Observation]) -> list[ColumnFacts]:
    """A past schema gives the columns and their types; descriptions and tags are today's."""
    today = {column_identity(column.name): column for column in table.columns}
    listed = [(column.name, column.type) for column in today.values()]
    if past_schemas:
        listed = [
            (f.name, str(f.type) if f.type else None) for f in past_schemas[-1].schema.values()
        ]
    facts = []
    for name, kind in listed:
        known = (
            today[each].annotations if (each := column_identity(name)) in today else Annotations()
        )
        facts.append(ColumnFacts(name, kind, known.description, sorted(known.badges)))
    return facts
