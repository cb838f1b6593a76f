"""The jobs that would fail because DDL takes away a table or a column that they write."""

from collections.abc import Iterator

from more_itertools import map_reduce

from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.core.times import END_OF_TIME, format_time
from lineage_backend.model.run_sql import PairQuery
from lineage_backend.model.schedules import is_to_go_on
from lineage_backend.model.sql_columns import bound
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, by_identity, column_identity
from lineage_backend.openlineage.facets import OWNERSHIP
from lineage_backend.sql.plan import PLANS
from lineage_backend.store.graph.sql_states import tables_of
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.changes import Affected
from ..dormancy import stopped_jobs
from ..why.examining import reference_times

_WRITES_READ = 200


def broken_writers(past: Past, table: DatasetName, column: str | None) -> Iterator[Affected]:
    found = {
        write.shared_job: (write.job, write, bool(is_certain))
        for write in standing_writes(past, table)
        if write.job and (is_certain := _writes(past, write, table, column)) is not False
    }
    jobs = brief_jobs(past.view, (job for job, _, _ in found.values()), only=[OWNERSHIP])
    for job, write, is_certain in found.values():
        what = f"{column} of {table.name}" if column else table.name
        reason = f"it writes {what}" if is_certain else f"{job.name}: it may write {what}"
        owners, time = list(jobs[job].labels.owners), format_time(write.stamp.time)
        path = [table.name, job.name]
        yield Affected("job", None, *job, None, is_certain, 1, owners, time, path, [], reason)


def standing_writes(past: Past, table: DatasetName) -> list[Statement]:
    """Return, oldest first, the writes that will be made again and need the table as it is."""
    writes = [each for each in _last_writes(past, table) if _needs_it_there(each, table)]
    jobs = read_summaries(past.view, jobs={each.job for each in writes if each.job}).jobs
    standing = (each for each in writes if each.job in jobs and not jobs[each.job].deleted)
    return sorted(standing, key=lambda each: each.stamp)


def queries_into(write: Statement, table: DatasetName) -> frozenset[PairQuery]:
    """A statement that takes nothing from another table is kept without its target."""
    if not ((sql := write.sql) and (output := sql.outputs.get(table))):
        return frozenset()
    return output.queries or frozenset(filter(_changes_rows, sql.other_queries))


def _last_writes(past: Past, table: DatasetName) -> Iterator[Statement]:
    """A job's last run may have been for another table, so this one's last writes count too."""
    latest = reference_times(past.view, END_OF_TIME).latest
    writers = past.users([table])[table].writers
    stopped = stopped_jobs(past, writers, latest)
    # A job that reads nothing and sends no SQL has no current statement.
    found = past.of_jobs(writers, Period(), 1) | past.current(writers)
    writes = [each for own in found.values() for each in own if table in each.writes]
    # Of a job with the date in its name, only the latest name counts.
    names = {each.shared_job: each.job for each in sorted(writes, key=lambda each: each.stamp)}
    yield from (e for e in writes if e.job == names[e.shared_job] and e.job not in stopped)
    versions = past.of_datasets([table], Period(), _WRITES_READ)[table]
    for own in map_reduce((e for e in versions if e.state), lambda e: e.shared_job).values():
        if is_to_go_on([each.stamp.time for each in own], latest):
            yield own[-1]


def _needs_it_there(write: Statement, table: DatasetName) -> bool:
    """One that makes the table anew does not. Nor does a file that runs only once."""
    sql = write.sql
    if not (sql and (output := sql.outputs.get(table))):
        return bool(write.state) and write.versions.get(table) is None
    altered = (each for own in sql.alterations.values() for each in own)
    is_migration = not write.state and (not output.sources or any(e.column for e in altered))
    is_made = any(each.kind in ("create", "redefine") for each in sql.alterations.get(table, ()))
    return not (output.is_defined or is_made or is_migration)


def _writes(past: Past, write: Statement, table: DatasetName, column: str | None) -> bool | None:
    """None if that is not known."""
    if not ((sql := write.sql) and (output := sql.outputs.get(table))):
        return None
    if column is None:
        return True
    queries = queries_into(write, table)
    is_own = output.queries or sum(not each.queries for each in sql.outputs.values()) == 1
    past.sql.read(tables := tables_of(queries, table) | {table})
    known = {name: past.sql.known(name) for name in tables}
    bindings = [bound(query, known, known[table]) for query in queries if query.plan]
    if any(column_identity(column) in by_identity(each.columns.names) for each in bindings):
        return True if is_own else None
    is_unclear = any(each.needs_target for each in bindings) or any(q.doubt for q in queries)
    return None if is_unclear else False


def _changes_rows(query: PairQuery) -> bool:
    writes = PLANS.decode(query.plan).writes if query.plan else ()
    return any(each.kind in ("by_name", "by_position") for each in writes)
