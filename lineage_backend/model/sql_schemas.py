"""Which columns a table has, from its schemas and from the SQL that writes and reads it.

A `*` carries columns forwards, and carries back the names that readers ask for. The tables that
`*` connects are worked out together and from nothing, so neither a cycle nor the order of events
can leave a column behind.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct

from lineage_backend.core.walk import sources_first
from lineage_backend.naming.names import DatasetName, by_identity
from lineage_backend.sql.plan import PLANS
from lineage_backend.sql.rows import TableColumns
from .columns import SchemaColumns, changed_names, joined_names, names_now
from .run_sql import PairQuery
from .sql_columns import NOTHING_KNOWN, KnownColumns, SqlColumns, bound, in_datasets
from .statements import Pair

_Key = TypeVar("_Key")
_MOST_ROUNDS = 50


class Outline(Struct, frozen=True, array_like=True):
    """What a pair's queries say of tables' columns with no schema at hand."""

    tables: frozenset[DatasetName] = frozenset()
    mentions: frozenset[tuple[DatasetName, str]] = frozenset()
    # The columns that a query with no `*` gives the output.
    definitions: frozenset[tuple[str, ...]] = frozenset()
    # The tables whose columns a `*` passes to the output.
    copied: frozenset[DatasetName] = frozenset()
    # The tables after LIKE. They give columns, and have no edge by which to find the pair.
    imitated: frozenset[DatasetName] = frozenset()


class SqlPair(Struct, frozen=True, array_like=True):
    outline: Outline = Outline()
    columns: SqlColumns = SqlColumns()
    # The sources of which it is known, for every column, whether and where the SQL uses it.
    understood: tuple[DatasetName, ...] = ()


class SqlTable(Struct, array_like=True):
    """The sum of the outlines that name a table. Counts let one be taken out again."""

    pairs: int = 0
    mentions: dict[str, int] = {}
    definitions: dict[tuple[str, ...], int] = {}
    # The pairs whose `*` reads or writes it.
    copies: set[Pair] = set()
    imitators: set[Pair] = set()
    # What its pairs' columns are bound to, and the columns that those name.
    known: KnownColumns = NOTHING_KNOWN
    named: dict[str, int] = {}


class Copy(NamedTuple):
    """A query with a `*` in its result."""

    output: DatasetName
    query: PairQuery
    copied: frozenset[DatasetName]


def outline_of(output: DatasetName, queries: Iterable[PairQuery]) -> tuple[Outline, list[Copy]]:
    tables, mentions = set[DatasetName](), set[tuple[DatasetName, str]]()
    definitions, copies, imitated = set[tuple[str, ...]](), list[Copy](), set[DatasetName]()
    for query in (each for each in sorted(queries) if each.plan):
        binding, by_number = bound(query, {}), dict(query.tables)
        tables |= {output, *by_number.values()}
        mentions.update(in_datasets(query, binding.revealed))
        imitated.update(name for number, name in query.tables if number not in binding.tables)
        if query.is_from_engine and query.doubt:
            continue
        if copied := frozenset(by_number[each] for each in binding.copied if each in by_number):
            copies.append(Copy(output, query, copied))
        elif binding.columns.is_complete:
            definitions.add(binding.columns.names)
        else:
            mentions.update((output, name) for name in binding.columns.names)
    copied = frozenset[DatasetName]().union(*(each.copied for each in copies))
    named = frozenset(tables), frozenset(mentions), frozenset(definitions)
    return Outline(*named, copied, frozenset(imitated)), copies


def count_outline(
    tables: Mapping[DatasetName, SqlTable], pair: Pair, outline: Outline, by: int
) -> None:
    """Add it with 1, and take it out with -1."""
    for name in outline.tables:
        tables[name].pairs += by
    for name, column in outline.mentions:
        count(tables[name].mentions, column, by)
    for columns in outline.definitions:
        count(tables[pair.output].definitions, columns, by)
    lists = [tables[name].imitators for name in outline.imitated]
    lists += (tables[name].copies for name in (pair.output, *outline.copied) if outline.copied)
    for pairs in lists:
        (pairs.add if by > 0 else pairs.discard)(pair)


def count(counts: dict[_Key, int], key: _Key, by: int) -> None:
    counts[key] = counts.get(key, 0) + by
    if not counts[key]:
        del counts[key]


def with_loaded(declared: SchemaColumns, loaded: Sequence[str] | None) -> SchemaColumns:
    """Databuilder's columns are complete, but may be a day old."""
    if not loaded:
        return declared
    if declared.is_complete:
        return declared.plus(loaded)
    names = changed_names(loaded, declared.changes)
    return SchemaColumns(0, True, False, names, declared.changes).plus(declared.names)


def columns_of_table(
    declared: SchemaColumns, defined: list[TableColumns], mentions: Iterable[str]
) -> KnownColumns:
    """`defined` has the columns of each query that gives the table all its columns."""
    lists = [changed_names(each.names, declared.changes) for each in sorted(defined)]
    is_defined = bool(defined) and all(each.is_complete for each in defined)
    is_outdated = is_defined and not declared.is_firm
    names = joined_names(() if is_outdated else declared.names, *lists)
    listed = {name.lower() for name in changed_names(names, declared.changes)}
    renamed = {old: now for old, now in names_now(declared.changes).items() if old not in listed}
    everything = joined_names(names, by_identity(mentions).values())
    if is_defined or declared.is_complete:
        return KnownColumns(
            TableColumns(names, True), everything[len(names) :], (*renamed.items(),)
        )
    everything = joined_names(
        (name for name in everything if name.lower() not in renamed), filter(None, renamed.values())
    )
    return KnownColumns(TableColumns(everything), (), (*renamed.items(),))


class Schemas:
    """Works out `known` for some tables, which must be all that `copies` connect."""

    def __init__(
        self,
        tables: Mapping[DatasetName, SqlTable],
        declared: Mapping[DatasetName, SchemaColumns],
        copies: Iterable[Copy],
    ) -> None:
        self._tables, self._declared, self.steps = tables, declared, 0
        self._mentions: dict[DatasetName, set[str]] = defaultdict(set)
        self._given: dict[DatasetName, dict[Copy, tuple[TableColumns, bool]]] = defaultdict(dict)
        self._bound_to: dict[Copy, object] = {}
        self.known = {name: self._known(name) for name in tables}
        ordered = _sources_first(set(copies))
        # Which tables are complete is settled first, since it decides where a name can go back.
        self._settle(ordered, follows_readers=False)
        for name, table in tables.items():
            self._mention(name, table.mentions)
        self._bound_to.clear()
        self._settle(ordered, follows_readers=True)

    def _settle(self, copies: list[Copy], *, follows_readers: bool) -> None:
        for _ in range(_MOST_ROUNDS):
            there_and_back = copies + copies[::-1] if follows_readers else copies
            if not sum(self._bind(each, follows_readers) for each in there_and_back):
                return

    def _bind(self, copy: Copy, follows_readers: bool) -> bool:
        """Return whether there was anything new to bind it to."""
        sources, target = {name: self.known[name] for name in copy.copied}, self.known[copy.output]
        if self._bound_to.get(copy) == (sources, target):
            return False
        self._bound_to[copy] = sources, target
        binding = bound(copy.query, sources, target)
        self.steps += binding.steps
        defines = PLANS.decode(copy.query.plan).gives_all_columns
        self._given[copy.output][copy] = binding.columns, defines
        self.known[copy.output] = self._known(copy.output)
        revealed = list(in_datasets(copy.query, binding.revealed)) if follows_readers else []
        for name in copy.copied if revealed else ():
            self._mention(name, (column for table, column in revealed if table == name))
        return True

    def _mention(self, name: DatasetName, columns: Iterable[str]) -> None:
        self._mentions[name].update(columns)
        self.known[name] = self._known(name)

    def _known(self, name: DatasetName) -> KnownColumns:
        given = self._given[name].values()
        defined = [TableColumns(names, True) for names in self._tables[name].definitions]
        defined += (columns for columns, defines in given if defines)
        inserted = (each for columns, defines in given if not defines for each in columns.names)
        return columns_of_table(self._declared[name], defined, [*self._mentions[name], *inserted])


def _sources_first(copies: set[Copy]) -> list[Copy]:
    """Those in or below a cycle come last."""
    places = sources_first((source, each.output) for each in copies for source in each.copied)
    return sorted(copies, key=lambda each: (places.get(each.output, len(places)), *each[:2]))
