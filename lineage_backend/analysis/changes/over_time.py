"""How the SQL that writes some tables has changed within a period, and which run brought that."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from lineage_backend.catalog.runs import brief_runs
from lineage_backend.model.order import Stamp
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.facets import JOB_TYPE, SQL, SQL_DEFAULTS, query_of, steady_text
from lineage_backend.sql.meaning import Difference
from lineage_backend.store.catalog import listings
from lineage_backend.store.history.past import Past, Period
from .logic import Rewrite, logic_changes

_LOOKED_AT, _PAGE = 5, 200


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
    replaced = listings.writers_with_new_sql(past.view, tables)
    history, until_then = _SqlHistory(past), Period(period.since)
    earlier = past.of_jobs(replaced, until_then, 1)
    jobs = [job for job in replaced if not _has_sql_from_after(earlier[job], replaced[job])]
    recent = past.of_jobs(jobs, period, _LOOKED_AT)
    history.read(each for job in recent for each in _with_sql(earlier[job] + recent[job]))
    for job, latest in recent.items():
        after = _with_sql(latest)[-1:] or history.latest(job, period)
        before = _with_sql(earlier[job])[-1:] or (earlier[job] and history.latest(job, until_then))
        if not after or (before and history.sql(before[0]) == history.sql(after[0])):
            continue
        new, dialect = history.sql(after[0])
        has_more = len(latest) >= _LOOKED_AT
        within = history.back_to_other_sql(job, period, new) if has_more else _with_sql(latest)
        runs = [*before, *within]
        old, _ = history.sql(runs[0])
        if old and new and old != new:
            by = runs[bisect_left(runs, True, key=lambda each: history.sql(each)[0] == new)]
            for table in sorted(by.writes.intersection(tables)):
                yield by, Rewrite(table, runs[0].reads | by.reads, dialect, old, new)


class _SqlHistory:
    """The successes of jobs that came with SQL. Lists come oldest first."""

    def __init__(self, past: Past) -> None:
        self._past, self._texts = past, dict[Stamp, tuple[str, str]]()

    def latest(self, job: JobName, period: Period) -> list[Statement]:
        return _with_sql(self._past.of_jobs([job], period, _PAGE)[job])[-1:]

    def back_to_other_sql(self, job: JobName, period: Period, text: str) -> list[Statement]:
        found: list[Statement] = []
        while page := self._past.of_jobs([job], period, _PAGE)[job]:
            found = _with_sql(page) + found
            if found and self.sql(found[0])[0] != text:
                break
            period = period._replace(until=page[0].stamp.time - 1)
        return found

    def sql(self, statement: Statement) -> tuple[str, str]:
        """Return its text and its dialect."""
        self.read([statement])
        return self._texts[statement.stamp]

    def read(self, listed: Iterable[Statement]) -> None:
        unread = [each for each in listed if each.stamp not in self._texts]
        only = SQL, SQL_DEFAULTS, JOB_TYPE
        for run in brief_runs(self._past.view, unread, only, with_job_facets=True):
            stamp, writes = run.statement.stamp, run.statement.writes
            query = query_of(run.facets, None, sorted(each.namespace for each in writes))
            text, dialect = (query.text, query.dialect) if query else ("", "")
            self._texts[stamp] = steady_text(text, stamp.time), dialect


def _has_sql_from_after(listed: list[Statement], time: int) -> bool:
    queries = (each.run.summary.query for each in _with_sql(listed))
    return any(query and query.stamp.time > time for query in queries)


def _with_sql(listed: list[Statement]) -> list[Statement]:
    return [each for each in listed if each.sql and each.state in (None, "COMPLETE")]
