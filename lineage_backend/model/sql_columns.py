"""A pair's column lineage from its standing queries, given the columns of their tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

from msgspec import Struct

from lineage_backend.naming.dashboards import chart_column
from lineage_backend.naming.names import DatasetName, by_identity, column_identity
from lineage_backend.openlineage.facets import ColumnEdge
from lineage_backend.sql.binding import Binding, BoundEdge, SourceColumn, bind
from lineage_backend.sql.plan import PLANS
from lineage_backend.sql.rows import UNKNOWN, TableColumns, Use
from .columns import joined_names
from .run_sql import PairQuery

ColumnsByDataset = dict[DatasetName, tuple[str, ...]]


class KnownColumns(NamedTuple):
    """`wanted` are those that queries read from a table, though its complete list lacks them."""

    columns: TableColumns = UNKNOWN
    wanted: tuple[str, ...] = ()
    # What a column that ALTER TABLE has renamed is called now, or "" if it is dropped.
    renamed: tuple[tuple[str, str], ...] = ()


Known = Mapping[DatasetName, KnownColumns]
NOTHING_KNOWN = KnownColumns()


class SqlEdge(NamedTuple):
    """Its columns are spelled as in the SQL. `seen` is None if the latest statement has it."""

    source: DatasetName
    source_column: str
    target_column: str
    indirect: bool
    masks: bool
    expression: str
    seen: int | None

    @property
    def between_identities(self) -> ColumnEdge:
        ends = column_identity(self.source_column), column_identity(self.target_column)
        return ColumnEdge(self.source, *ends, self.indirect)


class SqlColumns(Struct, frozen=True, array_like=True):
    """Each of `filters` has an indirect edge into each of `filtered`."""

    edges: tuple[SqlEdge, ...] = ()
    filters: ColumnsByDataset = {}
    filtered: tuple[str, ...] = ()
    # The columns that a name may mean, where it may also mean another table's.
    possible: ColumnsByDataset = {}
    # The tables that it reads, with why any of their columns may be used, if that is so.
    doubts: dict[DatasetName, str] = {}
    # Of these a `*` uses every column, with whether those are all known.
    whole: dict[DatasetName, bool] = {}
    # Whether `filtered` are all the columns that the filters act on.
    is_complete: bool = False
    # The output, if a query inserts into it by position and its columns are not known.
    needs_columns_of: DatasetName | None = None

    def filter_edges(self, output: DatasetName) -> Iterator[SqlEdge]:
        for table, names in self.filters.items():
            for name, target in product(names, self.filtered):
                if (table, name.lower()) != (output, target.lower()):
                    yield SqlEdge(table, name, target, True, False, "", None)

    def understood(self, queries: Iterable[PairQuery]) -> tuple[DatasetName, ...]:
        """Return the sources that cast no doubt on any column. `queries` are those it is from."""
        if not self.is_complete or any(each.doubt for each in queries):
            return ()
        unsure = self.possible.keys() | self.whole.keys()
        return tuple(sorted(t for t, doubt in self.doubts.items() if not doubt and t not in unsure))

    def names(self, output: DatasetName) -> set[tuple[DatasetName, str]]:
        """Return the columns that it shows to exist."""
        named = {(output, name) for name in self.filtered}
        named.update((table, name) for table, names in self.filters.items() for name in names)
        for edge in self.edges:
            named.update([(edge.source, edge.source_column), (output, edge.target_column)])
        return named


def bound(query: PairQuery, known: Known, target: KnownColumns = NOTHING_KNOWN) -> Binding:
    tables = {number: known.get(name, NOTHING_KNOWN).columns for number, name in query.tables}
    if not query.chart:
        return bind(PLANS.decode(query.plan), tables, target.columns, target.wanted)
    own, named = (
        bind(PLANS.decode(query.plan), tables, UNKNOWN, ()),
        partial(chart_column, query.chart),
    )
    return own._replace(
        edges=[each._replace(target=named(each.target)) for each in own.edges],
        columns=own.columns._replace(names=tuple(map(named, own.columns.names))),
    )


def _under_names_of_today(binding: Binding, target: KnownColumns) -> Binding:
    """What was written into a column stays when it is renamed, and goes when it is dropped."""
    if not (renamed := dict(target.renamed)):
        return binding
    edges = (e._replace(target=renamed.get(e.target.lower(), e.target)) for e in binding.edges)
    names = (renamed.get(name.lower(), name) for name in binding.columns.names)
    lost = {e[:2] for e in binding.edges if renamed.get(e.target.lower()) == ""}
    return binding._replace(
        edges=[each for each in edges if each.target],
        columns=binding.columns._replace(names=tuple(filter(None, names))),
        filters=binding.filters
        | (lost - {e[:2] for e in binding.edges if renamed.get(e.target.lower()) != ""}),
    )


def sql_columns(
    queries: Mapping[PairQuery, int | None], output: DatasetName | None, known: Known
) -> tuple[SqlColumns, int]:
    """`queries` come with their times. Also return how many steps it took."""
    target = known.get(output, NOTHING_KNOWN) if output else NOTHING_KNOWN
    bindings = {
        query: _under_names_of_today(bound(query, known, target), target)
        for query in sorted(queries)
        if query.plan
    }
    edges: dict[tuple[DatasetName, str, str], list[tuple[BoundEdge, int | None]]] = defaultdict(
        list
    )
    filtered: list[str] = []
    doubts, whole = dict[DatasetName, str](), dict[DatasetName, bool]()
    for query, binding in bindings.items():
        tables, written = dict(query.tables), _written(query, binding, target.columns)
        filtered += written.values()
        for edge in binding.edges:
            ends = column_identity(edge.source), column_identity(edge.target)
            source = tables.get(edge.table)
            if source and ends[1] in written and (source, ends[0]) != (output, ends[1]):
                edges[source, *ends].append((edge, queries[query]))
        for number, table in query.tables:
            doubts[table] = doubts.get(table) or binding.doubts.get(number, "")
            if number in binding.whole:
                whole[table] = known.get(table, NOTHING_KNOWN).columns.is_complete
    columns = SqlColumns(
        edges=tuple(_edge(ends[0], edges[ends]) for ends in sorted(edges)),
        filters=_by_dataset((query, each.filters) for query, each in bindings.items()),
        filtered=joined_names(filtered),
        possible=_by_dataset((query, each.possible) for query, each in bindings.items()),
        doubts=doubts,
        whole=whole,
        is_complete=bool(filtered) and all(whole.values()),
        needs_columns_of=output if any(each.needs_target for each in bindings.values()) else None,
    )
    return columns, sum(each.steps for each in bindings.values())


def _written(query: PairQuery, binding: Binding, target: TableColumns) -> dict[str, str]:
    """A DELETE changes every column. What an engine did after its SELECT may have removed some."""
    names = [*binding.columns.names, *(edge.target for edge in binding.edges)] or target.names
    written = by_identity(names)
    if query.is_from_engine and query.doubt and target.is_complete:
        listed = by_identity(target.names)
        return {identity: name for identity, name in written.items() if identity in listed}
    return written


def _edge(source: DatasetName, stated: list[tuple[BoundEdge, int | None]]) -> SqlEdge:
    direct = [edge for edge, _ in stated if edge.use is not Use.INDIRECT]
    edges, times = direct or [edge for edge, _ in stated], [seen for _, seen in stated]
    is_copied = not any(edge.expression for edge in edges)
    texts = () if is_copied else {edge.expression or edge.source for edge in edges}
    return SqlEdge(
        source=source,
        source_column=max(edge.source for edge in edges),
        target_column=max(edge.target for edge in edges),
        indirect=not direct,
        masks=all(edge.use is Use.MASKED for edge in edges),
        expression=" | ".join(sorted(texts)[:3]),
        seen=None if None in times else max(time or 0 for time in times),
    )


def _by_dataset(found: Iterable[tuple[PairQuery, set[SourceColumn]]]) -> ColumnsByDataset:
    names = defaultdict(list)
    for query, columns in found:
        for table, column in in_datasets(query, columns):
            names[table].append(column)
    return {table: tuple(by_identity(names[table]).values()) for table in sorted(names)}


def in_datasets(
    query: PairQuery, columns: Iterable[SourceColumn]
) -> Iterator[tuple[DatasetName, str]]:
    tables = dict(query.tables)
    return ((tables[number], name) for number, name in columns if number in tables)
