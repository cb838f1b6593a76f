"""Table edges, each with all that its pair says of columns."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.model.edges import PairSummary
from lineage_backend.model.sql_columns import SqlColumns
from lineage_backend.naming.names import DatasetName, JobName, column_identity
from lineage_backend_client.dashboards import OF_DASHBOARDS
from ..connection import packing
from ..connection.generations import View
from .hidden_edges import hidden_edges
from .subgraph import Side


class LoadedEdge(NamedTuple):
    """One of databuilder's column edges. Its columns are identities."""

    source_key: str
    target_column: str
    source_column: str


class TableEdge(NamedTuple):
    """An edge of databuilder's has no `summary`. `loaded` are its column edges into the target."""

    source_key: str
    source: DatasetName
    target_key: str
    target: DatasetName
    pair: str
    summary: PairSummary | None
    sql: SqlColumns
    loaded: set[LoadedEdge]
    later_fault: str | None

    @property
    def job(self) -> JobName | None:
        return self.summary.job if self.summary else None


def table_edges(
    view: View,
    dataset_ids: Iterable[str],
    side: Side,
    *,
    with_charts: bool = True,
    only_in_doubt: bool = False,
) -> list[TableEdge]:
    """With `only_in_doubt`, an edge is left out if its SQL tells how it uses every column."""
    wanted = {
        "ids": list(dataset_ids),
        "side": side,
        "in_doubt": view.ids.prefix if only_in_doubt else None,
        "not_into": None if with_charts else OF_DASHBOARDS,
    }
    [[edges, pairs, loaded]] = view.run("lineage/list_table_edges", wanted=wanted)
    summaries = {pair: packing.PAIR.unpack(packed) for pair, packed, *_ in pairs if packed}
    sql = {pair: packing.SQL_PAIR.unpack(packed).columns for pair, _, packed, _ in pairs if packed}
    faults = {pair: fault for pair, *_, fault in pairs}
    into, hidden = defaultdict(set), hidden_edges(view)

    def is_shown(source_key: str, target_key: str) -> bool:
        return not (hidden and hidden.hides(view.ids.key(source_key), view.ids.key(target_key)))

    # What a commit is adding or removing right now can read as nulls.
    for source, target, *columns in (row for row in loaded if None not in row[:2]):
        if is_shown(source, target):
            into[target].add(LoadedEdge(source, *(column_identity(c or "") for c in columns)))
    return [
        TableEdge(
            row[0],
            DatasetName(*row[1:3]),
            row[3],
            DatasetName(*row[4:6]),
            row[6],
            summaries.get(row[6]),
            sql.get(row[6]) or SqlColumns(),
            into[row[3]],
            faults.get(row[6]),
        )
        for row in sorted(row for row in edges if None not in row)
        if is_shown(row[0], row[3])
    ]
