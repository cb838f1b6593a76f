"""The columns of a relation while a plan is bound, each with the table columns that it is from."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from .plan import AS_IT_IS

_DEEPEST_FIELD = 10


class TableColumns(NamedTuple):
    """A table's top-level columns. If they are complete, they are also in order."""

    names: tuple[str, ...] = ()
    is_complete: bool = False


UNKNOWN = TableColumns()


class Use(IntEnum):
    """How a column is used. Along a path the greatest counts."""

    DIRECT = 0
    MASKED = 1
    INDIRECT = 2
    # The name may be this table's column, or another's.
    POSSIBLE = 3


class Origin(NamedTuple):
    """A table's column, or with an empty name the table's whole row.

    `text` is that of the last expression on the way from there.
    """

    table: int
    column: str
    use: Use = Use.DIRECT
    text: int = AS_IT_IS
    keeps_fields: bool = True


Origins = frozenset[Origin]
NOTHING: Origins = frozenset()


class Column(NamedTuple):
    name: str
    origins: Origins


class Chance(IntEnum):
    """How likely it is that there are columns besides those listed."""

    UNKNOWN_TABLE = 0
    TABLE_FUNCTION = 1
    # Even a schema that looks complete may be partial, or out of date.
    KNOWN_TABLE = 2


class Unlisted(NamedTuple):
    """The columns that are not listed: each is a field of `origins`, unless it is `hidden`."""

    origins: Origins
    chance: Chance
    hidden: frozenset[str] = frozenset()


class Rows(Struct, frozen=True, dict=True):
    """`tables` are all that lie below it."""

    columns: tuple[Column, ...] = ()
    unlisted: tuple[Unlisted, ...] = ()
    tables: frozenset[int] = frozenset()

    @cached_property
    def by_name(self) -> dict[str, Origins]:
        return {name: each.origins for name, each in merged_by_name(self.columns).items()}

    @property
    def is_complete(self) -> bool:
        """Tell whether it lists all its columns, and so knows their positions."""
        return all(each.chance is Chance.KNOWN_TABLE for each in self.unlisted)

    @property
    def everything(self) -> Origins:
        listed = NOTHING.union(*(each.origins for each in self.columns))
        return listed.union(*(each.origins for each in self.unlisted))

    def that_may_have(self, name: str) -> list[Unlisted]:
        return [each for each in self.unlisted if name.lower() not in each.hidden]


def merged_by_name(columns: Iterable[Column]) -> dict[str, Column]:
    found: dict[str, Column] = {}
    for column in columns:
        known = found.get(key := column.name.lower())
        found[key] = Column(known.name, known.origins | column.origins) if known else column
    return found


def field_of(origins: Origins, path: Iterable[str]) -> Origins:
    if not (suffix := ".".join(path)):
        return origins

    def field(origin: Origin) -> Origin:
        if not origin.keeps_fields or origin.column.count(".") >= _DEEPEST_FIELD:
            return origin
        return origin._replace(column=f"{origin.column}.{suffix}" if origin.column else suffix)

    return frozenset(map(field, origins))


def used_as(origins: Iterable[Origin], use: Use) -> Iterator[Origin]:
    return (each if each.use >= use else each._replace(use=use) for each in origins)


def without(unlisted: Iterable[Unlisted], names: Iterable[str]) -> tuple[Unlisted, ...]:
    hidden = {name.lower() for name in names}
    return tuple(Unlisted(*each[:2], each.hidden | hidden) for each in dict.fromkeys(unlisted))
