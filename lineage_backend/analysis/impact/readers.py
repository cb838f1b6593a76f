"""The jobs that still read a table, and whether one that makes no edge of it uses a column."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.core.walk import Path, walk
from lineage_backend.model.run_sql import PairQuery, not_understood
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.graph.table_edges import table_edges
from lineage_backend.store.history.past import Past
from ..observations import is_test
from .gaps import doubt_in, uses


class LastReader(NamedTuple):
    """A job that reads a table and makes no edge of it, such as a test or an export."""

    job: JobName
    statement: Statement
    table: DatasetName
    queries: list[PairQuery]


class Readers:
    """`of` has the statements by which jobs still read each table."""

    def __init__(
        self, past: Past, tables: Collection[DatasetName], *, with_charts: bool = True
    ) -> None:
        self._past, self.of = past, defaultdict[DatasetName, list[Statement]](list)
        for statements in past.current(past.readers(tables, with_charts=with_charts)).values():
            for statement in statements:
                for table in statement.reads:
                    self.of[table].append(statement)

    def without_edges(self, table: DatasetName) -> Iterator[LastReader]:
        """A run that has not got as far as its outputs says nothing new, unless its SQL does."""
        settled = {each.job for each in self.of[table] if each.settled}
        for statement in self.of[table]:
            sql = statement.sql
            others = sql.other_queries if sql else ()
            queries = [each for each in others if table in dict(each.tables).values()]
            has_edge = any(table in each.sources for each in statement.lineage.values())
            is_news = statement.job not in settled or (sql and queries and not sql.is_from_engine)
            if statement.job and (statement.settled or is_news) and (queries or not has_edge):
                yield LastReader(statement.job, statement, table, queries)

    def last_uses(self, tables: Collection[Dataset]) -> dict[DatasetName, int]:
        """A table's own tests are no use of it, and a read of a view reads its sources."""
        uses = {
            t.name: [s.stamp.time for s in self.of[t.name] if not is_own_test(s)] for t in tables
        }
        views = {t.name for t in tables if t.metadata.is_view and not t.lifecycle.deleted}
        latest = {table: max(times) for table, times in uses.items() if times}
        view, sources = self._past.view, defaultdict[DatasetName, list[DatasetName]](list)

        def read_sources(found: list[DatasetName], _: int) -> dict[DatasetName, list[DatasetName]]:
            ids = list(map(view.ids.dataset, views.intersection(found)))
            for edge in table_edges(view, ids, "upstream") if ids else ():
                sources[edge.target].append(edge.source)
            return sources

        walk(map(Path, latest), read_sources)
        for used in sorted(sources.keys() & latest.keys()):
            for table in walk([Path(used)], lambda *_: sources).paths:
                latest[table] = max(latest[used], latest.get(table, latest[used]))
        return latest

    def use_of(self, reader: LastReader, columns: Collection[str]) -> bool | str:
        """Tell whether it uses one of the columns, or else why that is not known."""
        sql, job = reader.statement.sql, reader.job.name
        if sql and sql.fault and not reader.queries:
            return f"{job}: {not_understood(sql.fault)}"
        if not (sql and reader.queries) or sql.is_from_engine:
            return f"{job}: nothing says which columns it reads"
        bound = self._past.sql.bound(dict.fromkeys(reader.queries), None)
        if uses(bound, reader.table, columns):
            return True
        reason = max(each.doubt for each in reader.queries) or doubt_in(
            bound, reader.table, columns
        )
        return f"{job}: {reason}" if reason else False


def is_own_test(statement: Statement) -> bool:
    return len(statement.reads) == 1 and is_test(statement)
