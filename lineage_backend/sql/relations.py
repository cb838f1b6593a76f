"""Works out the columns of each relation in a plan, given what is known of the tables' columns."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from . import positions
from .plan import (
    AS_IT_IS,
    AllColumns,
    ColumnName,
    Defined,
    Plan,
    Reference,
    Relation,
    Select,
    SetOperation,
    Table,
    Value,
    Write,
    Written,
)
from .rows import (
    NOTHING,
    UNKNOWN,
    Chance,
    Column,
    Origin,
    Origins,
    Rows,
    TableColumns,
    Unlisted,
    Use,
    used_as,
    without,
)
from .scope import Scope, Uses

MOST_STEPS = 300_000


class TooComplex(Exception):
    pass


class Relations:
    def __init__(self, plan: Plan, known: Mapping[int, TableColumns]) -> None:
        self._plan, self._known, self.steps = plan, known, 0
        self._defined: dict[int, tuple[Rows, Uses]] = {}

    def written(self, writes: Sequence[Write], target: TableColumns, uses: Uses) -> list[Rows]:
        """Return the rows of each write, under the names of the target's columns."""
        found = []
        for write in writes:
            own = Uses() if write.kind == "like" else uses
            rows = positions.in_target(self.rows(write.relation, None, own), write, target, own)
            if write.kind in ("defines", "declares", "like") and rows.is_complete:
                target = TableColumns(tuple(each.name for each in rows.columns), True)
            if write.kind == "like":
                unlisted = tuple(each._replace(origins=NOTHING) for each in rows.unlisted)
                rows = Rows(tuple(Column(each.name, NOTHING) for each in rows.columns), unlisted)
            found.append(rows)
        return found

    def read_temporary_tables(self) -> None:
        """In their order, so that a long chain of them needs no deep recursion."""
        for number, definition in self._plan.definitions.items():
            if isinstance(definition.relation, Written):
                self._definition(number, None, Uses())

    def rows(
        self, relation: Relation, outer: Scope | None, uses: Uses, *, is_correlated: bool = True
    ) -> Rows:
        if isinstance(relation, Table):
            rows = self._table(relation.number)
        elif isinstance(relation, Defined):
            rows = self._definition(relation.number, outer, uses)
        elif isinstance(relation, Select):
            rows = self._select(relation, Scope(outer, uses, is_correlated=is_correlated), outer)
        elif isinstance(relation, SetOperation):
            parts = [self.rows(p, outer, uses, is_correlated=is_correlated) for p in relation.parts]
            rows = positions.combined(parts, relation, uses)
        else:
            rows = positions.side_by_side(self.written(relation.writes, UNKNOWN, uses))
        uses.tables |= rows.tables
        self._spend(1 + len(rows.unlisted) + sum(1 + len(each.origins) for each in rows.columns))
        return rows

    def _table(self, number: int) -> Rows:
        names, is_complete = self._known.get(number, UNKNOWN)
        columns = tuple(Column(name, frozenset([Origin(number, name)])) for name in names)
        chance = Chance.KNOWN_TABLE if is_complete else Chance.UNKNOWN_TABLE
        return Rows(
            columns, (Unlisted(frozenset([Origin(number, "")]), chance),), frozenset([number])
        )

    def _definition(self, number: int, outer: Scope | None, uses: Uses) -> Rows:
        if number not in self._defined:
            self._define(number, outer)
        rows, own = self._defined[number]
        self._spend(uses.add(own) // 10)
        return rows

    def _define(self, number: int, outer: Scope | None) -> None:
        """A recursive one starts from its first part, and goes round until nothing is new."""
        definition = self._plan.definitions[number]

        def read(relation: Relation) -> Rows:
            own = Uses()
            rows = self.rows(relation, outer, own, is_correlated=False)
            rows = positions.renamed(rows, definition.column_names, own)
            self._defined[number] = rows, own
            return rows

        self._defined[number] = Rows(), Uses()
        if not definition.is_recursive:
            read(definition.relation)
            return
        before, rows = None, read(_first_part(definition.relation))
        while rows.columns != before:
            before, rows = rows.columns, read(definition.relation)

    def _select(self, select: Select, scope: Scope, outer: Scope | None) -> Rows:
        uses, reuses_aliases = scope.uses, self._plan.reuses_aliases
        for number in select.defines:
            self._definition(number, outer, uses)
        for source in select.sources:
            rows = self.rows(source.relation, scope, uses, is_correlated=source.is_lateral)
            scope.join(source, positions.renamed(rows, source.column_names, uses))
            self._spend(len(scope.rows.columns) // 4)
        rows = self._selected(select, scope)
        uses.filters |= self._origins(select.filters, scope, sees_aliases=reuses_aliases)
        uses.filters |= self._origins(select.groups, scope, sees_aliases=True)
        for reference in select.sorts:
            name = ".".join(reference.parts).lower() if isinstance(reference, ColumnName) else ""
            own = scope.aliases.get(name)
            uses.filters |= self._origins([reference], scope, True) if own is None else own
        if select.is_distinct or (select.positions and not rows.is_complete):
            uses.filters |= rows.everything
        uses.filters.update(
            *(c.origins for n, c in enumerate(rows.columns) if n in select.positions)
        )
        if select.doubt:
            uses.doubt(scope.rows.tables, select.doubt)
        return rows

    def _selected(self, select: Select, scope: Scope) -> Rows:
        columns: list[Column] = []
        unlisted: list[Unlisted] = []
        for item in select.selected:
            if isinstance(item, AllColumns):
                rows = self._all_columns(item, scope)
                columns += rows.columns
                unlisted += rows.unlisted
                self._spend(len(rows.columns))
            else:
                columns.append(Column(item.name, self._value(item.value, scope)))
                scope.aliases.setdefault(item.name.lower(), columns[-1].origins)
        if select.others:
            unlisted.append(Unlisted(self._value(select.others, scope), Chance.TABLE_FUNCTION))
        rows = Rows(tuple(columns), tuple(unlisted))
        return replace(rows, tables=scope.rows.tables | {each.table for each in rows.everything})

    def _all_columns(self, star: AllColumns, scope: Scope) -> Rows:
        rows = scope.source_named(star.qualifier) if star.qualifier else scope.rows
        if rows is None:
            struct = self._origins([ColumnName(star.qualifier)], scope, sees_aliases=False)
            rows = Rows((), (Unlisted(struct, Chance.TABLE_FUNCTION),))
        changed = [*star.excluded, *(e.name for e in star.replaced), *(a for a, _ in star.renamed)]
        if not changed:
            return rows
        old = {name.lower(): scope.in_rows(rows, name) for name in changed}
        scope.uses.named.update(*old.values())
        new = {a.lower(): Column(b, old[a.lower()]) for a, b in star.renamed}
        for each in star.replaced:
            new[each.name.lower()] = Column(each.name, self._value(each.value, scope))
        kept = (c for c in rows.columns if c.name.lower() in new or c.name.lower() not in old)
        columns = [new.pop(column.name.lower(), column) for column in kept]
        return Rows((*columns, *new.values()), without(rows.unlisted, old), rows.tables)

    def _value(self, value: Value, scope: Scope) -> Origins:
        sees_aliases = self._plan.reuses_aliases
        origins = self._origins(value.direct, scope, sees_aliases, is_selected=True)
        for references, use in ((value.masked, Use.MASKED), (value.indirect, Use.INDIRECT)):
            if references:
                found = self._origins(references, scope, sees_aliases, is_selected=True)
                origins = origins.union(used_as(found, use))
        if value.text == AS_IT_IS and value.keeps_fields:
            return origins
        return frozenset(
            Origin(o.table, o.column, o.use, value.text, o.keeps_fields and value.keeps_fields)
            for o in origins
        )

    def _origins(
        self,
        references: Iterable[Reference],
        scope: Scope,
        sees_aliases: bool,
        *,
        is_selected: bool = False,
    ) -> Origins:
        found: list[Origins] = []
        for each in references:
            if isinstance(each, ColumnName):
                origins = scope.find(each.parts, sees_aliases=sees_aliases, is_selected=is_selected)
                scope.uses.named |= origins
            elif isinstance(each, AllColumns):
                origins = self._all_columns(each, scope).everything
            else:
                rows = self.rows(each.relation, scope, scope.uses)
                origins = NOTHING if each.is_exists else rows.everything
            self._spend(1 + len(origins))
            found.append(origins)
        return found[0] if len(found) == 1 else NOTHING.union(*found)

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooComplex


def _first_part(relation: Relation) -> Relation:
    if isinstance(relation, SetOperation):
        return _first_part(relation.parts[0])
    if isinstance(relation, Select) and len(relation.sources) == 1:
        source = relation.sources[0]
        if isinstance(source.relation, SetOperation):
            first = replace(source, relation=_first_part(source.relation))
            return replace(relation, sources=(first,))
    return relation
