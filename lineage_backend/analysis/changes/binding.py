"""Binds queries to the columns as they are or would be, and finds what a new type endangers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from typing import NamedTuple

from lineage_backend.model.run_sql import PairQuery
from lineage_backend.model.sql_columns import KnownColumns, bound, in_datasets
from lineage_backend.naming.names import DatasetName
from lineage_backend.sql.outputs import nodes_in
from lineage_backend.sql.plan import PLANS, UNNAMED, Plan, SetOperation
from lineage_backend.sql.rows import UNKNOWN, TableColumns, Use

Column = tuple[DatasetName, str]


class Bound(NamedTuple):
    """Some queries under one set of columns. `edges` has each target's sources, with their text.

    `written` are the output's columns that they fill, in lower case. If they `take_any_type`, a
    column that they only copy may be of any type.
    """

    columns: TableColumns
    edges: dict[str, dict[Column, tuple[Use, str]]]
    filters: set[Column]
    possible: set[Column]
    errors: list[str]
    doubts: dict[DatasetName, str]
    written: set[str]
    take_any_type: bool = True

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

    def type_doubts(self, retyped: Set[Column]) -> Iterator[str]:
        given = (each for own in self.edges.values() for each in own.items())
        computed = self.filters.union(source for source, (_, text) in given if text)
        unsure = {each for each in retyped if each in self.possible or each[0] in self.doubts}
        for table, column in sorted(retyped):
            if (table, column) in computed:
                yield f"it computes with {table.name} / {column}, which gets another type"
            elif (table, column) in unsure or (
                not self.take_any_type and (table, column) in self.used
            ):
                yield f"it may need {table.name} / {column} to keep its type"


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
        found = found._replace(
            columns=own.columns if plan.gives_all_columns else found.columns,
            take_any_type=found.take_any_type and _takes_any_type(plan),
        )
    return found


def _takes_any_type(plan: Plan) -> bool:
    """An existing table, the other part of a union and a routine each have types of their own."""
    nodes = nodes_in((plan.writes, *plan.definitions.values()))
    return not plan.bodies and (
        all(each.kind == "defines" for each in plan.writes)
        and not any(isinstance(each, SetOperation) for each in nodes)
    )
