"""How the SQL that writes some tables has changed within a period, and which run brought that."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineage_backend.catalog.runs import brief_runs
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import JOB_TYPE, SQL, SQL_DEFAULTS, query_of, steady_text
from lineage_backend.sql.meaning import Difference
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history.past import Past, Period
from .logic import Rewrite, logic_changes

_LOOKED_AT, _SEARCHED = 3, 200


class ChangedLogic(NamedTuple):
    table: DatasetName
    by: Statement
    differences: list[Difference]


def changed_logic(
    past: Past, tables: Collection[DatasetName], period: Period
) -> list[ChangedLogic]:
    found = list(_rewrites(past, tables, period))
    changes = logic_changes(past, [each for _, each in found]) if found else []
    return [
        ChangedLogic(rewrite.target, by, change.differences)
        for (by, rewrite), change in zip(found, changes, strict=True)
        if change.differences
    ]


def _rewrites(
    past: Past, tables: Collection[DatasetName], period: Period
) -> Iterator[tuple[Statement, Rewrite]]:
    """Only the net change counts. A run that failed has changed no number."""
    writers = {job for each in past.users(tables).values() for job in each.writers}
    jobs = [
        job
        for job, own in read_summaries(past.view, jobs=writers).jobs.items()
        if own.sql_marks[1:]
    ]
    earlier = past.of_jobs(jobs, Period(period.since), _LOOKED_AT)
    for job, latest in past.of_jobs(jobs, period, _LOOKED_AT).items():
        before, after = _with_sql(earlier[job])[-1:], _with_sql(latest)[-1:]
        if not after or (before and _sql(past, before[0]) == _sql(past, after[0])):
            continue
        runs = [*before, *_with_sql(past.of_jobs([job], period, _SEARCHED)[job])]
        (old, _), (new, dialect) = _sql(past, runs[0]), _sql(past, runs[-1])
        if old and new and old != new:
            by = runs[bisect_left(runs, True, key=lambda each: _sql(past, each)[0] == new)]
            for table in sorted(by.writes.intersection(tables)):
                yield by, Rewrite(table, runs[0].reads | by.reads, dialect, old, new)


def _with_sql(listed: list[Statement]) -> list[Statement]:
    return [each for each in listed if each.sql and each.state in (None, "COMPLETE")]


def _sql(past: Past, statement: Statement) -> tuple[str, str]:
    """Return its text and its dialect."""
    [run] = brief_runs(past.view, [statement], [SQL, SQL_DEFAULTS, JOB_TYPE], with_job_facets=True)
    query = query_of(run.facets, None, sorted(each.namespace for each in statement.writes))
    return (steady_text(query.text, statement.stamp.time), query.dialect) if query else ("", "")
