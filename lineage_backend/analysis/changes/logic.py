"""Compares what two texts of SQL put into a table."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.tables import folded_parts
from lineage_backend.openlineage.facets import SCHEMA
from lineage_backend.projection.sql_parser import meanings
from lineage_backend.sql.meaning import Difference, Meaning, MeaningQuestion, differences
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past


class Rewrite(NamedTuple):
    """`sources` are the tables that either text reads."""

    target: DatasetName
    sources: Collection[DatasetName]
    dialect: str
    old: str
    new: str


class LogicChange(NamedTuple):
    """`ungrouped` are the columns that only the new text selects outside its GROUP BY."""

    differences: list[Difference]
    ungrouped: frozenset[str] = frozenset()


def logic_changes(past: Past, rewrites: Sequence[Rewrite]) -> list[LogicChange]:
    """Both texts are read with today's columns. One that cannot be read changes the rows."""
    view, names = past.view, {name for each in rewrites for name in each.sources}
    past.sql.read(names)
    types = column_types(view, names)

    def columns_of(tables: Collection[DatasetName]) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        known = {name: past.sql.known(name).columns for name in tables}
        return {
            folded_parts(name): [
                (each.lower(), types.get(name, {}).get(each.lower(), "")) for each in own.names
            ]
            for name, own in known.items()
            if own.is_complete
        }

    found = meanings(
        MeaningQuestion(text, each.dialect, folded_parts(each.target), columns_of(each.sources))
        for each in view.guard.watching(rewrites)
        for text in (each.old, each.new)
    )
    return list(map(_change, found[::2], found[1::2]))


def column_types(view: View, tables: Iterable[DatasetName]) -> dict[DatasetName, dict[str, str]]:
    """Return them by each column's name in lower case. One that is not known is empty."""
    return {
        table.name: {column.name.lower(): column.type or "" for column in table.columns}
        for table in datasets_with_keys(view, map(view.ids.rules.key, tables), only=[SCHEMA])
    }


def cast_to(types: Mapping[str, str], table: DatasetName, text: str, dialect: str) -> set[str]:
    """Return the columns that the text casts, last of all, to the types that are given for them."""
    casts = ", ".join(f"cast(null as {kind}) as c{n}" for n, kind in enumerate(types.values()))
    wanted, given = meanings(
        MeaningQuestion(each, dialect, folded_parts(table), {})
        for each in (f"select {casts}", text)
    )
    if not (wanted and given):
        return set()
    pairs = zip(types, wanted.columns.values(), strict=False)
    return {n for n, own in pairs if n in given.columns and given.columns[n].cast == own.cast}


def _change(old: Meaning | None, new: Meaning | None) -> LogicChange:
    if not (old and new):
        return LogicChange([Difference(None, "", "SQL that could not be compared")])
    return LogicChange(differences(old, new), new.ungrouped - old.ungrouped)
