"""The jobs that still read a table, and whether one that makes no edge of it uses a column."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineage_backend.model.run_sql import PairQuery, not_understood
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.past import Past, Period
from lineage_backend.store.summaries import read_summaries
from .gaps import doubt_in, uses


class LastReader(NamedTuple):
    """A job that reads a table and makes no edge of it, such as a test or an export."""

    job: JobName
    statement: Statement
    table: DatasetName
    queries: list[PairQuery]


class Readers:
    """`of` has the latest statements of the jobs that still read each table."""

    def __init__(self, past: Past, tables: Collection[DatasetName]) -> None:
        self._past, self.of = past, defaultdict[DatasetName, list[Statement]](list)
        jobs = sorted({job for users in past.users(tables).values() for job in users.readers})
        known, latest = read_summaries(past.view, jobs=jobs).jobs, past.of_jobs(jobs, Period(), 1)
        for job in (job for job in jobs if job in known and not known[job].deleted):
            for statement in latest[job]:
                for table in statement.reads:
                    self.of[table].append(statement)

    def without_edges(self, table: DatasetName) -> Iterator[LastReader]:
        for statement in (each for each in self.of[table] if each.settled):
            others = statement.sql.other_queries if statement.sql else ()
            queries = [each for each in others if table in dict(each.tables).values()]
            has_edge = any(table in each.sources for each in statement.lineage.values())
            if statement.job and (queries or not has_edge):
                yield LastReader(statement.job, statement, table, queries)

    def use_of(self, reader: LastReader, columns: Collection[str]) -> bool | str:
        """Tell whether it uses one of the columns, or else why that is not known."""
        sql, job = reader.statement.sql, reader.job.name
        if sql and sql.fault:
            return f"{job}: {not_understood(sql.fault)}"
        if not (sql and reader.queries) or sql.is_from_engine:
            return f"{job}: nothing says which columns it reads"
        bound = self._past.sql.bound(dict.fromkeys(reader.queries), None)
        if uses(bound, reader.table, columns):
            return True
        return f"{job}: {reason}" if (reason := doubt_in(bound, reader.table, columns)) else False
