"""Works out, table by table and in memory, what a change does to all that lies below it.

Each query is bound twice: to the columns as they are, and as they would be. So a `*` passes a lost
column on without breaking, and only a fault that is new counts.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_backend.core.walk import sources_first
from lineage_backend.model.columns import changed_names, joined_names
from lineage_backend.model.run_sql import PairQuery
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, JobName, dataset_name
from lineage_backend.naming.tables import engine_of
from lineage_backend.openlineage.facets import Proposed
from lineage_backend.sql.meaning import Difference
from lineage_backend.sql.plan import PLANS
from lineage_backend.sql.rows import UNKNOWN, TableColumns, Use
from lineage_backend.store.graph.sql_states import tables_of
from lineage_backend.store.graph.table_edges import TableEdge
from lineage_backend.store.history.past import Past
from ..impact.gaps import gaps_in
from .binding import Bound, Column, bound_to, needs_its_type
from .proposals import Proposal, Request

_RENAME_REPEATS = ("duckdb", "sqlite")
_MAKES_ROWS = re.compile(r"\b(?:unnest|\w*explode\w*|generate_series|arrayjoin)\(", re.IGNORECASE)


@dataclass
class Outcome:
    """What becomes of one table. Columns are in lower case. `source` is where that comes from."""

    source: DatasetName | None = None
    job: JobName | None = None
    lost: list[str] = field(default_factory=list)
    gained: list[str] = field(default_factory=list)
    is_reordered: bool = False
    values: set[str] = field(default_factory=set)
    # Those of `values` that are of another family of types, each with that.
    retyped: dict[str, str] = field(default_factory=dict)
    # Those that may be of another type, even within their family.
    recast: set[str] = field(default_factory=set)
    rows: bool = False
    # Why its job would fail, or may. A table below such a one `is_blocked`.
    errors: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    is_blocked: bool = False
    is_gone: bool = False
    # DDL has taken columns from it, which even a `*` in a view does not survive.
    is_altered: bool = False
    # The columns that it gives and takes values from, unmasked.
    copies: set[tuple[Column, str]] = field(default_factory=set)

    @property
    def changes_data(self) -> bool:
        return bool(self.rows or self.values)

    @property
    def is_broken(self) -> bool:
        return bool(self.errors or self.is_blocked)

    def note(self, differences: Collection[Difference]) -> None:
        self.rows |= any(each.column is None for each in differences)
        self.values.update(each.column for each in differences if each.column)
        self.values -= {*self.lost, *self.gained}
        typed = {
            each.column: each.families for each in differences if each.column and each.families
        }
        self.recast.update(typed)
        self.retyped |= {c: new for c, (old, new) in typed.items() if not old or old != new}

    def __bool__(self) -> bool:
        is_reshaped = self.lost or self.gained or self.is_reordered or self.is_gone
        return bool(is_reshaped or self.changes_data or self.is_broken or self.doubts)


class Writer(NamedTuple):
    """A job's queries for one table, before and after. A stored one has its `edges`."""

    job: JobName | None
    pair: Pair | None
    old: frozenset[PairQuery]
    new: frozenset[PairQuery]
    differences: list[Difference] = []  # noqa: RUF012
    edges: list[TableEdge] = []  # noqa: RUF012

    @property
    def sources(self) -> set[DatasetName]:
        return tables_of(self.new, None) | {each.source for each in self.edges}


class Outcomes:
    """`unharmed` are the stored pairs that are known to run without what is lost."""

    def __init__(self, past: Past, request: Request) -> None:
        self._past, self._request = past, request
        self.of: dict[DatasetName, Outcome] = defaultdict(Outcome)
        self._columns: dict[DatasetName, TableColumns] = {}
        self.unharmed: set[Pair] = set()
        self._own_drops: dict[JobName | None, set[Column]] = {
            each.job: {(table, (column or "").lower()) for table, column in each.dropped}
            for each in request.changed
        }
        self._picking = defaultdict[DatasetName, set[str]](set)
        for need in (n for each in request.about.values() for n in each.needs if n.picks_rows):
            self._picking[self.table_of(need.namespace, need.table)].add(need.column.lower())

    def table_of(self, namespace: str, name: str) -> DatasetName:
        return self._past.view.ids.rules.meant_by(dataset_name(namespace, name))

    def before(self, table: DatasetName) -> TableColumns:
        self._past.sql.read([table])
        known = self._past.sql.known(table).columns
        return known._replace(names=joined_names(known.names, self._request.columns.get(table, ())))

    def after(self, table: DatasetName) -> TableColumns:
        return self._columns.get(table) or self.before(table)

    def follow(self, writers: dict[DatasetName, list[Writer]]) -> None:
        """Apply the request's DDL, and then each writer, after those of its sources."""
        for proposal in self._request.changed:
            for table in proposal.sql.outputs if proposal.about.changes_rows else ():
                self.of[table].rows = True
            for table, alterations in proposal.sql.alterations.items():
                if changes := [each.of_column for each in alterations if each.column]:
                    own = self.after(table)
                    self._set_columns(table, own._replace(names=changed_names(own.names, changes)))
                    self.of[table].is_altered = True
            for table, names in proposal.sql.declared.items():
                self._set_columns(table, TableColumns(names, True))
            for table, effects in proposal.effects.items():
                self.of[table].note(effects.differences)
            for table in (table for table, column in proposal.dropped if column is None):
                self.of[table].is_gone = table not in proposal.sql.outputs
        edges = [(s, table) for table, own in writers.items() for each in own for s in each.sources]
        self._past.sql.read({name for edge in edges for name in edge})
        places = sources_first(edges)
        ordered = sorted(writers, key=lambda each: (places.get(each, len(places)), each))
        # What lies in or below a cycle is gone over until nothing more changes.
        unplaced, seen = [each for each in ordered if each not in places], None
        self._apply_all(ordered, writers)
        while seen != (seen := [repr(self.of[each]) for each in unplaced]):
            self._apply_all(unplaced, writers)

    def faults_of(self, before: Collection[PairQuery], job: Proposal) -> list[str]:
        """Return why those of its queries that write nothing would no longer run."""
        queries = job.sql.other_queries
        old, new = self.bind(before, None, is_new=False), self.bind(queries, None, is_new=True)
        return self._errors(old, new, tables_of(queries, None), job.job)

    def bind(
        self, queries: Iterable[PairQuery], output: DatasetName | None, *, is_new: bool
    ) -> Bound:
        return bound_to(self.after if is_new else self.before, queries, output)

    def retyped(self, tables: Iterable[DatasetName]) -> dict[Column, str]:
        found = ((table, self.of[table].retyped) for table in tables if table in self.of)
        return {(table, column): own[column] for table, own in found for column in own}

    def _apply_all(
        self, tables: list[DatasetName], writers: dict[DatasetName, list[Writer]]
    ) -> None:
        for table in self._past.view.guard.watching(tables):
            for writer in writers[table]:
                touched = sorted(each for each in writer.sources - {table} if self.of.get(each))
                if touched or not writer.edges:
                    self._apply(table, writer, touched)

    def _apply(self, table: DatasetName, writer: Writer, touched: list[DatasetName]) -> None:
        own, sources = self.of[table], [self.of[each] for each in touched]
        own.is_blocked |= any(each.is_broken for each in sources)
        own.rows |= any(each.rows for each in sources)
        is_read = writer.new and all(each.plan and not each.doubt for each in writer.new)
        if is_read or not writer.edges:
            self._apply_sql(table, writer, own)
        if not is_read:
            self._apply_stated(writer, own)
        about = self._request.about.get(table, Proposed())
        own.rows |= bool(own.values & self._picking[table])
        own.rows |= bool(about.keeps_history and own.values - {*own.lost})
        # A snapshot's table keeps such a column, and its new rows have no value there.
        own.values.update(own.lost if about.keeps_history else ())
        if own and not own.job:

            def blame(source: DatasetName) -> tuple[bool, ...]:
                above = self.of[source]
                return bool(own.errors and above.lost), above.is_broken, above.changes_data

            worst = max(touched, key=blame, default=None)
            own.source, own.job = worst, writer.job

    def _apply_sql(self, table: DatasetName, writer: Writer, own: Outcome) -> None:
        old, new = (
            self.bind(writer.old, table, is_new=False),
            self.bind(writer.new, table, is_new=True),
        )
        errors = self._errors(old, new, writer.sources - {table}, writer.job)
        if new.columns != UNKNOWN:
            errors += self._reshape(table, old.columns, new.columns)
        own.errors += (each for each in errors if each not in own.errors)
        changed = {(t, c) for t in writer.sources if t in self.of for c in self.of[t].values}
        retyped = self.retyped(writer.sources)
        recast = {(t, c) for t in writer.sources if t in self.of for c in self.of[t].recast}
        is_same_query = writer.old == writer.new and not writer.differences
        for column, sources in new.edges.items():
            was = old.edges.get(column, {}).keys()
            is_shifted = is_same_query and was and was != sources.keys()
            if is_shifted or not changed.isdisjoint(sources):
                own.values.add(column)
                own.rows |= any(_MAKES_ROWS.search(text) for _, text in sources.values())
            for each in (e for e in sorted(retyped.keys() & sources.keys()) if not sources[e][1]):
                own.retyped[column] = retyped[each]
            own.recast.update(
                column for each in recast & sources.keys() if sources[each][0] is not Use.INDIRECT
            )
            own.copies.update(
                (each, column) for each, (use, _) in sources.items() if use is Use.DIRECT
            )
        repeated = () if engine_of(table.namespace) in _RENAME_REPEATS else new.repeated
        said = [f"it would have two columns {each}" for each in sorted({*repeated} - old.repeated)]
        own.doubts += (e for e in (*said, *new.type_doubts(retyped)) if e not in own.doubts)
        own.rows |= not changed.isdisjoint(new.filters | new.possible)
        own.rows |= any(self.of[t].changes_data for t in new.doubts if t in self.of)
        own.rows |= bool(is_same_query and old.filters != new.filters and not errors)
        own.note(writer.differences)
        is_unsure = any(
            self.of[t].is_altered
            or (self.of[t].lost and t in new.doubts)
            or any((t, c) in new.possible for c in self.of[t].lost)
            for t in writer.sources
            if t in self.of
        )
        defines = all(PLANS.decode(each.plan).gives_all_columns for each in writer.new if each.plan)
        if (
            writer.pair
            and not (errors or is_unsure or own.is_blocked)
            and (defines or old.used == new.used)
        ):
            self.unharmed.add(writer.pair)

    def _apply_stated(self, writer: Writer, own: Outcome) -> None:
        """Without SQL that is understood, the producer's column lineage is all there is."""
        edges = [
            each for each in writer.edges if each.source in self.of and self.of[each.source].values
        ]
        reached = {each.source_key: self.of[each.source].values for each in edges}
        own.rows |= bool(edges and gaps_in(self._past.view, edges, reached))
        for edge in writer.edges:
            source = self.of.get(edge.source, Outcome())
            own.is_blocked |= source.is_gone
            stated = edge.summary.column_edge_times() if edge.summary else {}
            used = {
                each.source_column.partition(".")[0]
                for each in stated
                if each.source == edge.source
            }
            for column in sorted(source.retyped):
                if column in used or gaps_in(self._past.view, [edge], {edge.source_key: {column}}):
                    said = needs_its_type(edge.source, column)
                    own.doubts += [said] * (said not in own.doubts)
            for each in stated:
                if (
                    each.source == edge.source
                    and each.source_column.partition(".")[0] in source.values
                ):
                    own.rows |= each.indirect
                    own.values.add(each.target_column)
                own.is_blocked |= each.source == edge.source and each.source_column in source.lost
            loaded = (each for each in edge.loaded if each.source_key == edge.source_key)
            own.values.update(e.target_column for e in loaded if e.source_column in source.values)

    def _errors(
        self, old: Bound, new: Bound, sources: Iterable[DatasetName], job: JobName | None
    ) -> list[str]:
        """A migration moves its data before it drops the old place."""
        own = self._own_drops.get(job, set())
        gone = [t for t in sorted(sources) if t in self.of and self.of[t].is_gone]
        lost = [(t, c) for t, c in sorted(new.used) if t in self.of and c in self.of[t].lost]
        return [
            *(f"it reads {t.name}, which is gone" for t in gone if (t, "") not in own),
            *(f"it uses {t.name} / {c}, which is gone" for t, c in lost if (t, c) not in own),
            *new.errors_beyond(old, (column for _, column in (*lost, *own))),
        ]

    def _reshape(self, table: DatasetName, old: TableColumns, new: TableColumns) -> list[str]:
        """Give the table the columns of its query. Return why it cannot take them."""
        about, before = self._request.about.get(table, Proposed()), self.before(table)
        had, has = ({name.lower() for name in each.names} for each in (old, new))
        if not new.is_complete:
            # A `*` may still bring those that it did not name before.
            kept = (name for name in before.names if name.lower() not in had)
            new = TableColumns(joined_names(new.names, kept))
        elif old.is_complete:
            # The builder may add columns of its own.
            new = new._replace(
                names=joined_names(
                    new.names,
                    (n for n in before.names if n.lower() not in had and about.keeps_history),
                )
            )
        if about.fails_on and before.names:
            odd = sorted(had ^ has if about.fails_on == "any" else had - has)
            return (
                [
                    (
                        f"its incremental table cannot gain or lose {', '.join(odd)} without a "
                        f"full refresh"
                    )
                ]
                if odd
                else []
            )
        self._set_columns(table, new)
        return []

    def _set_columns(self, table: DatasetName, columns: TableColumns) -> None:
        old, new = ([name.lower() for name in each.names] for each in (self.before(table), columns))
        own, self._columns[table] = self.of[table], columns
        own.lost, own.gained = [n for n in old if n not in new], [n for n in new if n not in old]
        own.is_reordered = columns.is_complete and old != new and sorted(old) == sorted(new)
