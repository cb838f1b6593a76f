"""Jobs that use a table or a column only in some of their runs, and did not in the last.

Such a job may read another table at weekends, have a run for each table, or now and then rebuild
its table with other SQL.
"""

from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import NamedTuple

from more_itertools import map_reduce

from lineage_backend.core.times import format_time
from lineage_backend.model.statements import Statement
from lineage_backend.model.turns import LikeRuns
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history import statements
from lineage_backend.store.history.like_runs import histories_of_readers
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.verdicts import Doubt
from .impact.column_reads import ColumnReads, column_reads
from .observations import is_test
from .references import dataset_reference
from .verdict import doubt


class PossibleUse(NamedTuple):
    """A job that may use the table, although the graph does not show it."""

    job: JobName
    table: DatasetName
    doubt: Doubt


class _Turn(NamedTuple):
    """The latest run of a turn, with what it uses of the table."""

    run: Statement
    table: DatasetName
    what: str


def turns_with_tables(past: Past, tables: Collection[DatasetName]) -> list[PossibleUse]:
    found = [
        (table, reading[-1].latest)
        for history in histories_of_readers(past.view, tables, of_columns=False)
        for table, reading in _by_table(history.groups).items()
        if history.keeps_coming_back_to(reading) or history.may_come_back_to(reading)
    ]
    runs = statements.with_ids(past.view, (run for _, run in found))
    return _unless_shown(past, [_Turn(runs[r], t, t.name) for t, r in found if r in runs])


def turns_with_columns(
    past: Past, columns: Mapping[DatasetName, Collection[str]]
) -> list[PossibleUse]:
    """`columns` are identities. Other SQL that has come only once counts as a rollback."""
    groups = [
        (history, table, reading)
        for history in histories_of_readers(past.view, columns, of_columns=True)
        if history.has_changed_often
        for table, reading in _by_table(e for e in history.groups if e.are_successes).items()
    ]
    runs = statements.with_ids(past.view, (e.latest for *_, reading in groups for e in reading))
    past.sql.read({table for run in runs.values() for table in run.reads})
    found = []
    for history, table, reading in groups:
        reading = [each for each in reading if each.latest in runs]
        reads = column_reads(past, [(runs[each.latest], table) for each in reading])
        each_with = list(zip(reading, reads, strict=True))
        for may_use in (_uses, _may_use):
            using = [
                (each, column)
                for each, read in each_with
                if (column := may_use(runs[each.latest], table, read, columns[table]))
            ]
            if history.keeps_coming_back_to([each for each, _ in using]):
                last, column = using[-1]
                found.append(_Turn(runs[last.latest], table, f"{column} of {table.name}"))
    return _unless_shown(past, found)


def _by_table(groups: Iterable[LikeRuns]) -> dict[DatasetName, list[LikeRuns]]:
    return map_reduce(((t, e) for e in groups for t in e.reads), itemgetter(0), itemgetter(1))


def _uses(
    run: Statement, table: DatasetName, read: ColumnReads, columns: Collection[str]
) -> str | None:
    stated = (e for each in run.lineage.values() for e in each.columns if e.source == table)
    used = read.columns.union(edge.source_column.partition(".")[0] for edge in stated)
    return min((each for each in columns if each.partition(".")[0] in used), default=None)


def _may_use(
    run: Statement, table: DatasetName, read: ColumnReads, columns: Collection[str]
) -> str | None:
    is_unclear = run.sql and not (run.sql.is_from_engine or read.is_whole)
    return "unknown columns" if is_unclear else _uses(run, table, read, columns)


def _unless_shown(past: Past, turns: list[_Turn]) -> list[PossibleUse]:
    """Leave out the runs that no later one has replaced, and the reads that people have hidden."""
    turns = [each for each in turns if each.table in each.run.reads and not is_test(each.run)]
    pairs = read_summaries(past.view, pairs={p for each in turns for p in each.run.lineage}).pairs
    current, found = past.current({each.run.job for each in turns if each.run.job}), {}
    for run, table, what in sorted(turns, key=lambda each: (each.table, each.run.stamp)):
        if not run.job:
            continue
        fed = [pairs[p] for p, each in run.lineage.items() if table in each.sources and p in pairs]
        since = [each.sources.settled or run.stamp for each in fed] or [
            each.stamp for each in current.get(run.job, ())
        ]
        if min(since, default=run.stamp).time > run.stamp.time:
            found[run.job, table] = _use(past, run.job, table, run, what)
    return list(found.values())


def _use(past: Past, job: JobName, table: DatasetName, last: Statement, what: str) -> PossibleUse:
    time, key = format_time(last.stamp.time), past.view.ids.rules.key(table)
    reason = f"{job.name}: only some of its runs read {what}, the last on {time}"
    return PossibleUse(job, table, doubt("some_runs", reason, dataset_reference(key, table), job))
