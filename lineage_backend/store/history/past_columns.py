"""Binds SQL to the columns that its tables had at some time."""

from collections.abc import Iterable

from lineage_backend.core.walk import Path, walk
from lineage_backend.model.columns import SchemaColumns
from lineage_backend.model.edges import PairSummary
from lineage_backend.model.sql_columns import KnownColumns
from lineage_backend.model.sql_schemas import Copy, Schemas, SqlTable, outline_of, with_loaded
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName
from ..graph.sql_states import SqlStates, tables_of
from .past import Past
from .past_pairs import pairs_at


class PastColumns(SqlStates):
    """The names that readers show a table to have, where no schema does, are those of today."""

    def __init__(self, past: Past, until: int) -> None:
        super().__init__(past.view)
        self._past, self._until = past, until
        self._known: dict[DatasetName, KnownColumns] = {}
        self._copies: dict[DatasetName, list[Copy]] = {}

    def read(self, tables: Iterable[DatasetName] = (), pairs: Iterable[Pair] = ()) -> None:
        if new := {name for name in tables if name not in self._known}:
            names = walk(map(Path, new), self._copied_by).paths
            copies = (each for name in names for each in self._copies[name])
            schemas = Schemas({name: self.tables[name] for name in names}, self.declared, copies)
            self.spend(schemas.steps)
            self._known |= {name: each._replace(wanted=()) for name, each in schemas.known.items()}

    def read_for(self, pairs: Iterable[PairSummary]) -> None:
        """Read at once the tables of all their queries, which saves round trips for each."""
        self.read(
            name for each in pairs for name in tables_of(each.query_times(), each.pair.output)
        )

    def known(self, table: DatasetName) -> KnownColumns:
        return self._known[table]

    def _copied_by(self, names: list[DatasetName], _: int) -> dict[DatasetName, list[DatasetName]]:
        """Return the tables from which a `*` gave each its columns."""
        past, today, new = self._past, self._past.sql, [n for n in names if n not in self.tables]
        today.read(new)
        for name in new:
            dataset, columns = today.datasets[name], today.known(name).columns
            metadata = dataset.metadata if dataset else None
            declared = metadata.declared_at(self._until) if metadata else SchemaColumns()
            self.declared[name], self._copies[name] = with_loaded(declared, today.loaded[name]), []
            named = today.tables[name].mentions if columns.is_complete else columns.names
            self.tables[name] = SqlTable(mentions=dict.fromkeys(named, 1))
        into = past.pairs("upstream", map(self.view.ids.dataset, new)) if new else set()
        for pair, (summary, _job) in pairs_at(past, into, self._until).items():
            outline, copies = outline_of(pair.output, summary.query_times())
            self.tables[pair.output].definitions |= dict.fromkeys(outline.definitions, 1)
            self._copies[pair.output] += copies
        return {n: [table for each in self._copies[n] for table in each.copied] for n in names}


class ColumnsOverTime:
    def __init__(self, past: Past) -> None:
        self._past, self._by_time = past, dict[int, PastColumns]()

    def at(self, time: int) -> PastColumns:
        if time not in self._by_time:
            self._by_time[time] = PastColumns(self._past, time)
        return self._by_time[time]
