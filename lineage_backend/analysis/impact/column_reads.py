"""Which columns of a table the jobs and the logged queries that read it use."""

from collections.abc import Collection
from typing import NamedTuple

from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.store.history.past import Past


class ColumnReads(NamedTuple):
    """`columns` are identities. Unless it `is_whole`, others may be used too."""

    columns: frozenset[str]
    is_whole: bool


def column_reads(
    past: Past, readings: Collection[tuple[Statement, DatasetName]]
) -> list[ColumnReads]:
    """Each statement comes with one table that it reads."""
    past.sql.read({table for statement, _ in readings for table in statement.reads})
    return [_reads(past, *each) for each in past.view.guard.watching(readings)]


def _reads(past: Past, statement: Statement, table: DatasetName) -> ColumnReads:
    if not (sql := statement.sql):
        return ColumnReads(frozenset(), False)
    queries = sql.other_queries.union(*(each.queries for each in sql.outputs.values()))
    bound = past.sql.bound(dict.fromkeys(queries), None)
    names = [edge.source_column for edge in bound.edges if edge.source == table]
    names += bound.filters.get(table, ())
    is_unclear = sql.fault or sql.is_from_engine or any(each.doubt for each in queries)
    is_unclear = is_unclear or bound.doubts.get(table, "not read") or table in bound.possible
    is_whole = not is_unclear and bound.whole.get(table, True)
    return ColumnReads(frozenset(column_identity(n).partition(".")[0] for n in names), is_whole)
