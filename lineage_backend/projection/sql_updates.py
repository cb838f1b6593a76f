"""Binds SQL again after a pair's queries or a table's schema have changed.

The cost is that of the tables that `*` connects to the change, and of the pairs that use a table
whose columns turn out different. History plays no part.
"""

from collections.abc import Iterable

from lineage_backend.core.walk import Path, walk
from lineage_backend.model.sql_schemas import (
    Copy,
    Outline,
    Schemas,
    SqlPair,
    count,
    count_outline,
    outline_of,
)
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.changes.saved_work import FollowUp
from lineage_backend.store.changes.sql import set_sql_pair, set_sql_table
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.sql_states import Queries, SqlStates, tables_of


def bound_again(needed: list[FollowUp], view: View) -> Changes:
    pairs = {Pair(each.job, each.dataset) for each in needed if each.kind == "queries"}
    tables = {each.dataset for each in needed if each.kind == "schema"}
    changes = SqlUpdates(SqlStates(view)).collect(pairs, tables)
    changes.finished.update(needed)
    return changes


class SqlUpdates:
    def __init__(self, states: SqlStates) -> None:
        self._states = states
        self._outlines: dict[Pair, Outline] = {}
        self._copies: dict[Pair, list[Copy]] = {}

    def collect(self, pairs: set[Pair], tables: set[DatasetName]) -> Changes:
        states, changes = self._states, Changes(self._states.view)
        changed = self.settle(pairs, tables)
        # The pairs of a table that is new to SQL are all among those given.
        pairs = pairs | states.pairs_using(name for name in changed if states.packed[name])
        pairs = pairs.union(*(states.tables[name].imitators for name in changed))
        states.read(pairs=pairs)
        states.read(name for pair in pairs for name in self._tables_of(pair))
        for pair in pairs:
            old, columns = states.pairs[pair], states.bound(self._queries(pair), pair.output)
            before, after = old.columns.names(pair.output), columns.names(pair.output)
            for names, by in ((before - after, -1), (after - before, 1)):
                for table, column in names:
                    count(states.tables[table].named, column, by)
            outline = self._outlines.get(pair, old.outline)
            new = SqlPair(outline, columns, columns.understood(self._queries(pair)))
            set_sql_pair(changes, pair, old, new)
        for name in states.tables:
            set_sql_table(changes, name, states)
        return changes

    def settle(self, pairs: set[Pair], tables: set[DatasetName]) -> set[DatasetName]:
        """Bring the tables' known columns up to date, in memory. Return those that changed."""
        states = self._states
        states.read(tables, pairs)
        states.read(name for pair in pairs for name in self._tables_of(pair))
        tables = {name for name in tables if states.tables[name].pairs}
        for pair in pairs:
            old = states.pairs[pair].outline
            self._outlines[pair], self._copies[pair] = outline_of(pair.output, self._queries(pair))
            count_outline(states.tables, pair, old, -1)
            count_outline(states.tables, pair, self._outlines[pair], 1)
            tables |= old.tables | self._outlines[pair].tables
        connected = {n: states.tables[n] for n in walk(map(Path, tables), self._connected).paths}
        copies = (c for table in connected.values() for p in table.copies for c in self._copies[p])
        schemas = Schemas(connected, states.declared, copies)
        states.spend(schemas.steps)
        changed = {name for name, table in connected.items() if table.known != schemas.known[name]}
        for name in changed:
            states.tables[name].known = schemas.known[name]
        return changed

    def _connected(
        self, names: list[DatasetName], _: int
    ) -> dict[DatasetName, Iterable[DatasetName]]:
        states = self._states
        states.read(names)
        pairs = {pair for name in names for pair in states.tables[name].copies}
        states.read(pairs=pairs)
        for pair in pairs.difference(self._copies):
            self._copies[pair] = outline_of(pair.output, self._queries(pair))[1]
        return {
            name: [
                table
                for pair in states.tables[name].copies
                for copy in self._copies[pair]
                for table in (copy.output, *copy.copied)
            ]
            for name in names
        }

    def _queries(self, pair: Pair) -> Queries:
        return self._states.summaries[pair].query_times()

    def _tables_of(self, pair: Pair) -> set[DatasetName]:
        """Those that it names now, and those that it did."""
        old = self._states.pairs[pair]
        named = {*old.outline.tables, *old.columns.doubts, pair.output}
        return named | tables_of(self._queries(pair), pair.output)
