"""Jobs that use a table or a column only in some of their runs, and did not in the last.

Such a job may read another table at weekends, have a run for each table, or now and then rebuild
its table with other SQL.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from lineage_backend.core.times import format_time
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.verdicts import Doubt
from .impact.column_reads import column_reads
from .observations import is_test
from .references import dataset_reference
from .verdict import doubt


class PossibleUse(NamedTuple):
    """A job that may use the table, although the graph does not show it."""

    job: JobName
    table: DatasetName
    doubt: Doubt


def turns_with_tables(past: Past, tables: Collection[DatasetName]) -> Iterator[PossibleUse]:
    found = _readings(past.turns(tables))
    current = past.current({job for job, _, _ in found})
    for (job, table), run in {(job, table): run for job, table, run in found}.items():
        if not any(table in each.reads for each in current.get(job, ())):
            yield _use(past, job, table, run, table.name)


def turns_with_columns(
    past: Past, columns: Mapping[DatasetName, Collection[str]]
) -> Iterator[PossibleUse]:
    """`columns` are identities. The job's last run may use one of them too."""
    found = _readings(past.turns(columns, of_sql=True))
    reads = column_reads(past, [(run, table) for _, table, run in found])
    for (job, table, run), read in zip(found, reads, strict=True):
        if used := sorted(c for c in columns[table] if c.partition(".")[0] in read.columns):
            yield _use(past, job, table, run, f"{used[0]} of {table.name}")


def _readings(
    turns: Mapping[DatasetName, list[Statement]],
) -> list[tuple[JobName, DatasetName, Statement]]:
    """A read that people have hidden is no longer among a run's."""
    return [
        (run.job, table, run)
        for table in sorted(turns)
        for run in turns[table]
        if run.job and table in run.reads and not is_test(run)
    ]


def _use(past: Past, job: JobName, table: DatasetName, last: Statement, what: str) -> PossibleUse:
    time, key = format_time(last.stamp.time), past.view.ids.rules.key(table)
    reason = f"{job.name}: only some of its runs read {what}, the last on {time}"
    return PossibleUse(job, table, doubt("some_runs", reason, dataset_reference(key, table), job))
