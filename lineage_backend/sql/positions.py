"""Matches columns by their position: in a set operation, an alias list and an INSERT.

Where a `*` is over a table whose columns are not known, positions are not known either. Columns
are then matched by name where that is likely, and the rest is noted as possibly used.
"""

from collections.abc import Iterable, Sequence

from .plan import UNNAMED, SetOperation, Write
from .rows import (
    NOTHING,
    Chance,
    Column,
    Rows,
    TableColumns,
    Unlisted,
    Use,
    merged_by_name,
    used_as,
)
from .scope import Uses

_UNKNOWN_ORDER = "it matches columns by position, and their order is not known"


def renamed(rows: Rows, names: Sequence[str], uses: Uses) -> Rows:
    if not names:
        return rows
    if not rows.is_complete:
        uses.doubt(rows.tables, _UNKNOWN_ORDER)
        return Rows(tuple(Column(name, NOTHING) for name in names), (), rows.tables)
    columns = [Column(name, each.origins) for name, each in zip(names, rows.columns, strict=False)]
    # Without one of these, the names would fall on other columns.
    uses.named.update(*(each.origins for each in columns))
    return Rows((*columns, *rows.columns[len(names) :]), (), rows.tables)


def in_target(rows: Rows, write: Write, target: TableColumns, uses: Uses) -> Rows:
    if write.kind == "by_name" and rows.unlisted and target.is_complete:
        return _among(target.names, rows)
    if write.kind in ("by_name", "by_position") and write.column_names:
        _check_the_list(rows, write, target, uses)
    if write.column_names or write.kind != "by_position":
        return renamed(rows, write.column_names, uses)
    fixed = {name.lower() for name in write.fixed}
    names = [name for name in target.names if name.lower() not in fixed]
    if target.is_complete and rows.is_complete and len(rows.columns) <= len(names):
        return renamed(rows, names, uses)
    if target.is_complete and rows.is_complete:
        uses.errors.append(f"it inserts {len(rows.columns)} columns into a table of {len(names)}")
    uses.needs_target = uses.needs_target or not target.is_complete
    _possibly_used(rows.columns, uses)
    named = (each.name for each in rows.columns if not each.name.startswith(UNNAMED))
    return _among(names if target.is_complete else named, rows)


def _check_the_list(rows: Rows, write: Write, target: TableColumns, uses: Uses) -> None:
    if rows.is_complete and len(rows.columns) != len(write.column_names):
        uses.errors.append(f"it inserts {len(rows.columns)} columns into {len(write.column_names)}")
    listed = {name.lower() for name in target.names}
    missing = (n for n in write.column_names if target.is_complete and n.lower() not in listed)
    uses.errors += (f"it inserts into a column {name} that the table lacks" for name in missing)


def _among(names: Iterable[str], rows: Rows) -> Rows:
    listed = {name.lower() for name in names}
    columns = tuple(each for each in rows.columns if each.name.lower() in listed)
    return Rows(columns, rows.unlisted, rows.tables)


def combined(parts: list[Rows], operation: SetOperation, uses: Uses) -> Rows:
    for part in parts:
        if operation.is_distinct or operation.kind != "union":
            uses.filters |= part.everything
        elif not operation.by_name:
            uses.named |= part.everything
    tables = frozenset[int]().union(*(part.tables for part in parts))
    first, *others = parts[:1] if operation.kind == "except" else parts
    if operation.by_name:
        return side_by_side(parts)
    alike = [first, *(_named_as(first, part, uses) for part in others)]
    if first.is_complete:
        origins = zip(*([column.origins for column in part.columns] for part in alike), strict=True)
        columns = map(Column, (c.name for c in first.columns), (NOTHING.union(*o) for o in origins))
        return Rows(
            tuple(columns), _joined(alike) if all(p.unlisted for p in alike) else (), tables
        )
    rows = side_by_side(alike, uses)
    return Rows(rows.columns, rows.unlisted, tables)


def side_by_side(parts: list[Rows], uses: Uses | None = None) -> Rows:
    """Match by name. With `uses`, each part is taken to have the columns that the others list."""
    if len(parts) == 1:
        return parts[0]
    columns = merged_by_name(column for part in parts for column in part.columns)
    for key, (name, origins) in columns.items() if uses else ():
        for part in parts:
            if uses and key not in part.by_name and (candidates := part.that_may_have(name)):
                origins |= uses.claim(candidates, name)
        columns[key] = Column(name, origins)
    tables = frozenset[int]().union(*(part.tables for part in parts))
    return Rows(tuple(columns.values()), _joined(parts), tables)


def _named_as(first: Rows, part: Rows, uses: Uses) -> Rows:
    if first.is_complete and part.is_complete and len(first.columns) == len(part.columns):
        return part
    if first.is_complete and part.is_complete:
        uses.errors.append(f"a union has {len(first.columns)} columns and {len(part.columns)}")
    if first.is_complete:
        # One `*` of a union is seldom in another order than the next.
        is_alike = bool(first.unlisted and part.unlisted)
        if not is_alike or part.is_complete:
            uses.doubt(part.tables, _UNKNOWN_ORDER)
        columns = (_likely(part, each.name, uses, is_alike) for each in first.columns)
        return Rows(tuple(columns), part.unlisted, part.tables)
    own = [each for each in part.columns if each.name.lower() not in first.by_name]
    made = [c for c in own if not all(o.column.lower() == c.name.lower() for o in c.origins)]
    _possibly_used(made if part.unlisted else part.columns, uses)
    columns = (each for each in part.columns if each.origins and each not in made)
    return Rows(tuple(columns), part.unlisted, part.tables)


def _likely(rows: Rows, name: str, uses: Uses, may_be_unlisted: bool) -> Column:
    if (known := rows.by_name.get(name.lower())) is not None:
        return Column(name, known)
    candidates = rows.that_may_have(name) if may_be_unlisted and not rows.is_complete else []
    return Column(name, uses.claim(candidates, name) if candidates else NOTHING)


def _joined(parts: list[Rows]) -> tuple[Unlisted, ...]:
    """A column that is not listed is in every part of a union, and not in just one of them."""
    having = [part.unlisted for part in parts if part.unlisted]
    if len(having) < 2:
        return having[0] if having else ()
    listed = [each for unlisted in having for each in unlisted]
    origins = NOTHING.union(*(each.origins for each in listed))
    if len(listed) > len(having):
        origins = frozenset(used_as(origins, Use.POSSIBLE))
    hidden = frozenset.intersection(*(each.hidden for each in listed))
    return (Unlisted(origins, Chance(min(each.chance for each in listed)), hidden),)


def _possibly_used(columns: Iterable[Column], uses: Uses) -> None:
    for column in columns:
        uses.named.update(column.origins, used_as(column.origins, Use.POSSIBLE))
