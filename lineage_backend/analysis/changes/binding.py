"""Binds queries to the columns as they are or would be, and finds what a new type endangers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from lineage_backend.model.run_sql import PairQuery
from lineage_backend.model.sql_columns import KnownColumns, bound, in_datasets
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.tables import engine_of
from lineage_backend.sql.outputs import nodes_in
from lineage_backend.sql.plan import PLANS, UNNAMED, SetOperation
from lineage_backend.sql.rows import UNKNOWN, TableColumns, Use

Column = tuple[DatasetName, str]
# In these, a union of text with any other type gives text.
_UNITE_AS_TEXT = ("duckdb", "mysql", "mariadb", "sqlite")


class Bound(NamedTuple):
    """Some queries under one set of columns. `edges` has each target's sources, with their text.

    `written` are the output's columns that they fill, in lower case. They `fix_types` if they fill
    a table that exists or call a routine, since those have types of their own.
    """

    columns: TableColumns
    edges: dict[str, dict[Column, tuple[Use, str]]]
    filters: set[Column]
    possible: set[Column]
    errors: list[str]
    doubts: dict[DatasetName, str]
    written: set[str]
    fix_types: bool = False
    has_union: bool = False

    @property
    def used(self) -> set[Column]:
        return self.filters.union(*self.edges.values())

    @property
    def repeated(self) -> set[str]:
        """Return the names that several of its columns have."""
        counts = Counter(
            each.lower() for each in self.columns.names if not each.startswith(UNNAMED)
        )
        return {name for name, count in counts.items() if count > 1}

    def errors_beyond(self, old: "Bound", lost: Iterable[str] = ()) -> list[str]:
        """Return those that are new. That a `lost` column is missing is said elsewhere."""
        said = {f"there is no column {column}" for column in lost}
        found = (each for each in dict.fromkeys(self.errors) if each not in old.errors)
        return [each for each in found if each.lower() not in said]

    def type_doubts(self, retyped: Mapping[Column, str]) -> Iterator[str]:
        """Each column comes with the family of its new type."""
        given = (each for own in self.edges.values() for each in own.items())
        computed, used = self.filters.union(each for each, (_, text) in given if text), self.used
        for source, family in sorted(retyped.items()):
            table, column = source
            fits_a_union = family == "text" and engine_of(table.namespace) in _UNITE_AS_TEXT
            is_fixed = self.fix_types or (self.has_union and not fits_a_union)
            if source in computed:
                yield f"it computes with {table.name} / {column}, which gets another type"
            elif source in self.possible or table in self.doubts or (is_fixed and source in used):
                yield needs_its_type(table, column)


def needs_its_type(table: DatasetName, column: str) -> str:
    return f"it may need {table.name} / {column} to keep its type"


def bound_to(
    columns_of: Callable[[DatasetName], TableColumns],
    queries: Iterable[PairQuery],
    output: DatasetName | None,
) -> Bound:
    found = Bound(UNKNOWN, defaultdict(dict), set(), set(), [], {}, set())
    for query in (each for each in sorted(queries) if each.plan):
        plan, tables = PLANS.decode(query.plan), dict(query.tables)
        target = columns_of(output) if output and not plan.gives_all_columns else UNKNOWN
        known = {name: KnownColumns(columns_of(name)) for name in tables.values()}
        own = bound(query, known, KnownColumns(target))
        for edge in (each for each in own.edges if each.table in tables):
            source = tables[edge.table], edge.source.lower().partition(".")[0]
            found.edges[edge.target.lower()][source] = edge.use, edge.expression
        for into, named in ((found.filters, own.filters), (found.possible, own.possible)):
            into.update((t, c.lower().partition(".")[0]) for t, c in in_datasets(query, named))
        found.errors.extend(own.errors)
        found.doubts.update((tables[n], why) for n, why in own.doubts.items() if n in tables)
        found.written.update(each.lower() for each in own.columns.names)
        nodes = nodes_in((plan.writes, *plan.definitions.values()))
        fixes_types = bool(plan.bodies) or any(each.kind != "defines" for each in plan.writes)
        found = found._replace(
            columns=own.columns if plan.gives_all_columns else found.columns,
            fix_types=found.fix_types or fixes_types,
            has_union=found.has_union or any(isinstance(each, SetOperation) for each in nodes),
        )
    return found
