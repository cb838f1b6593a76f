"""A dataset's schema, versions, runs and SQL, for the page's side panel."""

from typing import Final, Literal

from lineage_backend.catalog.annotations import Annotations
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import dataset_with_key
from lineage_backend.catalog.lookup import DatasetReference, find_root
from lineage_backend.catalog.runs import Run, brief_runs
from lineage_backend.core.times import END_OF_TIME, format_time
from lineage_backend.model.statements import RUNNING
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.facets import ERRORS, SQL, cause_of, error_of
from lineage_backend.store.catalog import edits
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past, Period
from lineage_backend.store.history.past_columns import PastColumns
from lineage_backend_client.replies.common import JobReference
from lineage_backend_client.replies.datasets import (
    ColumnFacts,
    EditMade,
    Overview,
    Query,
    RunFacts,
    VersionFacts,
)
from ..observations import Observation, observations, with_schemas
from ..references import dataset_reference, run_reference

_SHOWN = 30
_EDITED: Final[dict[str, Literal["description", "owners", "tags"]]] = {
    "description": "description",
    "owner": "owners",
    "tag": "tags",
}


def overview_of(view: View, reference: DatasetReference, as_of: int | None) -> Overview:
    table, past = dataset_with_key(view, find_root(view, reference).dataset.key), Past(view)
    name, period = table.name, Period(END_OF_TIME if as_of is None else as_of)
    seen = observations(past, [name], period, _SHOWN)[name]
    of_writers = past.of_jobs(past.users([name])[name].writers, period, _SHOWN).values()
    writes = (s for some in of_writers for s in some if name in s.writes or not s.writes)
    latest = sorted(writes, key=lambda s: s.stamp, reverse=True)[:_SHOWN]
    ended = ([s for s in some if s.state and s.state != RUNNING][-1:] for some in of_writers)
    failed = [
        s
        for last in ended
        for s in last
        if s.state != "COMPLETE" and (name in s.writes or not s.writes)
    ]
    failures = brief_runs(view, sorted(failed, key=lambda s: s.stamp)[-_SHOWN:], ERRORS)
    edited = {edit.field for edit in table.edits if edit.column is None}
    runs = brief_runs(view, latest, only=[SQL, *ERRORS], with_job_facets=True)
    queries = {job: sql for r in runs[::-1] if (job := r.statement.job) and (sql := r.facets[SQL])}
    return Overview(
        dataset=dataset_reference(table.key, name),
        description=table.annotations.description,
        owners=sorted(table.annotations.owners),
        tags=sorted(table.annotations.shown_tags),
        columns=_columns(table, None if as_of is None else _columns_then(past, table, seen, as_of)),
        versions=[
            _version(each, name) for each in reversed(seen) if name in each.statement.versions
        ][:_SHOWN],
        runs=[_run(run) for run in runs if run.statement.state],
        sql=[Query(JobReference(*job), text) for job, text in sorted(queries.items())],
        failures=list(map(_run, reversed(failures))),
        edited=[shown for field, shown in _EDITED.items() if field in edited],
        last_edits={
            _EDITED[edit.field]: EditMade(format_time(time), by)
            for edit, time, by in (edits.made(view.runner, table.edit_keys) if edited else ())
            if edit.field in _EDITED and edit.column is None
        },
    )


def _run(run: Run) -> RunFacts:
    return RunFacts(run_reference(run.statement), error_of(run.facets), cause_of(run.facets))


def _version(seen: Observation, name: DatasetName) -> VersionFacts:
    statement = seen.statement
    paths = [part.name for part in statement.run.parts_written().get(name, ())]
    return VersionFacts(run_reference(statement), statement.versions[name], seen.rows, paths)


def _columns_then(
    past: Past, table: Dataset, seen: list[Observation], time: int
) -> list[tuple[str, str | None]]:
    """Databuilder's columns have no history."""
    if schemas := with_schemas(past, table.name, seen):
        return [(f.name, str(f.type) if f.type else None) for f in schemas[-1].schema.values()]
    if table.node:
        return [(each.name, each.type) for each in table.columns]
    if table.metadata.first_time > time:
        return []
    (then := PastColumns(past, time)).read([table.name])
    return [(name, None) for name in then.known(table.name).columns.names]


def _columns(table: Dataset, then: list[tuple[str, str | None]] | None) -> list[ColumnFacts]:
    """A past schema gives the columns and their types; descriptions and tags are today's."""
    today = {column_identity(column.name): column for column in table.columns}
    listed = [(column.name, column.type) for column in today.values()] if then is None else then
    facts = []
    for name, kind in listed:
        known = (
            today[each].annotations if (each := column_identity(name)) in today else Annotations()
        )
        facts.append(ColumnFacts(name, kind, known.description, sorted(known.badges)))
    return facts
