"""A table's lists of columns and its DDL, over time.

Of each thing that happened it keeps the first time and the last two. So it does not grow with
reruns, and neither order nor duplicates change it.
"""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from msgspec import Struct

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.names import DatasetName
from lineage_backend.sql.plan import ChangeKind
from .columns import ColumnChange, SchemaColumns, changed_names

_Key = TypeVar("_Key", bound=Hashable)
Times = tuple[int, ...]
# A time, and a position in the script of that time.
Moment = tuple[int, int]

_CREATES = ("create", "redefine")
_FOLLOWED_BY_VIEWS = ("rename", "rename_column", "add_column")
_BETWEEN_NAMES = "\0"


class Alteration(NamedTuple):
    position: int
    kind: ChangeKind
    column: str = ""
    new_column: str = ""
    new_table: DatasetName | None = None

    @property
    def of_column(self) -> ColumnChange:
        if self.kind == "add_column":
            return ColumnChange("", self.column, self.new_column)
        return ColumnChange(self.column, self.new_column)


class ColumnList(NamedTuple):
    """The names are one text, since old lists are carried along and seldom read."""

    is_written: bool
    is_complete: bool
    is_firm: bool
    names: str


class TableHistory(Struct, frozen=True, array_like=True):
    lists: dict[ColumnList, Times] = {}
    alterations: dict[Alteration, Times] = {}

    def plus(self, other: "TableHistory") -> "TableHistory":
        if other is NO_HISTORY or self is NO_HISTORY:
            return self if other is NO_HISTORY else other
        altered = other.alterations and _added_up(self.alterations, other.alterations)
        return TableHistory(_added_up(self.lists, other.lists), altered or self.alterations)

    def last_time_of(self, kind: ChangeKind) -> int | None:
        return max(
            (t[-1] for each, t in self.alterations.items() if each.kind == kind), default=None
        )

    @property
    def for_views(self) -> "TableHistory":
        """Return what matters to a view that stays with the table."""
        own = {a: t for a, t in self.alterations.items() if a.kind in _FOLLOWED_BY_VIEWS}
        return TableHistory({}, own) if own else NO_HISTORY

    def in_order(self, until: int = END_OF_TIME) -> list[tuple[Moment, Alteration]]:
        every = (((t, a.position), a) for a, times in self.alterations.items() for t in times)
        return sorted((each for each in every if each[0][0] <= until), key=_comparable)

    def list_at(self, until: int, *, is_written: bool) -> SchemaColumns | None:
        """A list that kept coming is taken to have held from its first time to its last but one."""
        found = []
        for each, times in self.lists.items():
            if each.is_written == is_written and times[0] <= until:
                is_between = len(times) > 2 and until < times[1]
                seen = max(time for time in times if time <= until)
                is_repeated = any(
                    t[0] <= until <= t[-1] and t[0] > seen for t in self.lists.values()
                )
                names = tuple(filter(None, each.names.split(_BETWEEN_NAMES)))
                rank = until if is_between and not is_repeated else seen
                found.append((rank, SchemaColumns(seen, each.is_complete, each.is_firm, names)))
        return max(found)[1] if found else None

    def altered(self, columns: SchemaColumns, until: int = END_OF_TIME) -> SchemaColumns:
        """Apply the DDL that came after the list."""
        every = self.in_order(until)
        created = max((at for at, each in every if each.kind in _CREATES), default=None)
        of_list = {each.kind for at, each in every if at[0] == columns.time}
        if created and columns.time < created[0] and not of_list.isdisjoint(_CREATES):
            columns = SchemaColumns()
        own = [(at, a.of_column) for at, a in every if a.column and (not created or at > created)]
        # CREATE TABLE IF NOT EXISTS may have found the table there, with its later columns.
        since = -END_OF_TIME if "create_if_absent" in of_list else columns.time
        later = (change for at, change in own if at[0] >= since)
        names = changed_names(columns.names, later) if columns.names else ()
        return columns._replace(names=names, changes=tuple(change for _, change in own))


NO_HISTORY = TableHistory()


def history_of(columns: SchemaColumns, *, is_written: bool) -> TableHistory:
    listed = ColumnList(is_written, *columns[1:3], _BETWEEN_NAMES.join(columns.names))
    return TableHistory({listed: (columns.time,)})


def renames_after(
    history: TableHistory, since: Moment, until: int
) -> Iterator[tuple[Moment, Alteration]]:
    """Yield what happened to the table for as long as it kept its name."""
    for at, each in history.in_order(until):
        if at > since:
            yield at, each
            if each.new_table:
                return


def _comparable(each: tuple[Moment, Alteration]) -> tuple[object, ...]:
    return each[0], each[1][:-1], each[1].new_table or ()


def _added_up(a: Mapping[_Key, Times], b: Mapping[_Key, Times]) -> dict[_Key, Times]:
    found = dict(a)
    for key, times in b.items():
        both = sorted({*found.get(key, ()), *times})
        del both[1:-2]
        found[key] = tuple(both)
    return found
