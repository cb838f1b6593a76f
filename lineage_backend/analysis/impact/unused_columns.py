"""The columns that nothing reads, of the tables whose readers' queries are in a log."""

from collections.abc import Mapping

from more_itertools import map_reduce

from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.times import format_time
from lineage_backend.naming.names import DatasetName, by_identity, column_identity
from lineage_backend.openlineage.facets import OWNERSHIP
from lineage_backend.store.catalog.listings import LoggedUse
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.graph.table_edges import table_edges
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.health import QueryHistory, UnusedColumns
from ..turns import turns_with_columns
from ..unseen import Unseen
from .column_reads import column_reads
from .readers import Readers, is_own_test


def periods_of(logged: Mapping[DatasetName, LoggedUse]) -> dict[str, tuple[int, int]]:
    """Return for each namespace the times of its first and its last query."""
    grouped = map_reduce(sorted(logged), lambda name: name.namespace, logged.__getitem__)
    return {
        n: (min(u.first for u in uses), max(u.last for u in uses)) for n, uses in grouped.items()
    }


def histories(periods: Mapping[str, tuple[int, int]]) -> list[QueryHistory]:
    return [QueryHistory(n, *map(format_time, times)) for n, times in periods.items()]


def unused_columns(
    past: Past, unseen: Unseen, tables: set[DatasetName], since: int
) -> list[UnusedColumns]:
    """A table is passed over if any reader of it may use more than is known."""
    if not tables:
        return []
    view = past.view
    tables = tables - {each.table for each in unseen.readers(tables)}
    edges = table_edges(view, map(view.ids.dataset, tables), "downstream")
    tables -= {edge.source for edge in edges if edge.loaded or not edge.summary}
    readers = Readers(past, tables)
    statements = [each for table in tables for each in readers.of[table]]
    jobs = read_summaries(view, jobs={each.job for each in statements if each.job}).jobs
    ended = {name for name, job in jobs.items() if job.only_reads and job.latest_time < since}
    found: dict[DatasetName, UnusedColumns] = {}
    for table in datasets_with_keys(view, sorted(map(view.ids.rules.key, tables)), [OWNERSHIP]):
        own = (s for s in readers.of[table.name] if s.job not in ended and not is_own_test(s))
        reads = column_reads(past, [(each, table.name) for each in own])
        if table.dashboard_keys or not (reads and all(each.is_whole for each in reads)):
            continue
        used = frozenset[str]().union(*(each.columns for each in reads))
        names = past.sql.known(table.name).columns.names
        if idle := [name for name in names if column_identity(name) not in used]:
            owners = sorted(table.annotations.owners)
            found[table.name] = UnusedColumns(table.key, *table.name, None, owners, idle)
    turns = turns_with_columns(past, {t: by_identity(each.columns) for t, each in found.items()})
    in_doubt = {each.table for each in turns}
    return [each for name, each in found.items() if name not in in_doubt]
